"""Scores of predictions. Leading dimensions score many candidates at once."""

from collections.abc import Callable

import numpy as np

from simloss.config.spec import Task

LOWER_IS_BETTER = frozenset({"mse", "d_ed", "d_ie", "seconds"})


def accuracy(targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return (predictions == targets).mean(axis=-1)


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


METRICS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "f_measure": f_measure,
    "f1": f1,
    "mse": mse,
}


def metrics_for(task: Task, classes: int) -> list[str]:
    if task == "regression":
        return ["mse"]
    return ["accuracy", "balanced_accuracy", "f_measure", *(["f1"] if classes == 2 else [])]


def choosing_metric(asked: str, task: Task, classes: int) -> str:
    """F1 has no positive class among three or more, where the F-measure takes its place."""
    return "f_measure" if asked == "f1" and task == "classification" and classes > 2 else asked


def merit(metric: str, scores: np.ndarray) -> np.ndarray:
    """Scores turned so that more is better, with the ones that are not finite last."""
    return np.where(np.isfinite(scores), -scores if metric in LOWER_IS_BETTER else scores, -np.inf)
