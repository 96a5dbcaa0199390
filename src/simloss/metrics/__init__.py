"""One record a metric. Leading dimensions score many candidates at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

import numpy as np

from simloss.config.spec import Task
from simloss.metrics.calibration import apply_temperature, fit_temperature
from simloss.metrics.predictions import (
    accuracy,
    balanced_accuracy,
    f1,
    f_measure,
    macro_f1,
    mae,
    mse,
    r2,
)
from simloss.metrics.probabilities import auc, brier, ece, nll


@dataclass(frozen=True)
class Measure:
    """How to show and judge a number that runs store."""

    name: str
    label: str
    higher_is_better: bool = True
    margin: float = 0.01  # the largest gain that counts as none
    relative: bool = False  # on each data set's own scale, so gains are shares of the baseline
    ranked: bool = True  # false if neither more nor less is better
    digits: int = 4

    def gain(self, ours: np.ndarray, theirs: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
        """Positive where ours is better; if it is relative, as a share of `scale`."""
        gains = ours - theirs if self.higher_is_better else theirs - ours
        return gains / np.maximum(np.abs(scale), np.finfo(float).eps) if self.relative else gains

    @property
    def margin_in_words(self) -> str:
        return f"{self.margin:.0%} of the baseline's" if self.relative else f"{self.margin:g}"


@dataclass(frozen=True, kw_only=True)
class Metric(Measure):
    """A measure of predictions or probabilities, which a run can also choose its settings by."""

    function: Callable[[np.ndarray, np.ndarray], np.ndarray]
    tasks: tuple[Task, ...] = ("classification",)
    needs_probabilities: bool = False
    scaled: bool = False  # after temperature scaling

    def __call__(self, targets: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Score held-out rows. A scaled metric fits its temperature on them: see `score_test`."""
        if self.scaled:
            outputs = apply_temperature(outputs, fit_temperature(targets, outputs))
        return self.function(targets, outputs)


_REGRESSION: tuple[Task, ...] = ("regression",)
_PLAIN = [
    Metric("accuracy", "Accuracy", function=accuracy),
    Metric("balanced_accuracy", "Balanced accuracy", function=balanced_accuracy),
    Metric("f_measure", "F-measure", function=f_measure),
    Metric("f1", "F1", function=f1),
    Metric("macro_f1", "Macro F1", function=macro_f1),
    Metric("nll", "NLL", higher_is_better=False, function=nll, needs_probabilities=True),
    Metric("brier", "Brier", higher_is_better=False, function=brier, needs_probabilities=True),
    Metric("ece", "ECE", higher_is_better=False, function=ece, needs_probabilities=True),
    Metric("auc", "AUC", function=auc, needs_probabilities=True),
    Metric("mse", "MSE", higher_is_better=False, relative=True, function=mse, tasks=_REGRESSION),
    Metric("mae", "MAE", higher_is_better=False, relative=True, function=mae, tasks=_REGRESSION),
    Metric("r2", "R²", function=r2, tasks=_REGRESSION),
]
_SCALED = [
    replace(metric, name=f"{metric.name}_scaled", label=f"{metric.label} (scaled)", scaled=True)
    for metric in _PLAIN
    if metric.needs_probabilities
]
_OTHERS = [
    Measure("d_ed", "d_ED", higher_is_better=False, relative=True, digits=1),
    Measure("d_ie", "d_IE", higher_is_better=False, relative=True, digits=2),
    Measure("effective_rank", "Effective rank", ranked=False, digits=1),
    Measure("seconds", "Seconds for one network", higher_is_better=False, digits=2),
]
METRICS = {metric.name: metric for metric in [*_PLAIN, *_SCALED]}
MEASURES = {each.name: each for each in [*METRICS.values(), *_OTHERS]}
LOWER_IS_BETTER = frozenset(name for name, each in MEASURES.items() if not each.higher_is_better)
_PRINTED_DIGITS: ContextVar[int | None] = ContextVar("printed_digits", default=None)


def measure(name: str) -> Measure:
    """The record of any stored name; a study's own number goes by its name."""
    found = MEASURES.get(name) or Measure(name, name)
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


def metrics_for(task: Task, classes: int) -> list[str]:
    """The metrics of predictions that are defined for this task and number of classes."""
    return [name for name in _defined(task, classes) if not METRICS[name].needs_probabilities]


def score_test(
    task: Task,
    classes: int,
    targets: np.ndarray,
    predictions: np.ndarray,
    probabilities: np.ndarray | None = None,
    temperature: float | None = None,
) -> dict[str, float]:
    """Every metric that one fit's outputs define. `temperature` was fitted on held-out rows."""
    scaled = None
    if probabilities is not None and temperature is not None:
        scaled = apply_temperature(probabilities, temperature)
    scores = {}
    for name in _defined(task, classes):
        metric = METRICS[name]
        outputs = probabilities if metric.needs_probabilities else predictions
        outputs = scaled if metric.scaled else outputs
        if outputs is not None:
            scores[name] = float(metric.function(targets, outputs))
    return {name: score for name, score in scores.items() if not np.isnan(score)}


def _defined(task: Task, classes: int) -> list[str]:
    fitting = [name for name, metric in METRICS.items() if task in metric.tasks]
    return [name for name in fitting if choosing_metric(name, task, classes) == name]


def choosing_metric(asked: str, task: Task, classes: int) -> str:
    """F1 has no positive class among three or more, where the F-measure takes its place."""
    return "f_measure" if asked == "f1" and task == "classification" and classes > 2 else asked


def merit(metric: str, scores: np.ndarray) -> np.ndarray:
    """Scores turned so that more is better, with the ones that are not finite last."""
    turned = scores if measure(metric).higher_is_better else -scores
    return np.where(np.isfinite(scores), turned, -np.inf)
