"""Adam with a learning rate and a weight decay for each member, which torch's does not have."""

import math

import numba
import numpy as np
import torch
from torch import Tensor

from simloss.training.stacked.mlp import StackedMLP

_EPSILON = 1e-8


class StackedAdam:
    def __init__(
        self, model: StackedMLP, rates: list[float], decays: list[float], betas: list[float]
    ) -> None:
        self._model, self._betas = model, betas
        self.mean = torch.zeros_like(model.parameters)
        self.variance = torch.zeros_like(model.parameters)
        self.steps = torch.zeros(1, dtype=torch.float64, device=self.mean.device)
        self._starts = np.cumsum([0, *model.sizes])
        self._buffers = (model.parameters, model.gradients, self.mean, self.variance)
        self._rates, self._decays = np.array(rates), np.array(decays, dtype=np.float32)
        if self.mean.is_cpu:
            self._arrays = [buffer.numpy() for buffer in (*self._buffers, self.steps)]
        else:
            self._each_rate, self._each_decay = self._spread(rates), self._spread(decays)

    def step(self, first_part: int) -> None:
        """Update the parts from `first_part` on; those before it have no gradient."""
        if self.mean.is_cpu:
            starts = self._starts[first_part:]
            _fused_step(*self._arrays, starts, self._rates, self._decays, *self._betas)
        else:
            self._device_step(int(self._starts[first_part]))

    def _spread(self, values: list[float]) -> Tensor:
        spread = torch.empty_like(self.mean)
        for part in self._model.views(spread):
            part.copy_(torch.tensor(values).view(-1, 1, 1))
        return spread

    def _device_step(self, start: int) -> None:
        weights, gradients, mean, variance = (buffer[start:] for buffer in self._buffers)
        beta1, beta2 = self._betas
        if self._decays.any():
            gradients.addcmul_(weights, self._each_decay[start:])
        # At a rate of 1 the fused kernel leaves its update in a buffer of zeros.
        direction = torch.zeros_like(weights)
        torch._fused_adam_(
            *([part] for part in (direction, gradients, mean, variance)),
            [],
            [self.steps.add_(1).float()],
            lr=1.0,
            beta1=beta1,
            beta2=beta2,
            weight_decay=0.0,
            eps=_EPSILON,
            amsgrad=False,
            maximize=False,
        )
        weights.addcmul_(direction, self._each_rate[start:])


# Without fast-math a vector lane and the scalar tail round alike, so chunking changes no bit.
@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fused_step(
    weights: np.ndarray,
    gradients: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
    steps: np.ndarray,
    starts: np.ndarray,
    rates: np.ndarray,
    decays: np.ndarray,
    beta1: float,
    beta2: float,
) -> None:
    steps[0] += 1
    root_correction = math.sqrt(1 - beta2 ** steps[0])
    correction = root_correction / (1 - beta1 ** steps[0])
    epsilon = np.float32(_EPSILON * root_correction)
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
