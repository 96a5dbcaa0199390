"""Scores of predictions (..., rows) against targets that broadcast to them."""

import numpy as np

SKIPPED = -1  # in place of a prediction, for a row that a metric does not score


def accuracy(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return (predictions == targets).mean(axis=-1)


def partial_accuracy(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """The accuracy on the rows that are not SKIPPED; NaN if there are none."""
    with np.errstate(invalid="ignore"):
        return (predictions == targets).sum(axis=-1) / (predictions != SKIPPED).sum(axis=-1)


def f1(targets: np.ndarray, predictions: np.ndarray, positive: int = 1) -> np.ndarray:
    actual, predicted = targets == positive, predictions == positive
    mentions = actual.sum(axis=-1) + predicted.sum(axis=-1)
    return 2 * (actual & predicted).sum(axis=-1) / np.maximum(mentions, 1)


def f_measure(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Each class's F1, weighted by its support."""
    weighted = [
        (targets == label).mean(axis=-1) * f1(targets, predictions, label)
        for label in np.unique(targets)
    ]
    return np.sum(weighted, axis=0)


def macro_f1(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """The mean F1 of the classes among the targets or the predictions."""
    labels = np.union1d(targets, predictions)
    present = [((targets == label) | (predictions == label)).any(axis=-1) for label in labels]
    scores = [f1(targets, predictions, label) for label in labels]
    return np.sum(scores, axis=0) / np.sum(present, axis=0)


def balanced_accuracy(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """The mean recall of the classes among the targets."""
    recalls, present = [], []
    for label in np.unique(targets):
        actual = targets == label
        support = actual.sum(axis=-1)
        recalls.append((actual & (predictions == label)).sum(axis=-1) / np.maximum(support, 1))
        present.append(support > 0)
    return np.sum(recalls, axis=0) / np.sum(present, axis=0)


def mse(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return np.square(predictions - targets, dtype=np.float64).mean(axis=-1)


def mae(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return np.abs(predictions - targets, dtype=np.float64).mean(axis=-1)


def r2(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Constant targets give 1 if they are met and 0 otherwise, as in scikit-learn."""
    error, variance = mse(targets, predictions), targets.var(axis=-1, dtype=np.float64)
    return np.where(variance > 0, 1 - error / np.where(variance > 0, variance, 1), error == 0)
