"""Fitting a grid of SVMs or their baselines on each fold, without torch."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np
from threadpoolctl import threadpool_limits

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.data.preprocessing import Preprocessing
from simloss.errors import ConfigError, IncompatibleError, suggest
from simloss.metrics import metric_of
from simloss.protocols.split import Fold, Split
from simloss.svm.base import GridEstimator
from simloss.svm.machine import Fit, Machine, Queries
from simloss.training.checkpoints import State
from simloss.training.contract import Outcome, Resources, Search


@dataclass(frozen=True)
class _Prepared:
    """Training rows as the estimator sees them, and the way there and back."""

    inputs: np.ndarray
    targets: np.ndarray
    preprocessing: Preprocessing
    target_scaling: np.ndarray  # (centre, scale), or empty where targets stay as they are


class EstimatorTrainer:
    precision, eager = "float64", ""

    def __init__(
        self, spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
    ) -> None:
        self.spec, self.dataset, self.splits, self.resources = spec, dataset, splits, resources
        self.estimator = build_estimator(spec)
        self.candidates = spec.candidates

    def search(self) -> Search:
        checkpoints = self.resources.checkpoints
        total = sum(len(split.folds) for split in self.splits)
        scores = []
        converged: list[np.ndarray] = []
        for split in self.splits:
            by_fold = []
            for number, fold in enumerate(split.folds):
                piece = f"split{split.index}-fold{number}"
                if (state := checkpoints.restore(piece)) is None:
                    state = self._search_fold(split, fold, len(converged), total)
                    checkpoints.offer({piece: state.copy})
                by_fold.append(state["scores"])
                converged.append(state["converged"])
                self.resources.progress(len(converged) / total)
            scores.append(np.mean(by_fold, axis=0))
        return Search(np.array(scores)[:, None], self._warnings(np.array(converged)))

    def outcome(self, split: int, repeat: int, candidate: int) -> Outcome:
        rows = self.splits[split]
        with threadpool_limits(1):
            prepared = self._prepare(rows, rows.train)
            ((_, fit, queries),) = self._fits(prepared, rows.test, candidate)
            measures = {"f_s": fit.f_s, "converged": float(fit.converged)}
            outcome = Outcome(
                _predictions(fit, queries, prepared),
                measures=measures if _is_generalised(self.spec) else {},
                model=_kept(fit.machine, prepared) if self.spec.keep_model else {},
            )
            if fit.probabilities is None:
                return outcome
            held_out = [self._fold_probabilities(rows, fold, candidate) for fold in rows.folds]
            return replace(
                outcome,
                probabilities=self._probabilities(fit, queries),
                held_out_probabilities=np.concatenate(held_out),
            )

    def _search_fold(self, split: Split, fold: Fold, folds_done: int, folds: int) -> State:
        count, metric = len(self.candidates), metric_of(self.spec)
        outputs, converged = [np.empty(0)] * count, np.empty(count, bool)
        with threadpool_limits(1):
            prepared = self._prepare(split, fold.train)
            for done, (position, fit, queries) in enumerate(self._fits(prepared, fold.held_out)):
                converged[position] = fit.converged
                if metric.needs_probabilities:
                    outputs[position] = self._probabilities(fit, queries)
                else:
                    outputs[position] = _predictions(fit, queries, prepared)
                if done % 64 == 63:
                    self.resources.progress((folds_done + done / count) / folds)
        scores = metric(split.seen_targets(self.dataset)[fold.held_out], np.stack(outputs))
        return {"scores": scores, "converged": converged}

    def _prepare(self, split: Split, rows: np.ndarray) -> _Prepared:
        table, targets = self.dataset.inputs[rows], split.seen_targets(self.dataset)[rows]
        preprocessing = Preprocessing.fit(
            table, standardise=self.spec.protocol.standardise, components=self.dataset.components
        )
        scaling = np.empty(0)
        if self.dataset.task == "regression" and self.spec.protocol.standardise_targets:
            scaling = np.array([targets.mean(), targets.std() if np.ptp(targets) > 0 else 1.0])
            targets = (targets - scaling[0]) / scaling[1]
        return _Prepared(preprocessing(table), targets, preprocessing, scaling)

    def _fits(
        self, prepared: _Prepared, rows: np.ndarray, only: int | None = None
    ) -> Iterator[tuple[int, Fit, Queries]]:
        """Each candidate's position and fit, with `rows` ready to be predicted."""
        queries = Queries(prepared.preprocessing(self.dataset.inputs[rows]))
        fits = self.estimator.fit_grid(
            prepared.inputs, prepared.targets, self.candidates, only=only
        )
        return ((position, fit, queries) for position, fit in fits)

    def _fold_probabilities(self, split: Split, fold: Fold, candidate: int) -> np.ndarray:
        ((_, fit, queries),) = self._fits(
            self._prepare(split, fold.train), fold.held_out, candidate
        )
        return self._probabilities(fit, queries)

    def _probabilities(self, fit: Fit, queries: Queries) -> np.ndarray:
        """(rows, classes), with zeros for a class that the fit never saw."""
        if fit.probabilities is None:
            raise ConfigError(
                f"metric={self.spec.metric} needs probabilities, and model={self.spec.model.name} "
                "gives none. Choose by another metric, or use l1r, l2r or a network."
            )
        probabilities = np.zeros((len(queries.rows), len(self.dataset.classes)))
        probabilities[:, fit.machine.classes] = fit.probabilities(queries.rows)
        return probabilities

    def _warnings(self, converged: np.ndarray) -> list[str]:
        """One line for all folds, from (folds, candidates)."""
        failures = (~converged).sum(axis=0)
        if not failures.any():
            return []
        worst = self.candidates[failures.argmax()]
        settings = ", ".join(f"{name}={value:g}" for name, value in worst.items())
        return [
            f"{failures.sum():,} of {converged.size:,} fits did not converge"
            + (f", most often with {settings}" if settings else "")
            + ". They were scored where they stopped."
        ]


