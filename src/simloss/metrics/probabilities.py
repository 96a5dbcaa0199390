"""Scores of probabilities (..., rows, classes) against labels (..., rows)."""

import numpy as np

BINS = 15


def one_hot(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return targets[..., None] == np.arange(probabilities.shape[-1])


def nll(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """In nats. A probability is at least its type's epsilon, as in scikit-learn."""
    of_label = (probabilities * one_hot(targets, probabilities)).sum(axis=-1, dtype=np.float64)
    return -np.log(np.maximum(of_label, np.finfo(probabilities.dtype).eps)).mean(axis=-1)


def brier(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Summed over the classes, so from 0 to 2."""
    errors = probabilities.astype(np.float64) - one_hot(targets, probabilities)
    return np.square(errors).sum(axis=-1).mean(axis=-1)


def confidence_bins(
    targets: np.ndarray, probabilities: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bin (low, high] of the top probability: its rows, hits and summed confidence."""
    confidence = probabilities.max(axis=-1).astype(np.float64)
    hits = probabilities.argmax(axis=-1) == targets
    bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], confidence)
    inside = bins[..., None, :] == np.arange(BINS)[:, None]
    return (
        inside.sum(axis=-1),
        (inside & hits[..., None, :]).sum(axis=-1),
        (inside * confidence[..., None, :]).sum(axis=-1),
    )


def ece(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    rows, hits, confidence = confidence_bins(targets, probabilities)
    return np.abs(hits - confidence).sum(axis=-1) / rows.sum(axis=-1)


def auc(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """One against the rest, averaged over the classes among the targets; NaN if there is one."""
    from scipy.stats import rankdata  # slow to import, and planning a sweep needs none of it

    actual = one_hot(targets, probabilities)
    if probabilities.shape[-1] == 2:
        actual, probabilities = actual[..., 1:], probabilities[..., 1:]
    positives = actual.sum(axis=-2)
    pairs = positives * (actual.shape[-2] - positives)
    ranks = rankdata(probabilities, axis=-2).astype(np.float64)
    ordered = (ranks * actual).sum(axis=-2) - positives * (positives + 1) / 2
    with np.errstate(invalid="ignore"):
        return (ordered / np.maximum(pairs, 1)).sum(axis=-1) / (pairs > 0).sum(axis=-1)
