"""The GL paper's claims."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from simloss.metrics import measure
from simloss.old_report import effects
from simloss.old_report.claims import (
    AT_BEST,
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    Grids,
    Verdict,
    splits_note,
)
from simloss.old_report.evidence import Evidence, Result
from simloss.old_report.names import listed
from simloss.stats.estimates import ALPHA, Estimate, estimate
from simloss.stats.pairwise import holm
from simloss.text import counted

_CLAIMANTS = ("gl_g", "gl_q", "gl_m")  # gl_i is the standard loss by another route


@dataclass(frozen=True)
class Comparison:
    dataset: str
    name: str
    metric: str
    gain: Estimate
    runs: tuple[Result, Result]

    @property
    def margin(self) -> float:
        return measure(self.metric).margin

    def __str__(self) -> str:
        return effects.spell_effect_in(self.gain, self.metric)


def gains_in_f1(grids: Grids, _: Evidence) -> Verdict:
    return _gains_up_to(_comparisons(grids), "f1", 0.02)


def gains_in_mse(grids: Grids, _: Evidence) -> Verdict:
    return _gains_up_to(_comparisons(grids), "mse", 0.01)


def _comparisons(grids: Grids) -> list[Comparison]:
    found = {}  # by cell, since a run can stand in several tables
    for grid in grids.values():
        metric = grid.description.metrics[0]
        for row, column in grid.results:
            pair = (
                grid.admissible(row, column, grid.baseline) if column.loss in _CLAIMANTS else None
            )
            if pair and (gain := effects.gain(*pair, metric)):
                name = f"{column.label} with {pair[0].cell.model} on {grid.row_title(row)}"
                found[pair[0].cell] = Comparison(row.dataset, name, metric, gain, pair)
    return list(found.values())


def _significant(comparisons: list[Comparison], outcome: str) -> list[Comparison]:
    """The comparisons with this outcome that survive Holm's correction, two-sided."""
    p_values = holm([2 * min(c.gain.p_positive, c.gain.p_negative) for c in comparisons])
    return [
        comparison
        for comparison, p_value in zip(comparisons, p_values, strict=True)
        if p_value < ALPHA and comparison.gain.outcome(comparison.margin) == outcome
    ]


def never_worse(grids: Grids, _: Evidence) -> Verdict:
    if not (comparisons := _comparisons(grids)):
        return NOT_RUN
    worse = _significant(comparisons, "worse")
    safe = sum(c.gain.interval[0] > -c.margin for c in comparisons)
    behind = sum(c.gain.mean < -c.margin for c in comparisons)
    datasets = len({comparison.dataset for comparison in comparisons})
    shown = safe == len(comparisons) and datasets >= effects.FEWEST_DATASETS
    worst = min(worse or comparisons, key=lambda comparison: comparison.gain.mean)
    return Verdict(
        FAILS if worse else HOLDS if shown else INCONCLUSIVE,
        f"worst {worst}",
        f"That is {worst.name}. Of {counted(len(comparisons), 'comparison')} on "
        f"{counted(datasets, 'data set')}, the mean is worse by more than the margin in {behind}, "
        f"GL is worse after Holm's correction in {len(worse)}, and shown to be no worse in {safe}."
        + splits_note(each.runs for each in comparisons),
    )


def _gains_up_to(everything: list[Comparison], metric: str, size: float) -> Verdict:
    if not (comparisons := [c for c in everything if c.metric == metric]):
        return NOT_RUN
    by_dataset = defaultdict(list)
    for comparison in comparisons:
        by_dataset[comparison.dataset].append(comparison.gain.mean)
    overall = estimate([np.mean(gains) for gains in by_dataset.values()])
    enough = overall.count >= effects.FEWEST_DATASETS
    best = max(comparisons, key=lambda comparison: comparison.gain.mean)
    better = _significant(comparisons, "better")
    reaching = [comparison for comparison in comparisons if comparison.gain.mean >= size]
    outcome = INCONCLUSIVE
    if reaching and enough and overall.interval[0] > 0:
        outcome = HOLDS
    elif any(comparison.gain.mean >= size for comparison in better):
        outcome = AT_BEST
    elif enough and all(comparison.gain.interval[1] < size for comparison in comparisons):
        outcome = FAILS
    held = listed(f"{c.name} ({effects.spell_gain(c.gain.mean, metric)})" for c in better)
    return Verdict(
        outcome,
        f"mean {effects.spell_effect_in(overall, metric)}, "
        f"at most {effects.spell_gain(best.gain.mean, metric)}",
        f"Of {counted(len(comparisons), 'comparison')} on {counted(overall.count, 'data set')}, "
        f"the claimed size is reached in {len(reaching)}, and GL is better after Holm's correction "
        f"in {len(better)}{f': {held}' if held else ''}. The largest gain is "
        f"{effects.spell_effect(best.gain, metric)}, by {best.name}."
        + splits_note(each.runs for each in comparisons),
        overall,
    )
