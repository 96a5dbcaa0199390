"""Cutting a run's members into stacks that fit."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable

import numpy as np

from simloss.training.contract import Member


def plan_chunks(
    members: list[Member], largest: int, kind: Callable[[int, int], Hashable]
) -> list[list[Member]]:
    """As few, even stacks of at most `largest` members as whole splits allow.

    A stack has each of its candidates on each of its splits with every repeat, in that order,
    and all its (split, candidate) pairs are of one `kind`.
    """
    repeats = sorted({repeat for _, repeat, _ in members})
    pairs = max(largest // len(repeats), 1)
    candidates_of: dict[tuple[Hashable, int], list[int]] = defaultdict(list)
    for split, candidate in sorted({(split, candidate) for split, _, candidate in members}):
        candidates_of[kind(split, candidate), split].append(candidate)
    splits_of: dict[tuple[Hashable, tuple[int, ...]], list[int]] = defaultdict(list)
    for (alike, split), candidates in candidates_of.items():
        splits_of[alike, tuple(candidates)].append(split)
    return [
        [(s, r, c) for c, s, r in itertools.product(some_candidates, some_splits, repeats)]
        for (_, candidates), splits in splits_of.items()
        for some_splits in _pieces(splits, max(pairs // len(candidates), 1))
        for some_candidates in _pieces(list(candidates), pairs)
    ]


def _pieces(items: list[int], largest: int) -> list[list[int]]:
    return [piece.tolist() for piece in np.array_split(items, -(-len(items) // largest))]
