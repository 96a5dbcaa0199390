"""A grid's ranks and significant wins, and a ranking in words."""

import itertools
from collections import Counter

import pandas as pd

from simloss.metrics import measure
from simloss.old_report import effects
from simloss.old_report.descriptions import Heading
from simloss.old_report.grid import Grid
from simloss.old_report.names import protocol_notes
from simloss.stats.estimates import ALPHA
from simloss.stats.permutation import LEAST_DRAWN, SMALLEST_P
from simloss.stats.ranks import Ranking, rank_methods, ranks_by_row
from simloss.text import counted


def complete_scores(grid: Grid, metric: str) -> pd.DataFrame:
    """Mean scores of the methods that were run, on the rows that have them all."""
    rows = grid.independent_rows
    scores = pd.DataFrame(
        {c.full_label: [grid.mean(row, c, metric) for row in rows] for c in grid.contenders},
        index=[grid.row_title(row) for row in rows],
    )
    return scores.dropna(axis="columns", how="all").dropna()


def rank_scores(scores: pd.DataFrame, metric: str) -> Ranking | None:
    """None for too few data sets or methods, and where neither more nor less is better."""
    if min(scores.shape) < 2 or not measure(metric).ranked:
        return None
    return rank_methods(scores, higher_is_better=measure(metric).higher_is_better)


def rank_grid(grid: Grid, metric: str) -> Ranking | None:
    return rank_scores(complete_scores(grid, metric), metric)


def average_ranks(grid: Grid, metric: str) -> dict[str, float]:
    """Those of `rank_grid`, without its tests."""
    scores, record = complete_scores(grid, metric), measure(metric)
    if min(scores.shape) < 2 or not record.ranked:
        return {}
    return ranks_by_row(scores, higher_is_better=record.higher_is_better).mean().to_dict()


def beats(grid: Grid, row: Heading, winner: Heading, loser: Heading, metric: str) -> bool:
    """A one-sided paired t-test: corrected, unless the protocol's paper does without."""
    corrected = protocol_notes(grid.description.protocol).corrected_test
    gain = effects.gain(grid.get(row, winner), grid.get(row, loser), metric, corrected=corrected)
    return gain is not None and gain.p_positive < ALPHA


def significant_wins(grid: Grid, metric: str) -> tuple[Counter[Heading], Counter[Heading]]:
    """Each method's wins and losses against all the others, over all rows."""
    pairs = [
        pair
        for row in grid.rows
        for pair in itertools.permutations(grid.contenders, 2)
        if beats(grid, row, *pair, metric)
    ]
    return Counter(winner for winner, _ in pairs), Counter(loser for _, loser in pairs)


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
