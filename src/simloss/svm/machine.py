"""A fitted model as plain arrays, and its predictions."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.distance import cdist

from simloss.svm.compiled import compiled


def squared_distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Summed from differences, so that equal rows are exactly zero apart."""
    return cdist(left, right, "sqeuclidean")


def rbf(squared: np.ndarray, gamma: float) -> np.ndarray:
    """The RBF kernel less one: the same SVM, with all its digits even where gamma is tiny."""
    exponent = -gamma * squared
    return np.expm1(exponent, out=exponent)


def in_blocks(rows: np.ndarray) -> list[np.ndarray]:
    """Queries in pieces whose kernel fits in memory."""
    return np.array_split(rows, 1 + len(rows) // 2048)


@dataclass(frozen=True)
class Machine:
    """One kernel expansion for each pair of classes, or a single one for regression.

    `coef[s, j]` weighs basis row j against the s-th class other than its own. Pairs are ordered
    (0, 1), (0, 2), ..., (1, 2), ..., and a positive decision favours the later class.
    """

    basis: np.ndarray  # (rows, features)
    labels: np.ndarray  # (rows,): positions in `classes`; zeros for regression
    coef: np.ndarray  # (classes - 1, rows)
    intercept: np.ndarray  # (pairs,)
    classes: np.ndarray  # empty for regression
    gammas: np.ndarray  # of the RBF kernels that are summed; empty for the linear kernel
    shares: np.ndarray  # the weight of each RBF kernel

    @property
    def support(self) -> np.ndarray:
        return np.flatnonzero(self.coef.any(axis=0))

    def pruned(self) -> "Machine":
        """The same model without the rows that it does not use."""
        kept = self.support
        coef = np.ascontiguousarray(self.coef[:, kept])
        return replace(self, basis=self.basis[kept], labels=self.labels[kept], coef=coef)

    def decide(self, gram: np.ndarray) -> np.ndarray:
        """(queries, pairs) from the kernel between basis and queries, (rows, queries)."""
        return _expand(self.coef, self.labels, self.intercept, np.ascontiguousarray(gram)).T

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return np.concatenate([Queries(block).predict(self) for block in in_blocks(rows)])

    def class_scores(self, decisions: np.ndarray) -> np.ndarray:
        """(queries, classes): the pairs won, with the summed decisions to break ties."""
        earlier, later = np.triu_indices(len(self.classes), 1)
        earlier, later = np.eye(len(self.classes))[[earlier, later]]
        votes = (decisions > 0) @ later + (decisions <= 0) @ earlier
        margins = decisions @ (later - earlier)
        return votes + margins / (3 * (np.abs(margins) + 1))

    def predictions_from(self, decisions: np.ndarray) -> np.ndarray:
        if len(self.classes) > 2:
            return self.classes[self.class_scores(decisions).argmax(axis=1)]
        values = decisions[:, 0]
        return self.classes[(values > 0).astype(np.intp)] if len(self.classes) else values


@dataclass(frozen=True)
class Fit:
    """A machine and how its training went, over all pairs of classes."""

    machine: Machine
    converged: bool
    iterations: int
    paths: list[np.ndarray] = field(default_factory=list)  # of the objective, one for each pair
    steps: int = 0
    f_s: float = 1.0
    probabilities: Callable[[np.ndarray], np.ndarray] | None = None  # rows to (rows, classes)


class Queries:
    """Rows to predict. Successive machines that share a basis or a kernel share that work."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self._last: Machine | None = None
        self._squared = self._gram = np.empty((0, 0))

    def gram(self, machine: Machine) -> np.ndarray:
        if not len(machine.gammas):
            return machine.basis @ self.rows.T
        last = self._last
        if last is None or last.basis is not machine.basis:
            self._squared, last = squared_distances(machine.basis, self.rows), None
        if last is None or last.gammas is not machine.gammas or last.shares is not machine.shares:
            self._gram = rbf_sum(self._squared, machine.gammas, machine.shares)
        self._last = machine
        return self._gram

    def predict(self, machine: Machine) -> np.ndarray:
        return machine.predictions_from(machine.decide(self.gram(machine)))


def rbf_sum(squared: np.ndarray, gammas: np.ndarray, shares: np.ndarray) -> np.ndarray:
    total = rbf(squared, gammas[0])
    total *= shares[0]
    for gamma, share in zip(gammas[1:], shares[1:], strict=True):
        total += share * rbf(squared, gamma)
    return total


@compiled
def _expand(
    coef: np.ndarray, labels: np.ndarray, intercept: np.ndarray, gram: np.ndarray
) -> np.ndarray:
    """Summed in row order and not by BLAS, so that pruning a machine changes no bit."""
    slots = len(coef)
    decisions = np.zeros((len(intercept), gram.shape[1]))
    for row in range(len(labels)):
        for slot in range(slots):
            factor, own = coef[slot, row], labels[row]
            if factor != 0:
                earlier, later = (own, slot + 1) if slot >= own else (slot, own)
                pair = earlier * (2 * slots - 1 - earlier) // 2 + later - 1
                for query in range(gram.shape[1]):
                    decisions[pair, query] += factor * gram[row, query]
    for pair in range(len(intercept)):
        for query in range(gram.shape[1]):
            decisions[pair, query] += intercept[pair]
    return decisions
