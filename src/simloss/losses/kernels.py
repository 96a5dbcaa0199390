"""From embeddings to their similarity matrix, and the base of the losses on it."""

import math
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from simloss.losses.gradients import compiled
from simloss.losses.gram import DenseGram, FactoredGram, Gram

KERNELS = ("cosine", "linear", "rbf")
_COSINE, _LINEAR = KERNELS.index("cosine"), KERNELS.index("linear")
_ZERO_ROW = 1e-20  # a squared length
LARGEST_DENSE = 256  # rows; beyond this the factored sums are quicker as well as smaller


def full_precision(values: Tensor) -> Tensor:
    return values if values.dtype == torch.float64 else values.float()


def without_autocast(values: Tensor) -> AbstractContextManager[Any]:
    """The losses are differences of large sums, which half precision would lose."""
    kind = values.device.type
    return torch.autocast(kind, enabled=False) if torch.is_autocast_enabled(kind) else nullcontext()


def _inverse_lengths(squared: Tensor) -> Tensor:
    """A zero row, which ReLU can give, is like no other row and gets no gradient."""
    return torch.threshold(squared, _ZERO_ROW, math.inf).rsqrt()


def unit_rows(embeddings: Tensor) -> Tensor:
    return embeddings * _inverse_lengths(embeddings.square().sum(-1, keepdim=True))


class _StackedInnerProducts(torch.autograd.Function):
    """Autograd does not know that both factors are the same, and would multiply twice."""

    @staticmethod
    def forward(context: Any, rows: Tensor) -> Tensor:
        context.save_for_backward(rows)
        return torch.bmm(rows, rows.mT)

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> Tensor:
        return torch.bmm(upstream[0] + upstream[0].mT, context.saved_tensors[0])


def inner_products(rows: Tensor) -> Tensor:
    return _StackedInnerProducts.apply(rows) if rows.ndim == 3 else rows @ rows.mT


def cosines(rows: Tensor) -> Tensor:
    products = inner_products(rows)
    scale = _inverse_lengths(products.diagonal(0, -2, -1)).unsqueeze(-1)
    return products * scale * scale.mT


def squared_distances(rows: Tensor) -> Tensor:
    """(..., n, d) to (..., n, n), with an exact zero on the diagonal."""
    products = inner_products(rows - rows.mean(-2, keepdim=True))
    norms = products.diagonal(0, -2, -1)
    return (norms.unsqueeze(-1) + norms.unsqueeze(-2)).sub(products, alpha=2).clamp_min(0)


def gram(embeddings: Tensor, kernel: str = "cosine", gamma: float = 1.0) -> Gram:
    if kernel == "rbf":
        return DenseGram((-gamma * squared_distances(embeddings)).exp(), unit_diagonal=True)
    cosine = kernel == "cosine"
    if embeddings.shape[-2] > LARGEST_DENSE:
        return FactoredGram(unit_rows(embeddings) if cosine else embeddings, unit_diagonal=cosine)
    return DenseGram((cosines if cosine else inner_products)(embeddings), unit_diagonal=cosine)


@compiled
def gram_of_products(products: np.ndarray, kernel: int, gamma: float, K: np.ndarray) -> None:
    """Compiled `gram`, from the embeddings' (n, n) inner products and a place in KERNELS.

    Until `through_kernel` has read it, the diagonal of a cosine's `products` holds 1 / length.
    """
    for i in range(len(K)):
        K[i, i] = products[i, i] if kernel == _LINEAR else 1
        if kernel == _COSINE:
            products[i, i] = 0 if products[i, i] <= _ZERO_ROW else 1 / np.sqrt(products[i, i])
        for j in range(i):
            value = products[i, j]
            if kernel == _COSINE:
                value *= products[i, i] * products[j, j]
            elif kernel != _LINEAR:
                distance = products[i, i] + products[j, j] - value - value
                value = np.exp(np.float32(-gamma * max(distance, 0)))
            K[i, j] = K[j, i] = value


@compiled
def through_kernel(
    products: np.ndarray, kernel: int, gamma: float, K: np.ndarray, gradient: np.ndarray
) -> None:
    """Turn a symmetric gradient with respect to K into that with respect to the products."""
    if kernel == _LINEAR:
        return
    for i in range(len(K)):
        pull = np.float32(0)
        for j in range(len(K)):
            if j != i:
                pull += gradient[i, j] * K[i, j]
                cosine = products[i, i] * products[j, j]
                gradient[i, j] *= cosine if kernel == _COSINE else 2 * gamma * K[i, j]
        gradient[i, i] = -pull * (products[i, i] ** 2 if kernel == _COSINE else 2 * gamma)


class SimilarityLoss(nn.Module):
    """A loss on the embeddings' kernel: (..., n, d) embeddings and (..., n) labels to (...)."""

    stackable = True  # takes leading dimensions, and never waits for the device

    def __init__(self, kernel: str = "cosine", *, gamma: float = 1.0) -> None:
        super().__init__()
        if kernel not in KERNELS:
            raise ValueError(f"kernel must be one of {', '.join(KERNELS)}, not {kernel!r}.")
        if not gamma > 0:
            raise ValueError(f"gamma must be positive, not {gamma!r}.")
        self.kernel = kernel
        self.gamma = gamma

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        if embeddings.ndim < 2 or embeddings.shape[-2] == 0:
            raise ValueError(f"embeddings must be (..., n, d), not {tuple(embeddings.shape)}.")
        with without_autocast(embeddings):
            return self.of_gram(gram(full_precision(embeddings), self.kernel, self.gamma), labels)

    def of_gram(self, K: Gram, labels: Tensor) -> Tensor:
        raise NotImplementedError