def predict_kept(model: dict[str, np.ndarray], preprocessed: np.ndarray) -> np.ndarray:
    """Class numbers, or values in the targets' own unit, from an Outcome's `model`."""
    machine = Machine(**{field.name: model[f"machine.{field.name}"] for field in fields(Machine)})
    return _unscaled(machine.predict(preprocessed), model["target_scaling"])


def _kept(machine: Machine, prepared: _Prepared) -> dict[str, np.ndarray]:
    owners = {"machine": machine.pruned(), "preprocessing": prepared.preprocessing}
    arrays = {
        f"{owner}.{name}": np.ascontiguousarray(array)
        for owner, value in owners.items()
        for name, array in vars(value).items()
        if array is not None
    }
    return {**arrays, "target_scaling": prepared.target_scaling}


def _predictions(fit: Fit, queries: Queries, prepared: _Prepared) -> np.ndarray:
    return _unscaled(queries.predict(fit.machine), prepared.target_scaling)


def _unscaled(predictions: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    return scaling[0] + scaling[1] * predictions if len(scaling) else predictions


def _is_generalised(spec: RunSpec) -> bool:
    return "similarity" in spec.loss.arguments


def build_estimator(spec: RunSpec) -> GridEstimator:
    """The model's estimator, set up for the run's loss."""
    model, loss = spec.model, spec.loss
    estimator = pkgutil.resolve_name(model.target)()
    if not isinstance(estimator, GridEstimator):
        raise ConfigError(f"{model.target} must be a subclass of simloss.svm.base.GridEstimator.")
    known = estimator.get_params()
    arguments = dict(model.arguments)
    standard_solver = arguments.pop("standard_solver", None)
    if _is_generalised(spec):
        if "similarity" not in known:
            raise IncompatibleError(f"{model.name} cannot use {loss.name}: use loss=standard.")
        if loss.arguments.get("by_class"):
            raise IncompatibleError(f"loss.by_class is for networks, not for {model.name}.")
        arguments["similarity"] = loss.arguments["similarity"]
        arguments["relative"] = loss.arguments.get("relative", False)
    elif "similarity" in known:
        arguments |= {"similarity": "identity", "solver": standard_solver or estimator.solver}
    for name in arguments.keys() - known.keys():
        raise ConfigError(f"{model.name} has no setting '{name}'. {suggest(name, known)}")
    if arguments.get("kernel") == "precomputed":
        raise ConfigError("A run has rows, not a precomputed kernel: use rbf or linear.")
    return estimator.set_params(**arguments)
