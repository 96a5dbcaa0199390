"""From embeddings to their similarity matrix, and the base of the losses on it."""

import math

import torch
from torch import Tensor, nn

from simloss.losses.gram import DenseGram, FactoredGram, Gram

KERNELS = ("cosine", "linear", "rbf")
_LARGEST_DENSE = 256  # rows; beyond this the factored sums are quicker as well as smaller


def full_precision(values: Tensor) -> Tensor:
    return values if values.dtype == torch.float64 else values.float()


def unit_rows(embeddings: Tensor) -> Tensor:
    """Rows of length one. A zero row, which ReLU can give, stays zero and gets no gradient."""
    squared = (embeddings * embeddings).sum(-1, keepdim=True)
    return embeddings * torch.threshold(squared, 1e-20, math.inf).rsqrt()


def inner_products(rows: Tensor) -> Tensor:
    # matmul would add four reshapes to the backward pass of every training step.
    return torch.bmm(rows, rows.mT) if rows.ndim == 3 else rows @ rows.mT


def squared_distances(rows: Tensor) -> Tensor:
    """(..., n, d) to (..., n, n), with an exact zero on the diagonal."""
    products = inner_products(rows - rows.mean(-2, keepdim=True))
    norms = products.diagonal(0, -2, -1)
    return (norms.unsqueeze(-1) + norms.unsqueeze(-2)).sub(products, alpha=2).clamp_min(0)


def gram(embeddings: Tensor, kernel: str = "cosine", gamma: float = 1.0) -> Gram:
    if kernel == "rbf":
        return DenseGram((-gamma * squared_distances(embeddings)).exp(), unit_diagonal=True)
    cosine = kernel == "cosine"
    factor = unit_rows(embeddings) if cosine else embeddings
    if factor.shape[-2] > _LARGEST_DENSE:
        return FactoredGram(factor, unit_diagonal=cosine)
    return DenseGram(inner_products(factor), unit_diagonal=cosine)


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
        # The losses are differences of large sums, which half precision would lose.
        with torch.autocast(embeddings.device.type, enabled=False):
            return self.of_gram(gram(full_precision(embeddings), self.kernel, self.gamma), labels)

    def of_gram(self, K: Gram, labels: Tensor) -> Tensor:
        raise NotImplementedError
