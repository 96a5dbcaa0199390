"""The rows that train, choose and test."""

from dataclasses import dataclass

import numpy as np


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
