"""Random streams, each a function of its purpose, the seed, the split, the repeat and the epoch."""

import enum

import numpy as np


class Stream(enum.IntEnum):
    SPLIT = 0
    INNER_SPLIT = 1
    SUBSAMPLE = 2
    WEIGHTS = 3
    ORDER = 4
    DROPOUT = 5
    AUGMENT = 6
    LOSS = 7
    TRAINING_CAP = 8
    LONG_TAIL = 9
    FEW_ROWS = 10
    NOISE = 11
    MIXUP = 12

    def generator(
        self, seed: int, split: int = 0, repeat: int = 0, epoch: int = 0
    ) -> np.random.Generator:
        return np.random.default_rng([int(self), seed, split, repeat, epoch])

    def seed(self, seed: int, split: int = 0, repeat: int = 0, epoch: int = 0) -> int:
        """For libraries that want a number."""
        return int(self.generator(seed, split, repeat, epoch).integers(2**32))
