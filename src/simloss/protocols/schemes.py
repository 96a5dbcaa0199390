"""Cutting a data set into the splits that a protocol asks for."""

from functools import cached_property

import numpy as np

from simloss.config.spec import ProtocolSpec
from simloss.data.dataset import Dataset
from simloss.errors import DataError, IncompatibleError
from simloss.protocols.sampling import first_of_each_class, shrunk, strata
from simloss.protocols.split import Fold, Split
from simloss.protocols.splitters import ByRow, ByTime, splitter_for
from simloss.protocols.streams import Stream
from simloss.text import listing


def make_splits(protocol: ProtocolSpec, dataset: Dataset, seed: int) -> list[Split]:
    """The splits depend on the protocol, the seed and the targets, groups, times or parts."""
    if protocol.scheme == "official" and not dataset.parts:
        raise IncompatibleError(
            "This data set has no test part of its own. Use protocol=fair, or give it one: a "
            "table by dataset.split, and images by the folders train/ and test/."
        )
    cutter = _Cutter(protocol, dataset, seed)
    try:
        return [cutter.split(index) for index in range(protocol.splits)]
    except DataError:
        raise
    except ValueError as error:
        raise DataError(f"{_too_few(dataset)} ({str(error).rstrip('.')}).") from error


def split_warnings(protocol: ProtocolSpec, dataset: Dataset, splits: list[Split]) -> list[str]:
    """Where the splits are not what a reader of the scores would assume."""
    found = []
    is_table = getattr(dataset.inputs, "ndim", 0) == 2
    if protocol.scheme == "predefined" and is_table and not dataset.parts:
        found.append(
            "protocol.scheme=predefined, but this table has no predefined parts, so the splits "
            "were drawn. To give your table parts, name their column with dataset.split."
        )
    labels = strata(dataset)
    unseen = [np.setdiff1d(labels[split.test], labels[split.train]) for split in splits]
    if affected := sum(len(classes) > 0 for classes in unseen):
        names = [f"'{dataset.classes[label]}'" for label in np.unique(np.concatenate(unseen))]
        found.append(
            f"In {affected} of {len(splits)} splits a tested class has no training row: "
            f"{listing(names)}."
        )
    return found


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
        self.protocol, self.dataset, self.seed = protocol, dataset, seed
        self.labels = strata(dataset)
        self.splitter = splitter_for(dataset, shuffle=protocol.shuffle)
        self.rows = self._capped(np.arange(len(dataset.targets)))
        obeys_parts = dataset.fixed_parts or protocol.scheme in ("predefined", "official")
        self.parts = (dataset.parts or {}) if obeys_parts else {}

    def split(self, index: int) -> Split:
        split = self._with_folds(index, self._outer(index))
        if self.parts or not isinstance(self.splitter, ByRow):
            self._check(split)
        if self.protocol.max_train_rows is None:
            return split
        generator = Stream.TRAINING_CAP.generator(self.seed, index)
        return shrunk(split, self.labels, self.protocol.max_train_rows, generator)

    def _outer(self, index: int) -> Fold:
        if self.parts:
            return Fold(self._capped(self.parts["train"]), self._capped(self.parts["test"]))
        if self.protocol.scheme == "folds" or isinstance(self.splitter, ByTime):
            return self._outer_folds[index]
        seed = Stream.SPLIT.seed(self.seed, index)
        return self.splitter.hold_out(self.rows, self.protocol.test_fraction, seed)

    @cached_property
    def _outer_folds(self) -> list[Fold]:
        splits, share = self.protocol.splits, self.protocol.test_fraction
        if isinstance(self.splitter, ByTime):
            return self.splitter.rolling(self.rows, splits, share)
        # Fewer splits than folds, as on a reduced budget, are the first of the same folds.
        count = max(round(1 / share), splits)
        return self.splitter.folds(self.rows, count, Stream.SPLIT.seed(self.seed))

    def _with_folds(self, index: int, outer: Fold) -> Split:
        protocol, train, test = self.protocol, outer.train, outer.held_out
        if protocol.select_on == "test":
            return Split(index, train, test, (outer,))
        if not protocol.holds_out:
            train = np.union1d(train, self._capped(self.parts.get("validation", train[:0])))
            return Split(index, train, test, (Fold(train, train[:0]),))
        if "validation" in self.parts and (self.dataset.fixed_parts or not protocol.inner_folds):
            return Split(index, train, test, (Fold(train, self._capped(self.parts["validation"])),))
        seed = Stream.INNER_SPLIT.seed(self.seed, index)
        if protocol.inner_folds:
            folds = self.splitter.folds(train, protocol.inner_folds, seed)
            return Split(index, train, test, tuple(folds))
        share = protocol.validation_fraction
        if protocol.scheme != "official":
            share /= 1 - protocol.test_fraction
        fold = self.splitter.hold_out(train, share, seed)
        return Split(index, fold.train, test, (fold,))

    def _check(self, split: Split) -> None:
        """Groups, times and given parts can leave a part that nothing can be learned from."""
        key = "split" if self.parts else "time" if isinstance(self.splitter, ByTime) else "group"
        parts = [split.test, *(fold.train for fold in split.folds)]
        parts += [fold.held_out for fold in split.folds if self.protocol.holds_out]
        if not all(map(len, parts)):
            raise DataError(
                f"dataset.{key} leaves a part of split {split.index} without rows. "
                "Add data, or name a finer column."
            )
        for fold in split.folds if self.dataset.task == "classification" else ():
            if len(seen := np.unique(self.labels[fold.train])) == 1:
                raise DataError(
                    f"dataset.{key} leaves only the class '{self.dataset.classes[seen[0]]}' to "
                    f"train on in split {split.index}. Check that the column does not follow the "
                    "target, or add rows of the other classes."
                )

    def _capped(self, rows: np.ndarray) -> np.ndarray:
        """About `max_rows` of the rows, with every class's share kept and none made too small."""
        limit = self.protocol.max_rows
        if limit is None or len(rows) <= limit:
            return rows
        shuffled = Stream.SUBSAMPLE.generator(self.seed).permutation(rows)
        counts = np.bincount(self.labels[rows]) * limit // len(rows)
        least = 5 if self.dataset.task == "classification" else 0
        return first_of_each_class(shuffled, self.labels, np.maximum(counts, least))
