"""The rows that train, choose and test."""

from dataclasses import dataclass

import numpy as np

from simloss.data.dataset import Dataset


@dataclass(frozen=True)
class Fold:
    """Candidates are fitted on `train` and compared on `held_out`."""

    train: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True)
class Split:
    """The chosen candidate is fitted on `train` and scored on `test`.

    Nested cross-validation has several folds inside `train`. Every other scheme has one fold, with
    the split's own `train`, which holds out the validation rows or, in a paper's protocol, `test`.
    """

    index: int
    train: np.ndarray
    test: np.ndarray
    folds: tuple[Fold, ...]
    targets: np.ndarray | None = None  # every row's label, where a condition has flipped some

    @property
    def validation(self) -> np.ndarray:
        """The rows that only choose: none under nested folds, or where the test rows do."""
        return np.setdiff1d(self.folds[0].held_out, np.concatenate([self.train, self.test]))

    @property
    def sizes(self) -> tuple[int, int, int]:
        return len(self.train), len(self.folds[0].held_out), len(self.test)

    def seen_targets(self, dataset: Dataset) -> np.ndarray:
        """Every row's target as training and choosing may see it; a test row's is the true one."""
        return dataset.targets if self.targets is None else self.targets
