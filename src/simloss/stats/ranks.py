"""Average ranks, the Friedman test and the Nemenyi test, after Demšar (2006)."""

import functools
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from simloss.errors import DataError
from simloss.stats.estimates import ALPHA, DECIMALS
from simloss.stats.permutation import LEAST_DRAWN, SMALLEST_P, friedman_p
from simloss.text import listing

_FEW_DATASETS = 12


@dataclass(frozen=True)
class Ranking:
    ranks: dict[str, float]  # best first; 1 is the best rank
    datasets: int
    friedman_chi2: float  # without a correction for ties
    iman_davenport_f: float  # infinite when every data set gives the same strict order
    p_value: float  # by permutation, so it may exceed that of F
    alpha: float
    cd: float
    groups: list[list[str]]  # the largest sets of methods that the tests do not tell apart

    def groups_of(self, method: str) -> str:
        """Their numbers, as in "1 2"."""
        return " ".join(str(n) for n, group in enumerate(self.groups, 1) if method in group)


def check_complete(scores: pd.DataFrame) -> None:
    """Refuse a data sets x methods table that is too small or has gaps."""
    if min(scores.shape) < 2:
        raise DataError(
            "Ranking needs at least two data sets (rows) and two methods (columns), "
            f"and this table has {scores.shape[0]} and {scores.shape[1]}."
        )
    places = np.argwhere(~np.isfinite(scores.to_numpy(dtype=float)))
    if gaps := listing(
        f"{scores.columns[column]} on {scores.index[row]}" for row, column in places
    ):
        raise DataError(f"Scores are missing: {gaps}. Fill them in, or add --drop-incomplete.")


def rank_methods(
    scores: pd.DataFrame, *, higher_is_better: bool = True, alpha: float = ALPHA
) -> Ranking:
    """Rank the columns of a complete data sets x methods table, and test the ranks."""
    check_complete(scores)
    datasets, methods = scores.shape
    row_ranks = ranks_by_row(scores, higher_is_better=higher_is_better)
    mean_ranks = row_ranks.mean()
    ranks = {str(name): float(rank) for name, rank in mean_ranks.sort_values(kind="stable").items()}

    spread = float(np.square(mean_ranks - (methods + 1) / 2).sum())
    chi2 = 12 * datasets / (methods * (methods + 1)) * spread
    disagreement = datasets * (methods - 1) - chi2
    f = (datasets - 1) * chi2 / disagreement if disagreement > 1e-9 else math.inf
    p_value = friedman_p(row_ranks.to_numpy())
    if p_value == LEAST_DRAWN:  # so far out χ² errs on the safe side, and can tell more
        p_value = float(np.clip(stats.chi2.sf(chi2, methods - 1), SMALLEST_P, p_value))
    if datasets > _FEW_DATASETS and methods > 2:  # the p that papers quote, unless it is too small
        p_value = max(p_value, float(stats.f.sf(f, methods - 1, (methods - 1) * (datasets - 1))))

    cd = _nemenyi_q(methods, alpha) * math.sqrt(methods * (methods + 1) / (6 * datasets))
    groups = _groups(ranks, cd) if p_value < alpha else [list(ranks)]
    return Ranking(ranks, datasets, chi2, f, p_value, alpha, cd, groups)


def ranks_by_row(scores: pd.DataFrame, *, higher_is_better: bool) -> pd.DataFrame:
    return without_noise(scores).rank(axis=1, ascending=not higher_is_better)


def without_noise(scores: pd.DataFrame) -> pd.DataFrame:
    """Round each row to DECIMALS digits of its largest score, so that true ties are ties."""
    values = scores.to_numpy(dtype=float)
    largest = np.abs(values).max(axis=1, keepdims=True)
    unit = 10 ** np.ceil(np.log10(np.where(largest > 0, largest, 1)))
    return pd.DataFrame((values / unit).round(DECIMALS) * unit, scores.index, scores.columns)


@functools.cache
def _nemenyi_q(methods: int, alpha: float) -> float:
    return float(stats.studentized_range.ppf(1 - alpha, methods, np.inf)) / math.sqrt(2)


def _groups(ranks: dict[str, float], cd: float) -> list[list[str]]:
    """Each is a stretch of the rank axis shorter than `cd`, so no bar joins two that differ."""
    groups: list[list[str]] = []
    for start in ranks.values():
        group = [name for name, rank in ranks.items() if 0 <= rank - start < cd]
        if not groups or group[-1] != groups[-1][-1]:
            groups.append(group)
    return groups
