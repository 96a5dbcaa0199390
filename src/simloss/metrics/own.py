"""A user's metric, from `metrics/NAME.yaml` in a config folder."""

import pkgutil
from functools import partial

import numpy as np

from simloss.config.spec import MetricSpec
from simloss.errors import ConfigError
from simloss.metrics.records import Metric


def own_metric(name: str, spec: MetricSpec) -> Metric:
    """Its module is imported only to score, so a report needs no config folder."""
    return Metric(
        name,
        spec.label or name,
        spec.higher_is_better,
        spec.margin,
        spec.relative,
        function=partial(_score_each, name, spec),
        tasks=tuple(spec.tasks),
        takes=spec.takes,
    )


def _score_each(
    name: str, spec: MetricSpec, targets: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    """The user's function scores one fit, and never sees the outputs of one that diverged."""
    shape = outputs.shape[:-1] if spec.takes == "probabilities" else outputs.shape
    targets, scores = np.broadcast_to(targets, shape), np.full(shape[:-1], np.nan)
    try:
        function = pkgutil.resolve_name(spec.target)
        for fit in np.ndindex(scores.shape):
            if np.isfinite(outputs[fit]).all():
                score = function(_widened(targets[fit]), _widened(outputs[fit]), **spec.arguments)
                scores[fit] = float(score)
    except Exception as error:
        raise ConfigError(
            f"The metric {name} failed with {type(error).__name__}: {error}. It is called as "
            f"{spec.target}(targets, {spec.takes}) on NumPy arrays, and must give one number."
        ) from error
    return scores


def _widened(array: np.ndarray) -> np.ndarray:
    """A copy, in which a difference of two labels does not wrap around as stored ones would."""
    return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
