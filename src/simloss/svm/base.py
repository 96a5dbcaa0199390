"""The scikit-learn side of an estimator whose `fit` is a grid of one candidate."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from simloss.config.spec import Candidate
from simloss.errors import ConfigError, DataError, suggest
from simloss.svm.machine import Fit, Queries, in_blocks


@contextmanager
def _as_data_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise DataError(str(error)) from error


class GridEstimator(BaseEstimator):
    """A subclass names what may be searched and fits groups of candidates, sharing their work."""

    _searchable: tuple[str, ...] = ("C",)
    _group_by: str | None = None  # candidates that differ in this setting share no warm start

    def fit_grid(
        self, X: Any, y: Any, candidates: Sequence[Candidate], *, only: int | None = None
    ) -> Iterator[tuple[int, Fit]]:
        """Yield (position, fit) for every candidate, in the order that is quickest.

        With `only`, fit just what that candidate's warm starts need, to give the very same fit.
        """
        with _as_data_error():
            X, y = validate_data(
                self, X, y, dtype=np.float64, order="C", y_numeric=not is_classifier(self)
            )
            if is_classifier(self):
                check_classification_targets(y)
            else:
                y = check_array(y.astype(np.float64), ensure_2d=False, input_name="y")
        if is_classifier(self) and len(np.unique(y)) < 2:
            raise DataError(f"The training rows hold one class, '{y[0]}': give at least two.")
        if isinstance(candidates, Mapping):
            raise ConfigError(
                "candidates must be a list of settings: pass list(ParameterGrid(grid))."
            )
        for name in {name for candidate in candidates for name in candidate}:
            if name not in self._searchable:
                raise ConfigError(
                    f"{type(self).__name__} cannot search '{name}'. "
                    + suggest(name, self._searchable)
                )
        own = {name: getattr(self, name) for name in self._searchable}
        settings = [{**own, **candidate} for candidate in candidates]
        self._check(settings)
        groups: dict[Any, dict[int, Candidate]] = {}
        for position, setting in enumerate(settings):
            key = setting[self._group_by] if self._group_by else position
            groups.setdefault(key, {})[position] = setting
        wanted = [group for group in groups.values() if only is None or only in group]
        for position, fit in self._fit_groups(X, y, wanted):
            if only in (None, position):
                yield position, fit

    def fit(self, X: Any, y: Any) -> Self:
        ((_, fit),) = self.fit_grid(X, y, [{}])
        self.machine_ = fit.machine.pruned()
        self.n_iter_, self.converged_ = fit.iterations, fit.converged
        if is_classifier(self):
            self.classes_ = fit.machine.classes
        self._set_attributes(fit)
        if not fit.converged:
            warnings.warn(
                f"{type(self).__name__} stopped after {fit.iterations} iterations without "
                f"converging. {self._remedy()}",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: Any) -> np.ndarray:
        decisions = self._decide(X)
        return self.machine_.predictions_from(decisions)

    def _decide(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "machine_")
        with _as_data_error():
            X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return np.concatenate([self.machine_.decide(self._gram(block)) for block in in_blocks(X)])

    def _gram(self, X: np.ndarray) -> np.ndarray:
        return Queries(X).gram(self.machine_)

    def _remedy(self) -> str:
        return "Scale the features or lower C."

    def _check(self, settings: list[Candidate]) -> None:
        raise NotImplementedError

    def _fit_groups(
        self, X: np.ndarray, y: np.ndarray, groups: list[dict[int, Candidate]]
    ) -> Iterator[tuple[int, Fit]]:
        raise NotImplementedError

    def _set_attributes(self, fit: Fit) -> None:
        """Set further fitted attributes."""


class GridClassifier(ClassifierMixin, GridEstimator):
    def decision_function(self, X: Any) -> np.ndarray:
        """(rows,), positive for `classes_[1]`; among more classes (rows, classes) of votes."""
        decisions = self._decide(X)
        return decisions[:, 0] if len(self.classes_) == 2 else self.machine_.class_scores(decisions)
