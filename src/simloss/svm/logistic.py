"""The GL paper's L1R and L2R baselines, inferred to be scikit-learn's logistic regressions."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from simloss.config.spec import Candidate
from simloss.svm.base import GridClassifier
from simloss.svm.checks import check_choice, check_positive
from simloss.svm.machine import Fit, Machine

# scikit-learn 1.8 replaced `penalty` by `l1_ratio`.
L1 = {"penalty": "l1"} if LogisticRegression().l1_ratio is None else {"l1_ratio": 1.0}


class Logistic(GridClassifier):
    """The penalty "l1" is liblinear, one class against the rest; "l2" is multinomial, by L-BFGS."""

    def __init__(self, *, C: float = 1.0, penalty: str = "l2", max_iter: int = 1000) -> None:
        self.C, self.penalty, self.max_iter = C, penalty, max_iter

    def _check(self, settings: list[Candidate]) -> None:
        check_choice("penalty", self.penalty, ["l1", "l2"])
        check_positive("max_iter", self.max_iter, whole=True)
        for setting in settings:
            check_positive("C", setting["C"])

    def _fit_groups(
        self, X: np.ndarray, y: np.ndarray, groups: list[dict[int, Candidate]]
    ) -> Iterator[tuple[int, Fit]]:
        for group in groups:
            for position, setting in group.items():
                yield position, self._fit_one(X, y, setting["C"])

    def _fit_one(self, X: np.ndarray, y: np.ndarray, C: float) -> Fit:
        classes, labels = np.unique(y, return_inverse=True)
        options, problems = {}, [labels]
        if self.penalty == "l1":
            options = {"solver": "liblinear", "random_state": 0, **L1}
            if len(classes) > 2:
                problems = [labels == label for label in range(len(classes))]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the Fit says so instead
            models = [
                LogisticRegression(C=C, max_iter=self.max_iter, **options).fit(X, targets)
                for targets in problems
            ]
        weights = np.vstack([model.coef_ for model in models])
        biases = np.concatenate([model.intercept_ for model in models])
        iterations = max(int(model.n_iter_.max()) for model in models)
        machine, converged = _as_machine(weights, biases, classes), iterations < self.max_iter
        return Fit(machine, converged, iterations, probabilities=partial(_probabilities, models))


def _probabilities(models: list[LogisticRegression], rows: np.ndarray) -> np.ndarray:
    """Models of one class against the rest are normalised together, as liblinear's are."""
    if len(models) == 1:
        return models[0].predict_proba(rows)
    decisions = np.column_stack([model.decision_function(rows) for model in models])
    return softmax(log_expit(decisions), axis=1)


def _as_machine(weights: np.ndarray, biases: np.ndarray, classes: np.ndarray) -> Machine:
    """Each pair's decision is the difference of two scores, so the top score wins the vote."""
    if len(classes) == 2:
        weights, biases = np.vstack([np.zeros_like(weights), weights]), np.append(0.0, biases)
    labels = np.arange(len(classes))
    coef = np.where(labels[:-1, None] < labels, 1.0, -1.0)
    earlier, later = np.triu_indices(len(classes), 1)
    none = np.empty(0)
    return Machine(weights, labels, coef, biases[later] - biases[earlier], classes, none, none)
