"""Cutting rows with scikit-learn: one by one, with their copies, in groups, or in order of time."""

import warnings
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from sklearn.model_selection import (
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    train_test_split,
)

from simloss.data.dataset import Dataset
from simloss.errors import DataError
from simloss.protocols.sampling import strata
from simloss.protocols.split import Fold

# StratifiedGroupKFold places one group at a time in Python, so more are bundled at random.
_MOST_GROUPS = 200
_MOST_FOLDS = 20  # from which a held-out share is put together


class ByRow:
    """Rows are independent; classes keep their shares."""

    def __init__(self, dataset: Dataset, *, shuffle: bool) -> None:
        self.labels = dataset.targets if dataset.task == "classification" else None
        self.shuffle = shuffle

    def hold_out(self, rows: np.ndarray, share: float, seed: int) -> Fold:
        labels = None if self.labels is None else self.labels[rows]
        size = int(np.ceil(round(share * len(rows), 6)))
        kept, held_out = train_test_split(rows, test_size=size, stratify=labels, random_state=seed)
        return Fold(np.sort(kept), np.sort(held_out))

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        if not self.shuffle:
            return _folds_of(rows, KFold(count).split(rows))
        if self.labels is None:
            return _folds_of(rows, KFold(count, shuffle=True, random_state=seed).split(rows))
        stratified = StratifiedKFold(count, shuffle=True, random_state=seed)
        return _folds_of(rows, stratified.split(rows, self.labels[rows]))


class ByOriginal(ByRow):
    """Distinct rows are cut one by one, and each takes its copies along."""

    def __init__(self, dataset: Dataset, originals: np.ndarray, *, shuffle: bool) -> None:
        super().__init__(dataset, shuffle=shuffle)
        self.originals = originals

    def hold_out(self, rows: np.ndarray, share: float, seed: int) -> Fold:
        fold = super().hold_out(np.unique(self.originals[rows]), share, seed)
        return self._with_copies(rows, fold)

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        folds = super().folds(np.unique(self.originals[rows]), count, seed)
        return [self._with_copies(rows, fold) for fold in folds]

    def _with_copies(self, rows: np.ndarray, fold: Fold) -> Fold:
        held_out = np.isin(self.originals[rows], fold.held_out)
        return Fold(rows[~held_out], rows[held_out])


class ByGroup:
    """A group's rows stay together; classes keep their shares as far as that allows."""

    def __init__(self, dataset: Dataset, groups: np.ndarray, *, shuffle: bool) -> None:
        self.labels, self.groups, self.shuffle = strata(dataset), groups, shuffle

    def hold_out(self, rows: np.ndarray, share: float, seed: int) -> Fold:
        """Some of k even folds, such as three of ten, so that the share is one of rows."""
        most = min(len(np.unique(self.groups[rows])), np.bincount(self.labels[rows]).max())
        fraction = Fraction(share).limit_denominator(max(min(int(most), _MOST_FOLDS), 2))
        if not 0 < fraction < 1:
            fraction = Fraction(1, max(min(int(most), _MOST_FOLDS), 2))
            fraction = fraction if share < 0.5 else 1 - fraction
        folds = self.folds(rows, fraction.denominator, seed)
        drawn = np.random.default_rng(seed).permutation(len(folds))[: fraction.numerator]
        held_out = np.sort(np.concatenate([folds[index].held_out for index in drawn]))
        return Fold(np.setdiff1d(rows, held_out), held_out)

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        names, groups = np.unique(self.groups[rows], return_inverse=True)
        if len(names) < count:
            raise DataError(
                f"dataset.group has {len(np.unique(self.groups))} groups, too few to give each "
                "part of this protocol's splits its own. Add groups, or name a finer column."
            )
        if self.shuffle:
            groups = np.random.default_rng(seed).permutation(len(names))[groups]
        bundles = groups % max(_MOST_GROUPS, count)
        return _folds_of(rows, StratifiedGroupKFold(count).split(rows, self.labels[rows], bundles))


class ByTime:
    """The past trains and the future is held out. Rows of one time stay together."""

    def __init__(self, times: np.ndarray) -> None:
        self.times = times

    def hold_out(self, rows: np.ndarray, share: float, seed: int) -> Fold:
        return self.rolling(rows, 1, share)[0]

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        return self.rolling(rows, count, count / (count + 1))

    def rolling(self, rows: np.ndarray, count: int, share: float) -> list[Fold]:
        """The latest `share` of the times in `count` blocks, latest first, each with its past."""
        times, moments = np.unique(self.times[rows], return_inverse=True)
        if len(times) <= count:
            raise DataError(
                f"dataset.time has {len(np.unique(self.times))} distinct times, too few to give "
                "each split a past to train and choose on and a future to test on. Lower "
                "protocol.splits (and an SVM's protocol.inner_folds), or name a finer column."
            )
        size = np.clip(round(share * len(times) / count), 1, (len(times) - 1) // count)
        # TimeSeriesSplit wants two splits at least.
        blocks = (
            [test for _, test in TimeSeriesSplit(count, test_size=int(size)).split(times)]
            if count > 1
            else [np.arange(len(times) - size, len(times))]
        )
        return [
            Fold(rows[moments < block[0]], rows[np.isin(moments, block)])
            for block in reversed(blocks)
        ]


def splitter_for(dataset: Dataset, *, shuffle: bool) -> ByRow | ByGroup | ByTime:
    if dataset.times is not None:
        return ByTime(dataset.times)
    if dataset.groups is not None:
        return ByGroup(dataset, dataset.groups, shuffle=shuffle)
    if dataset.originals is not None:
        return ByOriginal(dataset, dataset.originals, shuffle=shuffle)
    return ByRow(dataset, shuffle=shuffle)


def _folds_of(rows: np.ndarray, parts: Iterable[tuple[np.ndarray, np.ndarray]]) -> list[Fold]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # it is in some folds
        return [Fold(rows[train], rows[held_out]) for train, held_out in parts]
