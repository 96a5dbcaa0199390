"""One record a metric. Leading dimensions score many candidates at once."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simloss.config.spec import MetricSpec, RunSpec, Task
from simloss.metrics.own import own_metric
from simloss.metrics.predictions import (
    accuracy,
    balanced_accuracy,
    f1,
    f_measure,
    macro_f1,
    mae,
    mse,
    partial_accuracy,
    r2,
)
from simloss.metrics.probabilities import auc, brier, ece, nll
from simloss.metrics.records import Measure, Metric

__all__ = ["MEASURES", "METRICS", "Measure", "Metric", "measure", "metric_of"]

_share = partial(Metric, bounds=(0, 1))
_probability_cost = partial(Metric, higher_is_better=False, takes="probabilities")
_error = partial(
    Metric, higher_is_better=False, relative=True, bounds=(0, math.inf), tasks=("regression",)
)
_PLAIN = [
    _share("accuracy", "Accuracy", function=accuracy),
    _share("balanced_accuracy", "Balanced accuracy", function=balanced_accuracy),
    _share("f_measure", "F-measure", function=f_measure),
    _share("f1", "F1", function=f1),
    _share("macro_f1", "Macro F1", function=macro_f1),
    _probability_cost("nll", "NLL", function=nll, bounds=(0, math.inf)),
    _probability_cost("brier", "Brier", function=brier, bounds=(0, 2)),
    _probability_cost("ece", "ECE", function=ece, bounds=(0, 1)),
    _share("auc", "AUC", function=auc, takes="probabilities"),
    _error("mse", "MSE", function=mse),
    _error("mae", "MAE", function=mae),
    Metric("r2", "R²", function=r2, bounds=(-math.inf, 1), tasks=("regression",)),
]
_SCALED = [
    replace(m, name=f"{m.name}_scaled", label=f"{m.label} (scaled)", takes="scaled_probabilities")
    for m in _PLAIN
    if m.needs_probabilities
]
# Only the test rows have these outputs, so nothing is chosen by them.
_TEST_ONLY = [
    _share("accuracy_last", "Last-epoch accuracy", function=accuracy, takes="last_predictions"),
    _error("mse_last", "Last-epoch MSE", function=mse, takes="last_predictions"),
    _share("accuracy_head", "Head accuracy", function=partial_accuracy, takes="head_predictions"),
    _share("accuracy_tail", "Tail accuracy", function=partial_accuracy, takes="tail_predictions"),
    _share("recall_at_1", "Recall@1", function=partial_accuracy, takes="neighbours"),
]
_cost = partial(Measure, higher_is_better=False, bounds=(0, math.inf))
_OTHERS = [
    _cost("d_ed", "d_ED", relative=True, digits=1),
    Measure("d_ie", "d_IE", higher_is_better=False, relative=True, digits=2),
    Measure("effective_rank", "Effective rank", ranked=False, digits=1, bounds=(0, math.inf)),
    _cost("seconds", "Seconds for one network", digits=2),
]
METRICS = {metric.name: metric for metric in [*_PLAIN, *_SCALED]}  # that a run can choose by
MEASURES = {each.name: each for each in [*METRICS.values(), *_TEST_ONLY, *_OTHERS]}
_PRINTED_DIGITS: ContextVar[int | None] = ContextVar("printed_digits", default=None)


def measure(name: str, config: Mapping[str, Any] | None = None) -> Measure:
    """The record of any stored name. A run's `config` knows its user's own metrics."""
    own = (config or {}).get("metrics", {}).get(name)
    found = own_metric(name, MetricSpec(**own)) if own else MEASURES.get(name, Measure(name, name))
    return found if (digits := _PRINTED_DIGITS.get()) is None else replace(found, digits=digits)


def digits_or(usual: int) -> int:
    return usual if (digits := _PRINTED_DIGITS.get()) is None else digits


@contextmanager
def printed_digits(digits: int | None) -> Iterator[None]:
    """Within the block, every score is shown with this many decimals; None leaves each its own."""
    token = _PRINTED_DIGITS.set(digits)
    try:
        yield
    finally:
        _PRINTED_DIGITS.reset(token)


def metric_of(spec: RunSpec) -> Metric:
    """What a run chooses its settings and epochs by."""
    own = spec.metrics.get(spec.metric)
    return own_metric(spec.metric, own) if own else METRICS[spec.metric]


def built_in_metrics(task: Task, classes: int) -> list[Metric]:
    """Those that are defined for this task and number of classes."""
    return [
        metric
        for metric in [*METRICS.values(), *_TEST_ONLY]
        if task in metric.tasks and choosing_metric(metric.name, task, classes) == metric.name
    ]


def choosing_metric(asked: str, task: Task, classes: int) -> str:
    """F1 has no positive class among three or more, where the F-measure takes its place."""
    return "f_measure" if asked == "f1" and task == "classification" and classes > 2 else asked


def merit(metric: Measure, scores: np.ndarray) -> np.ndarray:
    """Scores turned so that more is better, with the ones that are not finite last."""
    return np.where(np.isfinite(scores), scores if metric.higher_is_better else -scores, -np.inf)
