"""Ranks of a table of scores, and their tests in words."""

import pandas as pd

from simloss.metrics import Measure
from simloss.stats.permutation import LEAST_DRAWN, SMALLEST_P
from simloss.stats.ranks import Ranking, rank_methods
from simloss.text import counted


def rank_scores(scores: pd.DataFrame, metric: Measure) -> Ranking | None:
    """None for too few data sets or methods, and where neither more nor less is better."""
    if min(scores.shape) < 2 or not metric.ranked:
        return None
    return rank_methods(scores, higher_is_better=metric.higher_is_better)


def spell_p(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value >= 0.001 else f"{p_value:.1e}"


def state_p(p_value: float) -> str:
    """The smallest p that drawing or a float can give is only a bound."""
    bounds = {LEAST_DRAWN: "p < 1e-04", SMALLEST_P: f"p < {SMALLEST_P:g}"}
    return bounds.get(p_value, f"p = {spell_p(p_value)}")


def spell_ranking(ranking: Ranking) -> str:
    return (
        f"Friedman χ² = {ranking.friedman_chi2:.2f}, Iman-Davenport F = "
        f"{ranking.iman_davenport_f:.2f}, {state_p(ranking.p_value)} over "
        f"{counted(ranking.datasets, 'data set')}; "
        f"Nemenyi CD = {ranking.cd:.2f} at {ranking.alpha:g}."
    )
