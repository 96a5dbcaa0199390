"""Keeping some of a part's rows."""

from dataclasses import replace

import numpy as np

from simloss.data.dataset import Dataset
from simloss.protocols.split import Fold, Split


def strata(dataset: Dataset) -> np.ndarray:
    """Each row's class; in regression all rows are of one."""
    classifies = dataset.task == "classification"
    return dataset.targets if classifies else np.zeros(len(dataset.targets), np.int64)


def first_of_each_class(rows: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The first `counts[k]` of the rows whose label is k, sorted; `labels` covers all rows."""
    kept = [rows[labels[rows] == label][:count] for label, count in enumerate(counts)]
    return np.sort(np.concatenate(kept))


def proportional_counts(counts: np.ndarray, total: int, least: int) -> np.ndarray:
    """`total` rows shared out as `counts` are, though no class falls below `least` for it."""
    kept = np.maximum(counts * total // counts.sum(), np.minimum(counts, least))
    while kept.sum() < total:
        kept[np.argmax(counts * total / counts.sum() - kept)] += 1
    while kept.sum() > total and kept.max() > least:
        kept[kept.argmax()] -= 1
    return kept


def narrowed(split: Split, train: np.ndarray, validation: np.ndarray) -> Split:
    """The split with only these of its training and validation rows, and all of its test rows."""
    allowed = np.concatenate([train, validation, split.test])
    folds = tuple(
        Fold(*(part[np.isin(part, allowed)] for part in (fold.train, fold.held_out)))
        for fold in split.folds
    )
    return replace(split, train=train, folds=folds)


def shrunk(split: Split, labels: np.ndarray, rows: int, generator: np.random.Generator) -> Split:
    """The split with at most `rows` training rows, and its validation part cut in proportion."""
    if len(split.train) <= rows:
        return split

    def sample(part: np.ndarray, least: int) -> np.ndarray:
        if not len(part):
            return part
        size = max(round(len(part) * rows / len(split.train)), 1)
        counts = proportional_counts(np.bincount(labels[part]), size, least)
        return first_of_each_class(generator.permutation(part), labels, counts)

    return narrowed(split, sample(split.train, least=2), sample(split.validation, least=1))
