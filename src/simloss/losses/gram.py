"""The few sums over a similarity matrix K from which every similarity loss is made.

"Pairs" are the ordered pairs of different rows. Each sum has the leading dimensions of K.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor


class Gram(ABC):
    def __init__(self, diagonal: Tensor) -> None:
        self.diagonal = diagonal
        self.rows = diagonal.shape[-1]

    def trace(self) -> Tensor:
        return self.diagonal.sum(-1)

    def squares(self) -> Tensor:
        """The squared Frobenius norm."""
        return self.squared_pairs() + self.diagonal.square().sum(-1)

    @abstractmethod
    def pairs(self) -> Tensor: ...

    @abstractmethod
    def squared_pairs(self) -> Tensor: ...

    @abstractmethod
    def same_class_pairs(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The sum of K over the pairs within a class, and how many such pairs there are."""

    def _check(self, labels: Tensor) -> None:
        if labels.shape[-1:] != (self.rows,):
            raise ValueError(
                f"labels have shape {tuple(labels.shape)}, but there are {self.rows} rows: "
                "pass one class number for each row."
            )


class DenseGram(Gram):
    """From K itself, (..., n, n)."""

    def __init__(self, matrix: Tensor, *, unit_diagonal: bool = False) -> None:
        if matrix.ndim < 2 or matrix.shape[-1] != matrix.shape[-2]:
            raise ValueError(f"K must be square, (..., n, n), not {tuple(matrix.shape)}.")
        diagonal = (
            matrix.new_ones(matrix.shape[:-1]) if unit_diagonal else matrix.diagonal(0, -2, -1)
        )
        super().__init__(diagonal)
        self._is_pair = matrix.new_ones(self.rows, self.rows).fill_diagonal_(0)
        self._off_diagonal = matrix * self._is_pair

    def pairs(self) -> Tensor:
        return self._off_diagonal.sum((-2, -1))

    def squared_pairs(self) -> Tensor:
        return (self._off_diagonal * self._off_diagonal).sum((-2, -1))

    def same_class_pairs(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        self._check(labels)
        same = (labels.unsqueeze(-1) == labels.unsqueeze(-2)) * self._is_pair
        return (self._off_diagonal * same).sum((-2, -1)), same.sum((-2, -1))


class FactoredGram(Gram):
    """From the (..., n, d) factor F of K = FF', in O(nd) memory."""

    def __init__(self, factor: Tensor, *, unit_diagonal: bool = False) -> None:
        self._factor = factor
        self._norms = factor.square().sum(-1)
        super().__init__(torch.ones_like(self._norms) if unit_diagonal else self._norms)

    def pairs(self) -> Tensor:
        return self._factor.sum(-2).square().sum(-1) - self._norms.sum(-1)

    def squared_pairs(self) -> Tensor:
        covariance = self._factor.mT @ self._factor
        return covariance.square().sum((-2, -1)) - self._norms.square().sum(-1)

    def same_class_pairs(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        self._check(labels)
        labels = labels.long().expand(self._norms.shape).contiguous()
        # A class's first place among the sorted labels numbers it without asking the host.
        ordered = labels.sort().values
        slot = torch.searchsorted(ordered, labels)
        class_size = torch.searchsorted(ordered, labels, right=True) - slot
        class_sums = torch.zeros_like(self._factor).scatter_add(
            -2, slot.unsqueeze(-1).expand_as(self._factor), self._factor
        )
        within = class_sums.square().sum((-2, -1)) - self._norms.sum(-1)
        return within, (class_size - 1).sum(-1).to(within.dtype)


def as_gram(matrix: Tensor | Gram) -> Gram:
    return matrix if isinstance(matrix, Gram) else DenseGram(torch.as_tensor(matrix))
