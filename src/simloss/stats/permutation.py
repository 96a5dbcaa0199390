"""P-values that count rearrangements, where the textbook approximations reject too readily."""

import functools
import itertools
import math

import numpy as np
from scipy import stats

DRAWS = 19_999
LEAST_DRAWN = 1 / (1 + DRAWS)  # the p-value if no draw is as extreme
COUNTED_UP_TO = 300  # data sets; with more, the large-sample distributions are accurate
SMALLEST_P = 1e-300  # in place of an underflow to zero
_MOST_METHODS, _MOST_STATES = 6, 300_000  # what can be enumerated in a fraction of a second

Ranks = tuple[tuple[int, ...], ...]  # for each data set, twice its ranks, which makes them whole


def signed_rank_p(signed_ranks: np.ndarray) -> float:
    """The two-sided chance of so lopsided a sum, if each rank's sign were tossed."""
    sizes = np.rint(2 * np.abs(signed_ranks[signed_ranks != 0])).astype(int)
    if len(sizes) > COUNTED_UP_TO:
        tail = stats.norm.sf(abs(signed_ranks.sum()) / np.linalg.norm(signed_ranks))
    else:
        smaller_sum = round(sizes.sum() / 2 - abs(signed_ranks.sum()))
        chances = np.r_[1.0, np.zeros(smaller_sum)]  # of each sum of positive ranks up to that
        for size in sizes:
            chances[size:] += chances[:-size].copy()
            chances /= 2
        tail = chances.sum()
    return _bounded(2 * tail)


def friedman_p(ranks: np.ndarray) -> float:
    """The chance of rank sums so far apart, if each row of (data sets, methods) were shuffled."""
    ranks = ranks[np.ptp(ranks, axis=1) > 0]
    datasets, methods = ranks.shape
    if not datasets:
        return 1.0
    if methods == 2:
        return _bounded(stats.binomtest(int((ranks[:, 0] == 1).sum()), datasets).pvalue)
    if datasets > COUNTED_UP_TO:
        return _bounded(stats.friedmanchisquare(*ranks.T).pvalue)
    if (ranks == ranks[0]).all() and len(set(ranks[0])) == methods:
        return _bounded(math.exp((1 - datasets) * math.lgamma(methods + 1)))
    doubled = np.rint(2 * ranks).astype(int)
    # Sorted, so that the order of the file's rows and columns cannot change the draws.
    rows = tuple(sorted(map(tuple, np.sort(doubled).tolist())))
    observed = np.square(doubled.sum(axis=0)).sum()
    if enumerated := _enumerated(rows):
        spreads, chances = enumerated
        return _bounded(chances[spreads >= observed].sum())
    sums = sum(np.take(row, _shuffles(seed, methods)) for seed, row in enumerate(rows))
    return float(1 + (np.square(sums).sum(axis=1) >= observed).sum()) / (1 + DRAWS)


@functools.lru_cache(maxsize=32)
def _enumerated(rows: Ranks) -> tuple[np.ndarray, np.ndarray] | None:
    """Every sum of squared rank sums with its chance, or None if there are too many."""
    methods = len(rows[0])
    if methods > _MOST_METHODS:
        return None
    sums, chances, states = np.zeros((1, methods), int), np.ones(1), 0
    places = (2 * methods * len(rows) + 1) ** np.arange(methods - 1)
    for row in rows:
        orders = np.array(sorted(set(itertools.permutations(row))))
        if (states := states + len(sums) * len(orders)) > _MOST_STATES:
            return None
        # Which method has which sum makes no difference, so sorted sums are merged.
        sums = np.sort((sums[:, None] + orders).reshape(-1, methods))
        _, first, merged = np.unique(sums[:, 1:] @ places, return_index=True, return_inverse=True)
        sums, chances = sums[first], np.bincount(merged, chances.repeat(len(orders))) / len(orders)
    return np.square(sums).sum(axis=1), chances


@functools.lru_cache(maxsize=64)
def _shuffles(seed: int, methods: int) -> np.ndarray:
    places = np.arange(methods, dtype=np.min_scalar_type(methods))
    return np.random.default_rng(seed).permuted(np.tile(places, (DRAWS, 1)), axis=1)


def _bounded(p_value: float) -> float:
    return float(np.clip(p_value, SMALLEST_P, 1))
