"""Finding a loss's written gradient, and holding it to autograd."""

from functools import cache

import torch
from numba import types
from numba.core.types.function_type import CompileResultWAP
from torch import Tensor, nn

from simloss.losses import Batch, Coupled, Objective
from simloss.losses.cross_entropy import cross_entropy_gradient
from simloss.losses.gradients import Gradient, WrittenGradient
from simloss.losses.kernels import KERNELS, gram_of_products, through_kernel
from simloss.losses.squared_error import squared_error_gradient

_GRADIENT = types.float64(types.float32[:, :], types.float32[::1], types.float32[:, :])


@cache
def compiled_for_batches(gradient: Gradient) -> CompileResultWAP:
    """A function that compiled code calls by its address, so that one step serves every loss."""
    return CompileResultWAP(gradient.get_compile_result(_GRADIENT))  # type: ignore[attr-defined]


def written_gradient(objective: Objective, classifies: bool) -> WrittenGradient | None:
    """Only the class that defines a gradient offers it: a subclass may have changed the loss."""
    if "written_gradient" in vars(type(objective)):
        return objective.written_gradient  # type: ignore[return-value]
    if type(objective) is Coupled and "gram_gradient" in vars(type(loss := objective.loss)):
        standard = cross_entropy_gradient if classifies else squared_error_gradient
        of_gram, kernel, gamma = (getattr(loss, n) for n in ("gram_gradient", "kernel", "gamma"))
        return WrittenGradient(standard, of_gram, kernel, gamma, objective.detached)
    return None


def evaluate(written: WrittenGradient, batch: Batch) -> tuple[float, Tensor, Tensor]:
    """The value on one network's batch, its gradient by the outputs, and the similarity term's
    by the embeddings."""
    embeddings, targets = batch.embeddings.detach(), batch.targets.float().numpy()
    outputs = batch.head(embeddings).detach()
    by_outputs, by_products = torch.zeros_like(outputs), torch.zeros(len(targets), len(targets))
    value = compiled_for_batches(written.of_outputs)(outputs.numpy(), targets, by_outputs.numpy())
    if written.of_gram:
        products, K = (embeddings @ embeddings.T).numpy(), torch.empty_like(by_products).numpy()
        kernel = (KERNELS.index(written.kernel), float(written.gamma))
        gram_of_products(products, *kernel, K)
        value += float(batch.knob) * compiled_for_batches(written.of_gram)(
            K, targets, by_products.numpy()
        )
        through_kernel(products, *kernel, K, by_products.numpy())
    return value, by_outputs, 2 * batch.knob * by_products @ embeddings


def agrees(written: WrittenGradient, objective: Objective, batch: Batch) -> bool:
    """Whether a written gradient is autograd's, on a batch whose head is an `nn.Linear`."""
    head = batch.head
    assert isinstance(head, nn.Linear)
    value, by_outputs, by_embeddings = evaluate(written, batch)
    if not written.detached:
        by_embeddings += by_outputs @ head.weight.detach()
    expected = objective(batch)
    slopes = torch.autograd.grad(expected, (batch.embeddings, head.weight), materialize_grads=True)
    found = (torch.tensor(value), by_embeddings, by_outputs.T @ batch.embeddings)
    return all(map(close, found, (expected, *slopes)))


def close(found: Tensor, expected: Tensor) -> bool:
    return bool((found - expected).abs().max() <= 1e-4 * expected.abs().max() + 1e-6)
