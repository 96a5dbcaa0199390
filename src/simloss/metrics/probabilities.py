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
    actual = one_hot(targets, probabilities)
    if probabilities.shape[-1] == 2:
        actual, probabilities = actual[..., 1:], probabilities[..., 1:]
    positives = actual.sum(axis=-2)
    pairs = positives * (actual.shape[-2] - positives)
    columns, members = (a.swapaxes(-1, -2) for a in np.broadcast_arrays(probabilities, actual))
    rank_sums = np.empty(columns.shape[:-1])
    for place in np.ndindex(rank_sums.shape):
        rank_sums[place] = _rank_sum(columns[place], members[place])
    ordered = rank_sums - positives * (positives + 1) / 2
    with np.errstate(invalid="ignore"):
        return (ordered / np.maximum(pairs, 1)).sum(axis=-1) / (pairs > 0).sum(axis=-1)


def _rank_sum(values: np.ndarray, members: np.ndarray) -> float:
    """Of the members, with ties at their mean rank. Sorting is far quicker than ranking all."""
    everyone, own = np.sort(values), np.sort(values[members])
    if np.isnan(everyone[-1]):
        return np.nan
    return float((everyone.searchsorted(own) + everyone.searchsorted(own, "right") + 1).sum() / 2)
