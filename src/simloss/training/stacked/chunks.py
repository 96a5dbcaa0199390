"""Cutting a run's members into stacks that fit."""

import itertools
from dataclasses import dataclass

import numpy as np

from simloss.protocols.split import Split


@dataclass(frozen=True)
class Chunk:
    """These candidates on these splits, with every repeat."""

    splits: tuple[int, ...]
    candidates: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.splits) * len(self.candidates)

    def halves(self) -> list["Chunk"]:
        if len(self.splits) > 1:
            return [Chunk(splits, self.candidates) for splits in _pieces(self.splits, 2)]
        return [Chunk(self.splits, candidates) for candidates in _pieces(self.candidates, 2)]


def plan_chunks(splits: list[Split], candidates: int, largest: int) -> list[Chunk]:
    """As few, even chunks of at most `largest` (split, candidate) pairs as whole splits allow.

    Splits of different sizes go to different chunks, so that no batch needs a mask.
    """
    by_size: dict[tuple[int, int], list[int]] = {}
    for split in splits:
        by_size.setdefault((len(split.train), len(split.folds[0].held_out)), []).append(split.index)
    candidate_pieces = _pieces(tuple(range(candidates)), -(-candidates // largest))
    together = max(largest // candidates, 1)
    return [
        Chunk(*pair)
        for alike in by_size.values()
        for pair in itertools.product(
            _pieces(tuple(alike), -(-len(alike) // together)), candidate_pieces
        )
    ]


def _pieces(items: tuple[int, ...], count: int) -> list[tuple[int, ...]]:
    return [tuple(piece.tolist()) for piece in np.array_split(items, count)]
