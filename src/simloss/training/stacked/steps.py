"""Compiled loops over a stack's members: whole steps, or their halves around autograd."""

from typing import NamedTuple

from numpy import float32, ndarray

from simloss.losses.gradients import Gradient
from simloss.losses.kernels import gram_of_products, through_kernel
from simloss.training.stacked.passes import Members, adam_at, forward, learn, update
from simloss.training.stacked.vectors import (
    LANES,
    compiled,
    load,
    multiply,
    spread,
    store,
    transpose,
)


class Samples(NamedTuple):
    """Some steps' data. Member m reads the row m % len(inputs) of each array."""

    inputs: ndarray  # (streams, n, features)
    targets: ndarray  # (streams, n)
    masks: ndarray  # (streams, units, n or more); no units without dropout


class Scratch(NamedTuple):
    activations: ndarray  # (members or 1, units, batch)
    gradients: ndarray  # (units, batch)
    by_sample: ndarray  # (batch, widest layer)
    pairs: ndarray  # (3, batch, batch): products, K and its gradient
    of_similarity: ndarray  # (units, batch): the embeddings' gradient from that term


class Similarity(NamedTuple):
    kernel: int  # a place in KERNELS; -1 where the objective has no such term
    gamma: float
    weights: ndarray  # for each member
    detached: bool


@compiled
def train_steps(
    members: Members,
    samples: Samples,
    batch_size: int,
    steps_done: int,
    of_outputs: Gradient,
    of_gram: Gradient,
    similarity: Similarity,
    scratch: Scratch,
    losses: ndarray,
) -> None:
    """One member after another takes all its steps, so that its weights stay in the cache."""
    depth, head = len(members.layers), members.layers[-1]
    activations, gradients, by_sample = scratch.activations[0], scratch.gradients, scratch.by_sample
    embeddings = slice(head.first_input, head.first_input + head.inputs)
    outputs = slice(head.first_output, head.first_output + head.outputs)
    frozen = similarity.detached and similarity.kernel < 0
    for member in range(len(losses)):
        stream = member % len(samples.inputs)
        inputs, masks = samples.inputs[stream], samples.masks[stream]
        for step, start in enumerate(range(0, len(inputs), batch_size)):
            targets = samples.targets[stream, start : start + batch_size]
            n = len(targets)
            adam = adam_at(members, member, steps_done + step + 1, members.l1[member])
            forward(members, member, depth, inputs[start : start + n], masks, start, activations)
            losses[member] += of_outputs(
                activations[outputs, :n].T, targets, gradients[outputs, :n].T
            )
            learn(members, member, depth - 1, n, activations, gradients, by_sample, adam)
            if similarity.kernel >= 0:
                losses[member] += _add_similarity(
                    activations[head.first_input :],
                    gradients[embeddings],
                    targets,
                    of_gram,
                    similarity,
                    member,
                    scratch,
                )
            for number in range(-1 if frozen else depth - 2, -1, -1):
                learn(members, member, number, n, activations, gradients, by_sample, adam)


@compiled
def _add_similarity(
    embeddings: ndarray,
    gradient: ndarray,
    labels: ndarray,
    of_gram: Gradient,
    similarity: Similarity,
    member: int,
    scratch: Scratch,
) -> float:
    """The weighted loss on K; its gradient joins the head's, or replaces it when detached."""
    n, size, weight = len(labels), len(gradient), similarity.weights[member]
    multiply(embeddings.T, embeddings, n, size, n, scratch.pairs[0])
    products, K, slopes = (
        scratch.pairs[0, :n, :n],
        scratch.pairs[1, :n, :n],
        scratch.pairs[2, :n, :n],
    )
    gram_of_products(products, similarity.kernel, similarity.gamma, K)
    value = of_gram(K, labels, slopes)
    through_kernel(products, similarity.kernel, similarity.gamma, K, slopes)
    multiply(embeddings, scratch.pairs[2], size, n, n, scratch.of_similarity)
    for unit in range(size):
        for sample in range(0, n, LANES):
            own = load(scratch.of_similarity, unit, sample) * spread(float32(2 * weight))
            total = own if similarity.detached else own + load(gradient, unit, sample)
            store(gradient, unit, sample, total)
    return weight * value


@compiled
def forward_all(
    members: Members, depth: int, samples: Samples, start: int, scratch: Scratch, out: ndarray
) -> None:
    """Fill (members, n, size) with the first `depth` layers' outputs for n samples from `start`."""
    _, n, size = out.shape
    for member in range(len(out)):
        stream, activations = member % len(samples.inputs), scratch.activations[member]
        inputs = samples.inputs[stream, start : start + n]
        forward(members, member, depth, inputs, samples.masks[stream], start, activations)
        transpose(activations[members.layers[depth - 1].first_output :], size, n, out[member], 0)


@compiled
def learn_all(members: Members, depth: int, step: int, scratch: Scratch, upstream: ndarray) -> None:
    """Back through `forward_all`, from the gradient of its `out`."""
    _, n, size = upstream.shape
    gradients, by_sample = scratch.gradients, scratch.by_sample
    for member in range(len(upstream)):
        transpose(upstream[member], n, size, gradients[members.layers[depth - 1].first_output :], 0)
        activations = scratch.activations[member]
        adam = adam_at(members, member, step, members.l1[member])
        for number in range(depth - 1, -1, -1):
            learn(members, member, number, n, activations, gradients, by_sample, adam)


@compiled
def update_all(members: Members, step: int, gradients: ndarray, start: int) -> None:
    """Adam on the weights from `start` on, whose (members, weights) gradients autograd gave."""
    head = members.layers[-1]
    end_of_network = head.start + head.rows * head.columns  # the loss's own parameters follow
    for member in range(len(gradients)):
        of_network = adam_at(members, member, step, members.l1[member])
        of_loss = adam_at(members, member, step, 0.0)
        for column in range(start, gradients.shape[1], LANES):
            slope = load(gradients, member, column)
            adam = of_network if column < end_of_network else of_loss
            update(members.weights, members.mean, members.variance, member, column, slope, adam)


@compiled
def predict_all(
    members: Members, inputs: ndarray, depth: int, activations: ndarray, out: ndarray
) -> None:
    """Like `forward_all` without dropout, for any number of samples, a few at a time."""
    _, n, size = out.shape
    few, no_masks = activations.shape[1], activations[:0]
    last = activations[members.layers[depth - 1].first_output :]
    for member in range(len(out)):
        for start in range(0, n, few):
            some = inputs[member % len(inputs), start : start + few]
            forward(members, member, depth, some, no_masks, 0, activations)
            transpose(last, size, len(some), out[member, start:], 0)
