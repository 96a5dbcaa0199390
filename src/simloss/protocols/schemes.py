"""Cutting a data set into the splits that a protocol asks for."""

import warnings

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from simloss.config.spec import ProtocolSpec
from simloss.data.dataset import Dataset
from simloss.errors import DataError
from simloss.protocols.split import Fold, Split
from simloss.protocols.streams import Stream


def make_splits(protocol: ProtocolSpec, dataset: Dataset, seed: int) -> list[Split]:
    """The splits depend on the protocol, the targets and the seed, and on nothing else."""
    cutter = _Cutter(protocol, dataset, seed)
    try:
        return [cutter.split(index) for index in range(protocol.splits)]
    except ValueError as error:
        raise DataError(f"{_too_few(dataset)} ({str(error).rstrip('.')}).") from error


def _too_few(dataset: Dataset) -> str:
    if dataset.task == "regression":
        return f"{len(dataset.targets)} rows are too few for this protocol's splits: add rows"
    counts = np.bincount(dataset.targets)
    smallest = dataset.classes[counts.argmin()]
    return (
        f"The data is too small for this protocol's splits: class '{smallest}' has "
        f"{counts.min()} of the {counts.sum()} rows. Add rows, or merge or drop small classes"
    )


class _Cutter:
    def __init__(self, protocol: ProtocolSpec, dataset: Dataset, seed: int) -> None:
        self.protocol, self.seed = protocol, seed
        self.labels = dataset.targets if dataset.task == "classification" else None
        self.rows = self._capped(np.arange(len(dataset.targets)))
        self.official = dataset.parts if protocol.scheme == "predefined" else None

    def split(self, index: int) -> Split:
        train, test = self._train_and_test(index)
        protocol = self.protocol
        if protocol.select_on == "test":
            return Split(index, train, test, (Fold(train, test),))
        seed = Stream.INNER_SPLIT.seed(self.seed, index)
        if protocol.inner_folds:
            return Split(index, train, test, tuple(self._folds(train, protocol.inner_folds, seed)))
        if self.official and "validation" in self.official:
            validation = self._capped(self.official["validation"])
        else:
            share = protocol.validation_fraction / (1 - protocol.test_fraction)
            train, validation = self._hold_out(train, share, seed)
        return Split(index, train, test, (Fold(train, validation),))

    def _train_and_test(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        if self.official:
            return self._capped(self.official["train"]), self._capped(self.official["test"])
        if self.protocol.scheme == "folds":
            # Fewer splits than folds, as on a reduced budget, are the first of the same folds.
            count = max(round(1 / self.protocol.test_fraction), self.protocol.splits)
            fold = self._folds(self.rows, count, Stream.SPLIT.seed(self.seed))[index]
            return fold.train, fold.held_out
        seed = Stream.SPLIT.seed(self.seed, index)
        return self._hold_out(self.rows, self.protocol.test_fraction, seed)

    def _hold_out(self, rows: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        strata = None if self.labels is None else self.labels[rows]
        size = int(np.ceil(round(share * len(rows), 6)))
        kept, held_out = train_test_split(rows, test_size=size, stratify=strata, random_state=seed)
        return np.sort(kept), np.sort(held_out)

    def _folds(self, rows: np.ndarray, count: int, seed: int) -> list[Fold]:
        if not self.protocol.shuffle:
            parts = KFold(count).split(rows)
        elif self.labels is None:
            parts = KFold(count, shuffle=True, random_state=seed).split(rows)
        else:
            stratified = StratifiedKFold(count, shuffle=True, random_state=seed)
            parts = stratified.split(rows, self.labels[rows])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")  # it is in some folds
            return [Fold(rows[train], rows[held_out]) for train, held_out in parts]

    def _capped(self, rows: np.ndarray) -> np.ndarray:
        """About `max_rows` of the rows, with every class's share kept and none made too small."""
        limit = self.protocol.max_rows
        if limit is None or len(rows) <= limit:
            return rows
        shuffled = Stream.SUBSAMPLE.generator(self.seed).permutation(rows)
        if self.labels is None:
            return np.sort(shuffled[:limit])
        classes = [shuffled[self.labels[shuffled] == label] for label in np.unique(self.labels)]
        kept = [members[: max(5, len(members) * limit // len(rows))] for members in classes]
        return np.sort(np.concatenate(kept))
