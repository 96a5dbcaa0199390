"""Wilcoxon's signed-rank test for every pair of methods, with Holm's correction."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from simloss.stats.estimates import ALPHA
from simloss.stats.permutation import signed_rank_p
from simloss.stats.ranks import check_complete, without_noise

# Gains this close, as a share of the scores, are of one size: scores may have been 32-bit floats.
_SAME_SIZE = 2e-7


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    wins: int  # of the first
    ties: int
    losses: int
    p_value: float
    p_holm: float


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjusted p-values, in the order given."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)


def fewest_datasets(methods: int, alpha: float = ALPHA) -> int:
    """With fewer data sets than this, even a clean sweep fails Wilcoxon's test with Holm."""
    return math.floor(math.log2(2 * math.comb(methods, 2) / alpha)) + 1


def wilcoxon_holm(scores: pd.DataFrame, *, higher_is_better: bool = True) -> list[Pair]:
    """Two-sided tests of every pair of columns in a complete data sets x methods table."""
    check_complete(scores)
    turned = without_noise(scores).to_numpy() * (1 if higher_is_better else -1)
    merits = dict(zip(scores.columns, turned.T, strict=True))
    names = list(itertools.combinations(scores.columns, 2))
    gains = [merits[first] - merits[second] for first, second in names]
    scales = [np.maximum(abs(merits[first]), abs(merits[second])) for first, second in names]
    raw = [signed_rank_p(_signed_ranks(*each)) for each in zip(gains, scales, strict=True)]
    tallies = [[int((np.sign(gain) == sign).sum()) for sign in (1, 0, -1)] for gain in gains]
    return [
        Pair(str(first), str(second), wins, ties, losses, p_value, p_holm)
        for (first, second), (wins, ties, losses), p_value, p_holm in zip(
            names, tallies, raw, holm(raw).tolist(), strict=True
        )
    ]


def _signed_ranks(gains: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Zeros take the lowest ranks and have no sign (Pratt), and rounding error breaks no tie."""
    order = np.argsort(np.abs(gains), kind="stable")
    sizes, noise = np.abs(gains[order]), _SAME_SIZE * scales[order]
    larger = (np.diff(sizes) > np.maximum(noise[1:], noise[:-1])) | (np.diff(sizes > 0))
    return np.sign(gains[order]) * stats.rankdata(np.r_[0, larger.cumsum()])
