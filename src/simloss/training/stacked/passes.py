"""The compiled forward and backward passes of one MLP, with Adam inside the backward pass.

Activations and their gradients are (units, samples), so that a vector holds sixteen samples.
After ReLU many units are zero for a whole batch. Products leave them out, which changes no sum.
"""

import math
from typing import Any, NamedTuple

from numpy import empty, float32, intp, ndarray

from simloss.training.stacked.vectors import (
    LANES,
    TILE_ROWS,
    any_nonzero,
    compiled,
    inlined,
    load,
    multiply_add,
    product_tile,
    relu,
    spread,
    sqrt,
    store,
    transpose,
    where_positive,
)

EPSILON = 1e-8


class Members(NamedTuple):
    """A stack's networks. The three buffers are (members, weights)."""

    layers: ndarray  # a record for each layer; see Layout
    weights: ndarray
    mean: ndarray
    variance: ndarray
    rates: ndarray
    decays: ndarray
    l1: ndarray
    beta1: float
    beta2: float
    dropout_scale: float


class Adam(NamedTuple):
    """The constants of one member's step, with the bias corrections folded in."""

    rate: float32
    decay: float32
    l1: float32
    pull_of_mean: float32
    beta2: float32
    pull_of_variance: float32
    epsilon: float32


@compiled
def adam_at(members: Members, member: int, step: int, l1: float) -> Adam:
    root_correction = math.sqrt(1 - members.beta2 ** float(step))
    return Adam(
        float32(members.rates[member] * root_correction / (1 - members.beta1 ** float(step))),
        float32(members.decays[member]),
        float32(l1),
        float32(1 - members.beta1),
        float32(members.beta2),
        float32(1 - members.beta2),
        float32(EPSILON * root_correction),
    )


@inlined
def update(
    weights: ndarray,
    mean: ndarray,
    variance: ndarray,
    row: int,
    column: int,
    slope: Any,
    adam: Adam,
) -> None:
    """Adam's step on one vector of weights."""
    weight, first = load(weights, row, column), load(mean, row, column)
    slope = multiply_add(spread(adam.decay), weight, slope)
    if adam.l1:
        penalty, negated = spread(adam.l1), spread(float32(0)) - weight
        slope = slope + where_positive(weight, penalty) - where_positive(negated, penalty)
    first = multiply_add(spread(adam.pull_of_mean), slope - first, first)
    kept = spread(adam.beta2) * load(variance, row, column)
    second = multiply_add(spread(adam.pull_of_variance) * slope, slope, kept)
    direction = first / (sqrt(second) + spread(adam.epsilon))
    store(mean, row, column, first)
    store(variance, row, column, second)
    store(weights, row, column, multiply_add(spread(-adam.rate), direction, weight))


@inlined
def _matrix(buffer: ndarray, member: int, layer: Any) -> ndarray:
    end = layer.start + layer.rows * layer.columns
    return buffer[member, layer.start : end].reshape(layer.rows, layer.columns)


@compiled
def _active_first(values: ndarray, units: int, n: int) -> tuple[ndarray, int]:
    """The units, with those first and in order that are not zero on all n samples; their count."""
    order, active = empty(units, intp), 0
    for unit in range(units):
        is_active = False
        for sample in range(0, n, LANES):
            is_active = any_nonzero(load(values, unit, sample))
            if is_active:
                break
        order[active if is_active else units - 1 - (unit - active)] = unit
        active += is_active
    return order, active


@compiled
def forward(
    members: Members,
    member: int,
    depth: int,
    samples: ndarray,
    masks: ndarray,
    first_mask: int,
    activations: ndarray,
) -> None:
    """The first `depth` layers on (n, features). Dropout reads `masks`, unless that is empty."""
    n = len(samples)
    transpose(samples, n, samples.shape[1], activations, 0)
    for number in range(depth):
        layer, hidden = members.layers[number], number < len(members.layers) - 1
        weights, inputs = (
            _matrix(members.weights, member, layer).T,
            activations[layer.first_input :],
        )
        for sample in range(0, n, LANES):
            store(inputs, layer.inputs, sample, spread(float32(1)))
        order, count = _active_first(inputs, layer.inputs + 1, n)
        active = order[:count]
        for sample in range(0, n, LANES):
            for unit in range(0, layer.outputs, TILE_ROWS):
                tile = product_tile(weights, unit, inputs, sample, active)
                for offset in range(TILE_ROWS):
                    row = layer.first_output + unit + offset
                    values = relu(tile[offset]) if hidden else tile[offset]
                    if hidden and len(masks):
                        values = values * load(masks, row, first_mask + sample)
                    store(activations, row, sample, values)


@compiled
def learn(
    members: Members,
    member: int,
    number: int,
    n: int,
    activations: ndarray,
    gradients: ndarray,
    by_sample: ndarray,
    adam: Adam,
) -> None:
    """From the gradient of a layer's outputs to that of its inputs, and a step of its weights."""
    layer = members.layers[number]
    inputs, outputs = activations[layer.first_input :], activations[layer.first_output :]
    downstream, upstream = gradients[layer.first_input :], gradients[layer.first_output :]
    if number < len(members.layers) - 1:
        scale = spread(float32(members.dropout_scale))
        for unit in range(layer.outputs):
            for sample in range(0, n, LANES):
                # An output is positive just where both ReLU and dropout let it through.
                passed = load(upstream, unit, sample) * scale
                store(upstream, unit, sample, where_positive(load(outputs, unit, sample), passed))
    transpose(upstream, layer.outputs, n, by_sample, 0)
    weights = _matrix(members.weights, member, layer)
    mean, variance = _matrix(members.mean, member, layer), _matrix(members.variance, member, layer)
    order, count = _active_first(upstream, layer.outputs, n)
    active_outputs = order[:count]
    order, count = _active_first(inputs, layer.rows, n)
    # A strip of weights is used for the gradient below and updated while it is in the cache.
    for first in range(0, count, TILE_ROWS):
        rows = order[first:]
        if number > 0:
            for sample in range(0, n, LANES):
                tile = product_tile(weights, rows, upstream, sample, active_outputs)
                for offset in range(TILE_ROWS):
                    store(downstream, rows[offset], sample, tile[offset])
        for column in range(0, layer.outputs, LANES):
            tile = product_tile(inputs, rows, by_sample, column, n)
            for offset in range(TILE_ROWS):
                update(weights, mean, variance, rows[offset], column, tile[offset], adam)
    # The other inputs' weights have no gradient, but their momentum still moves them.
    for place in range(layer.rows - 1, count + -count % TILE_ROWS - 1, -1):
        for column in range(0, layer.outputs, LANES):
            update(weights, mean, variance, order[place], column, spread(float32(0)), adam)
