"""EasyMKL (Aiolli and Donini, 2015) over RBF kernels, followed by a standard SVM."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from simloss.config.spec import Candidate
from simloss.errors import ConfigError
from simloss.svm.base import GridClassifier
from simloss.svm.checks import check_positive
from simloss.svm.dual import Problem, origin
from simloss.svm.kernels import KernelCache
from simloss.svm.machine import Fit, rbf, rbf_sum
from simloss.svm.newton import ActiveSet
from simloss.svm.pairs import TrainingSet
from simloss.svm.solvers import Requests, mm
from simloss.svm.weighted import solve_weighted


class EasyMKL(GridClassifier):
    """Weighs `kernels` RBF kernels, with gammas evenly spaced in the logarithm, by their margins.

    `lam`, between 0 and 1, moves from the nearest points of the classes' hulls to their means.
    Among more than two classes the weights are averaged over one class against the rest.
    """

    _searchable = ("C", "lam")
    _group_by = "lam"

    def __init__(
        self,
        *,
        C: float = 1.0,
        lam: float = 0.1,
        gamma_min: float = 1e-6,
        gamma_max: float = 10.0,
        kernels: int = 8,
    ) -> None:
        self.C, self.lam = C, lam
        self.gamma_min, self.gamma_max, self.kernels = gamma_min, gamma_max, kernels

    def _check(self, settings: list[Candidate]) -> None:
        check_positive("gamma_min", self.gamma_min)
        check_positive("gamma_max", self.gamma_max)
        check_positive("kernels", self.kernels, whole=True)
        for setting in settings:
            check_positive("C", setting["C"])
            check_positive("lam", setting["lam"])
            if setting["lam"] > 1:
                raise ConfigError(f"lam must be at most 1, not {setting['lam']!r}.")

    def _fit_groups(
        self, X: np.ndarray, y: np.ndarray, groups: list[dict[int, Candidate]]
    ) -> Iterator[tuple[int, Fit]]:
        training = TrainingSet.to_classify(X, y, np.ones(len(y)))
        kernels = KernelCache(training)
        gammas = np.geomspace(self.gamma_min, self.gamma_max, self.kernels)
        mean = rbf_sum(kernels.squared, gammas, np.full(len(gammas), 1 / len(gammas)))
        for group in groups:
            order = sorted(group, key=lambda at: group[at]["C"])
            nearest, converged = _hull_differences(training, mean, group[order[0]]["lam"])
            shares = _shares(kernels.squared, gammas, nearest)
            settings = [(float(group[at]["C"]), 1.0) for at in order]
            kernel = rbf_sum(kernels.squared, gammas, shares)
            solved = kernels.solve(mm, kernel, partial(Requests, settings))
            for position, fit in zip(order, training.join(solved, gammas, shares), strict=True):
                yield position, replace(fit, converged=fit.converged and converged)

    def _set_attributes(self, fit: Fit) -> None:
        self.gammas_, self.weights_ = fit.machine.gammas, fit.machine.shares


def _hull_differences(
    training: TrainingSet, kernel: np.ndarray, lam: float
) -> tuple[np.ndarray, bool]:
    """The signed weights of the nearest points of two hulls, (problems, rows), and convergence.

    Up to scale they solve the hard-margin SVM on the kernel (1 - lam) K + lam I.
    """
    rows, classes = len(kernel), len(training.classes)
    ridged = (1 - lam) * kernel + lam * np.eye(rows)
    box = np.full(rows, 4 * rows / lam)  # beyond any coefficient that the ridge allows
    differences, converged = [], True
    for label in range(classes) if classes > 2 else [1]:
        signs = np.where(training.labels == label, 1.0, -1.0)
        problem = Problem(ridged, ridged.diagonal().copy(), signs, 0.0, False, np.ones(rows))
        point = origin(problem)
        converged &= solve_weighted(problem, point, box, ActiveSet.empty(problem))[1]
        differences.append(point.coef)
    return np.array(differences), converged


def _shares(squared: np.ndarray, gammas: np.ndarray, differences: np.ndarray) -> np.ndarray:
    margins = [((differences @ rbf(squared, gamma)) * differences).sum(axis=1) for gamma in gammas]
    positive = np.maximum(margins, 1e-300)  # equal rows leave every kernel without a margin
    return (positive / positive.sum(axis=0)).mean(axis=1)
