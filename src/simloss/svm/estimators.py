"""Support vector machines with the generalised loss of Portera (2026)."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight

from simloss.config.spec import Candidate
from simloss.errors import ConfigError
from simloss.similarity import SIMILARITIES
from simloss.svm.base import GridClassifier, GridEstimator
from simloss.svm.checks import check_choice, check_positive
from simloss.svm.kernels import KERNELS, KernelCache, Similarity
from simloss.svm.machine import Fit
from simloss.svm.pairs import TrainingSet
from simloss.svm.solvers import SOLVERS, Requests


class _GeneralisedSVM(GridEstimator):
    _searchable = ("C", "gamma", "gamma_s")
    _group_by = "gamma"

    kernel: str
    similarity: Similarity
    relative: bool
    solver: str
    tol: float | None
    max_iter: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _training_set(self, X: np.ndarray, y: np.ndarray) -> TrainingSet:
        raise NotImplementedError

    def _check(self, settings: list[Candidate]) -> None:
        check_choice("kernel", self.kernel, KERNELS)
        check_choice("solver", self.solver, SOLVERS)
        if not callable(self.similarity):
            check_choice("similarity", self.similarity, SIMILARITIES)
        if self.solver == "libsvm" and self.similarity != "identity":
            raise ConfigError("solver='libsvm' needs similarity='identity'. Use solver='mm'.")
        if self.relative not in (True, False):
            raise ConfigError(f"relative must be True or False, not {self.relative!r}.")
        if self.tol is not None:
            check_positive("tol", self.tol)
        if self.max_iter is not None:
            check_positive("max_iter", self.max_iter, whole=True)
        for setting in settings:
            for name, value in setting.items():
                if name == "gamma" and isinstance(value, str):
                    check_choice(name, value, ["scale"])
                else:
                    check_positive(name, value)

    def _fit_groups(
        self, X: np.ndarray, y: np.ndarray, groups: list[dict[int, Candidate]]
    ) -> Iterator[tuple[int, Fit]]:
        training = self._training_set(X, y)
        kernels = KernelCache(training, self.kernel, self.similarity, relative=self.relative)
        for group in groups:
            # Rising C and falling gamma_S widen the boxes little by little.
            order = sorted(group, key=lambda at: (group[at]["C"], -group[at]["gamma_s"]))
            settings = [(float(group[at]["C"]), float(group[at]["gamma_s"])) for at in order]
            gammas = kernels.gammas(group[order[0]]["gamma"])
            requests = partial(Requests, settings, tol=self.tol, max_iter=self.max_iter)
            solved = kernels.solve(SOLVERS[self.solver], kernels.kernel(gammas), requests)
            yield from zip(order, training.join(solved, gammas, np.ones(len(gammas))), strict=True)

    def _set_attributes(self, fit: Fit) -> None:
        self.support_ = fit.machine.support
        self.dual_coef_, self.intercept_ = self.machine_.coef, self.machine_.intercept
        self.n_steps_, self.f_s_ = fit.steps, fit.f_s
        self.objective_path_ = np.zeros(max(map(len, fit.paths)))
        for path in fit.paths:  # a pair that has finished stays at its last value
            self.objective_path_ += np.pad(path, (0, len(self.objective_path_) - len(path)), "edge")

    def _gram(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.support_].T if self.kernel == "precomputed" else super()._gram(X)

    def _remedy(self) -> str:
        if self.solver == "paper":
            return "The paper's algorithm often does; use solver='mm'."
        return "Raise max_iter, scale the features or lower C."


class GLSVC(GridClassifier, _GeneralisedSVM):
    """A classifier that minimises |w|^2 / 2 + C sum_ij S_ij sqrt(xi_i xi_j), one against one.

    Parameters
    ----------
    C : the weight of the loss.
    kernel : "rbf", "linear" or "precomputed".
    gamma : of the RBF kernel; "scale" is 1 / (features * X.var()).
    similarity : "identity" (the standard SVM), "gaussian", "inverse_quadratic",
        "inverse_distance", or a function (squared distances, gamma_s) -> S.
    gamma_s : how quickly S falls with distance.
    relative : divide gamma_s by the median squared distance between training rows.
    class_weight : None, "balanced" or {label: weight}; multiplies the slacks.
    solver : "mm" (majorise-minimise), "paper" (Algorithm 1), or "libsvm" for S = I.
    tol, max_iter : the solver's stopping rule; None takes its own.

    Attributes
    ----------
    objective_path_ : the objective after each iteration, summed over pairs of classes.
    n_iter_, n_steps_ : the solver's iterations, and the SMO and Newton steps inside them.
    converged_ : whether the stopping rule was met; a ConvergenceWarning says when it was not.
    f_s_ : the mean row sum of S, from 1 (the identity) to the number of rows.
    classes_, support_, dual_coef_, intercept_ : the kernel expansion.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        similarity: Similarity = "gaussian",
        gamma_s: float = 1.0,
        relative: bool = False,
        class_weight: str | dict[Any, float] | None = None,
        solver: str = "mm",
        tol: float | None = None,
        max_iter: int | None = None,
    ) -> None:
        self.C, self.kernel, self.gamma = C, kernel, gamma
        self.similarity, self.gamma_s, self.relative = similarity, gamma_s, relative
        self.class_weight = class_weight
        self.solver, self.tol, self.max_iter = solver, tol, max_iter

    def _training_set(self, X: np.ndarray, y: np.ndarray) -> TrainingSet:
        if self.class_weight is None:
            return TrainingSet.to_classify(X, y, np.ones(len(y)))
        classes, labels = np.unique(y, return_inverse=True)
        try:
            weights = compute_class_weight(self.class_weight, classes=classes, y=y)
        except ValueError as error:
            raise ConfigError(str(error)) from error
        for weight in weights.tolist():
            check_positive("Each class_weight", weight)
        return TrainingSet.to_classify(X, y, weights[labels].astype(np.float64))


class GLSVR(RegressorMixin, _GeneralisedSVM):
    """A regressor with the generalised loss, whose slacks are the errors beyond `epsilon`.

    The other parameters and the attributes are those of GLSVC; solver="paper" is Algorithm 2.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        similarity: Similarity = "gaussian",
        gamma_s: float = 1.0,
        relative: bool = False,
        solver: str = "mm",
        tol: float | None = None,
        max_iter: int | None = None,
    ) -> None:
        self.C, self.epsilon, self.kernel, self.gamma = C, epsilon, kernel, gamma
        self.similarity, self.gamma_s, self.relative = similarity, gamma_s, relative
        self.solver, self.tol, self.max_iter = solver, tol, max_iter

    def _training_set(self, X: np.ndarray, y: np.ndarray) -> TrainingSet:
        check_positive("epsilon", self.epsilon, or_zero=True)
        return TrainingSet.to_regress(X, y, self.epsilon)
