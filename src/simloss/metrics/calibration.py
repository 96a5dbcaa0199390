"""Temperature scaling of probabilities (..., rows, classes), with a temperature (...) each."""

import numpy as np
from numpy.typing import ArrayLike

from simloss.metrics.probabilities import one_hot

# Without a bound, rows that are all predicted rightly would drive the temperature to zero.
COLDEST, HOTTEST = 0.01, 100.0
_HALVINGS = 22  # leaves a relative error of 1e-6


def fit_temperature(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The temperature with the least NLL, by bisection, since the NLL is convex in its inverse."""
    logits = _logits(probabilities)
    of_label = (logits * one_hot(targets, logits)).sum(axis=(-2, -1))
    low, high = np.full_like(of_label, COLDEST), np.full_like(of_label, HOTTEST)
    for _ in range(_HALVINGS):
        middle = np.sqrt(low * high)
        too_cold = (_softmax(logits, middle) * logits).sum(axis=(-2, -1)) > of_label
        low, high = np.where(too_cold, middle, low), np.where(too_cold, high, middle)
    return np.sqrt(low * high)


def apply_temperature(probabilities: np.ndarray, temperature: ArrayLike) -> np.ndarray:
    """In the type of `probabilities`, so that the NLL is capped alike before and after."""
    return _softmax(_logits(probabilities), temperature).astype(probabilities.dtype)


def _logits(probabilities: np.ndarray) -> np.ndarray:
    logits = np.log(np.maximum(probabilities, np.finfo(probabilities.dtype).tiny), dtype=np.float64)
    return logits - logits.max(axis=-1, keepdims=True)


def _softmax(logits: np.ndarray, temperature: ArrayLike) -> np.ndarray:
    weights = np.exp(logits / np.asarray(temperature)[..., None, None])
    return weights / weights.sum(axis=-1, keepdims=True)
