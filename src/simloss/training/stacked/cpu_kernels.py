"""The work of `gpu_kernels`, compiled so that each step of it is one pass over memory.

Without fast-math a vector lane and the scalar tail round alike, so chunking changes no bit.
"""

import math
from typing import Any

import numba
import numpy as np
from numpy import ndarray
from torch import Tensor

from simloss.training.stacked.adam import EPSILON, AdamState

_NO_MASK = np.empty((0, 0, 0), np.float32)
_compile = numba.njit(cache=True, nogil=True, error_model="numpy")


class CpuKernels:
    def __init__(self, adam: AdamState) -> None:
        self._parts = [part.numpy() for part in adam.views(adam.parameters)]
        self._gradients = [part.numpy() for part in adam.views(adam.gradients)]
        buffers = (adam.parameters, adam.gradients, adam.mean, adam.variance, adam.steps)
        settings = (
            np.array(adam.rates),
            np.array(adam.decays, np.float32),
            *map(float, adam.betas),
        )
        self._adam: tuple[Any, ...] = (*(buffer.numpy() for buffer in buffers), *settings)
        self._starts = np.array([adam.start_of(part) for part in range(len(adam.shapes) + 1)])

    def activate(self, products: Tensor, bias: int, mask: Tensor | None) -> None:
        _activate(products.numpy(), self._parts[bias], _NO_MASK if mask is None else mask.numpy())

    def gate(self, upstream: Tensor, outputs: Tensor, scale: float, bias: int) -> Tensor:
        _gate(upstream.numpy(), outputs.numpy(), scale, self._gradients[bias])
        return upstream

    def step(self, first_part: int) -> None:
        _adam(self._starts[first_part:], *self._adam)


@_compile
def _activate(products: ndarray, biases: ndarray, masks: ndarray) -> None:
    for member in range(len(products)):
        bias = biases[member, 0]
        for row in range(products.shape[1]):
            values = products[member, row]
            for column in range(len(values)):
                value = values[column] + bias[column]
                values[column] = np.float32(0) if value < 0 else value  # NaN stays NaN
        if len(masks):
            flat = products[member].ravel()
            mask = np.ascontiguousarray(masks[member % len(masks)]).ravel()
            for index in range(len(flat)):
                flat[index] *= mask[index]


@_compile
def _gate(upstream: ndarray, outputs: ndarray, scale: float, bias_gradients: ndarray) -> None:
    for member in range(len(outputs)):
        flat, output = upstream[member].ravel(), outputs[member].ravel()
        for index in range(len(flat)):
            passed = flat[index] * np.float32(scale)
            flat[index] = passed if output[index] > 0 else np.float32(0)
        total = bias_gradients[member, 0]
        total[:] = 0
        for row in range(outputs.shape[1]):
            values = upstream[member, row]
            for column in range(len(values)):
                total[column] += values[column]


@_compile
def _adam(
    starts: ndarray,
    weights: ndarray,
    gradients: ndarray,
    mean: ndarray,
    variance: ndarray,
    steps: ndarray,
    rates: ndarray,
    decays: ndarray,
    beta1: float,
    beta2: float,
) -> None:
    steps[0] += 1
    root_correction = math.sqrt(1 - beta2 ** float(steps[0]))
    correction = root_correction / (1 - beta1 ** float(steps[0]))
    epsilon = np.float32(EPSILON * root_correction)
    pull1, keep2, pull2 = np.float32(1 - beta1), np.float32(beta2), np.float32(1 - beta2)
    for part in range(len(starts) - 1):
        size = (starts[part + 1] - starts[part]) // len(rates)
        for member in range(len(rates)):
            own = slice(starts[part] + member * size, starts[part] + (member + 1) * size)
            w, g, m, v = weights[own], gradients[own], mean[own], variance[own]
            rate, decay = np.float32(rates[member] * correction), decays[member]
            for i in range(size):
                gradient = g[i] + decay * w[i]
                first = m[i] + pull1 * (gradient - m[i])
                second = keep2 * v[i] + pull2 * gradient * gradient
                m[i], v[i] = first, second
                w[i] -= rate * first / (np.sqrt(second) + epsilon)
