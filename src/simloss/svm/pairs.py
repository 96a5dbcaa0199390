"""A training set as two-class problems, one against one, and their solutions as one machine."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simloss.svm.dual import Problem
from simloss.svm.machine import Fit, Machine
from simloss.svm.solvers import Solution


@dataclass(frozen=True)
class Subproblem:
    """The rows of one pair of classes, or all rows for regression."""

    rows: np.ndarray
    slots: np.ndarray  # where each row's coefficient goes in Machine.coef
    targets: np.ndarray
    weights: np.ndarray
    epsilon: float | None = None  # None classifies
    offset: float = 0.0  # taken off the targets, where it would cost digits

    def submatrix(self, square: np.ndarray) -> np.ndarray:
        return square if len(self.rows) == len(square) else square[np.ix_(self.rows, self.rows)]

    def problem(self, kernel: np.ndarray) -> Problem:
        kernel = self.submatrix(kernel)
        return Problem(
            kernel,
            kernel.diagonal().copy(),
            self.targets,
            self.epsilon or 0.0,
            self.epsilon is not None,
            self.weights,
        )


@dataclass(frozen=True)
class TrainingSet:
    inputs: np.ndarray
    labels: np.ndarray
    classes: np.ndarray
    parts: list[Subproblem]

    @classmethod
    def to_classify(
        cls, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> "TrainingSet":
        classes, labels = np.unique(targets, return_inverse=True)
        parts = []
        for earlier, later in itertools.combinations(range(len(classes)), 2):
            rows = np.flatnonzero((labels == earlier) | (labels == later))
            is_later = labels[rows] == later
            slots = np.where(is_later, earlier, later - 1)
            parts.append(Subproblem(rows, slots, np.where(is_later, 1.0, -1.0), weights[rows]))
        return cls(inputs, labels, classes, parts)

    @classmethod
    def to_regress(cls, inputs: np.ndarray, targets: np.ndarray, epsilon: float) -> "TrainingSet":
        rows, offset = len(inputs), float(np.median(targets))
        zeros = np.zeros(rows, np.intp)
        centred = targets - offset
        part = Subproblem(np.arange(rows), zeros, centred, np.ones(rows), float(epsilon), offset)
        return cls(inputs, zeros, np.empty(0), [part])

    def join(
        self, solved: list[list[Solution]], gammas: np.ndarray, shares: np.ndarray
    ) -> Iterator[Fit]:
        """Join the parts' first solutions, then their second ones, and so on."""
        offsets = np.array([part.offset for part in self.parts])
        for solutions in zip(*solved, strict=True):
            coef = np.zeros((max(len(self.classes) - 1, 1), len(self.labels)))
            for part, solution in zip(self.parts, solutions, strict=True):
                coef[part.slots, part.rows] = solution.coef
            _, intercepts, paths, iterations, steps, converged, f_s = zip(*solutions, strict=True)
            machine = Machine(
                self.inputs, self.labels, coef, offsets + intercepts, self.classes, gammas, shares
            )
            yield Fit(
                machine,
                all(converged),
                max(iterations),
                list(paths),
                sum(steps),
                sum(f_s) / len(f_s),
            )
