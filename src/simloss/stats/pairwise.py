"""Wilcoxon's signed-rank test for every pair of methods, with Holm's correction."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from simloss.stats.estimates import ALPHA, DECIMALS
from simloss.stats.ranks import check_complete, without_noise

_EXACT_UP_TO = 13  # data sets; up to here every assignment of signs is counted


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
    merits = without_noise(scores) * (1 if higher_is_better else -1)
    names = list(itertools.combinations(scores.columns, 2))
    gains = [(merits[first] - merits[second]).to_numpy() for first, second in names]
    raw = [_wilcoxon(gain) for gain in gains]
    return [
        Pair(
            str(first),
            str(second),
            wins=int((gain > 0).sum()),
            ties=int((gain == 0).sum()),
            losses=int((gain < 0).sum()),
            p_value=p_value,
            p_holm=float(p_holm),
        )
        for (first, second), gain, p_value, p_holm in zip(names, gains, raw, holm(raw), strict=True)
    ]


def _wilcoxon(gains: np.ndarray) -> float:
    if not gains.any():
        return 1.0
    gains = np.array([float(f"{gain:.{DECIMALS - 1}e}") for gain in gains])  # equal sizes tie
    if len(gains) > _EXACT_UP_TO:
        return float(stats.wilcoxon(gains, zero_method="zsplit").pvalue)
    # With ties, some SciPy versions approximate here, and the approximation rejects too readily.
    signed = np.sign(gains) * stats.rankdata(np.abs(gains))
    signs = np.array(list(itertools.product((-1, 1), repeat=len(gains))))
    return float(np.mean(np.abs(signs @ signed) >= abs(signed.sum())))
