"""The GL paper's claims."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from simloss.report import effects, theory
from simloss.report.claims.verdict import FAILS, HOLDS, INCONCLUSIVE, NOT_RUN, Claim, Verdict
from simloss.report.grid import Grid
from simloss.stats.estimates import ALPHA, Estimate, estimate
from simloss.stats.pairwise import holm
from simloss.text import counted

_CLAIMANTS = ("gl_g", "gl_q", "gl_m")  # gl_i is the standard loss by another route
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Comparison:
    dataset: str
    name: str
    metric: str
    gain: Estimate

    def __str__(self) -> str:
        return effects.spell_effect_in(self.gain, self.metric)


def gl_claims(grids: Mapping[str, Grid], study: dict[str, np.ndarray]) -> dict[str, Claim]:
    paper, fair = (_comparisons(grids.values(), name) for name in ("gl_paper", "fair"))
    convex = _convex(study)
    gain_rule = (
        "The mean gain of G, Q and M over the standard loss, averaged over data sets. It holds if "
        "the largest gain reaches {0} and either that average or one such gain (after Holm's "
        "correction) is significant. It does not hold if every gain's interval ends below {0}."
    )
    return {
        "convex": Claim(
            "GL is convex",
            "One point above a chord refutes it, under any protocol.",
            convex,
            convex,
        ),
        "never_worse": Claim(
            "GL is never worse than the standard loss",
            "The worst comparison of G, Q or M with the standard loss. It holds if every interval "
            "starts above -0.01 (-1% for MSE), and does not hold if one is significantly worse "
            "after Holm's correction, and not equivalent.",
            _never_worse(paper),
            _never_worse(fair),
        ),
        "f1": Claim(
            "GL gains up to 2% F1",
            gain_rule.format("0.02"),
            _gains_up_to(paper, "f1", 0.02),
            _gains_up_to(fair, "f1", 0.02),
        ),
        "mse": Claim(
            "GL gains up to 1% MSE",
            gain_rule.format("1%"),
            _gains_up_to(paper, "mse", 0.01),
            _gains_up_to(fair, "mse", 0.01),
        ),
    }


def _comparisons(grids: Iterable[Grid], protocol: str) -> list[Comparison]:
    found = {}  # by cell, since a run can stand in several tables
    for grid in grids:
        if grid.description.protocol != protocol:
            continue
        metric = grid.description.metrics[0]
        for row, column in grid.results:
            pair = grid.admissible(row, column) if column.loss in _CLAIMANTS else None
            if pair and (gain := effects.gain(*pair, metric)):
                name = f"{column.label} with {pair[0].cell.model} on {grid.row_title(row)}"
                found[pair[0].cell] = Comparison(row.dataset, name, metric, gain)
    return list(found.values())


def _significant(comparisons: list[Comparison], outcome: str) -> list[Comparison]:
    """The comparisons with this outcome that survive Holm's correction, two-sided."""
    p_values = holm([2 * min(c.gain.p_positive, c.gain.p_negative) for c in comparisons])
    return [
        comparison
        for comparison, p_value in zip(comparisons, p_values, strict=True)
        if p_value < ALPHA and comparison.gain.outcome(effects.MARGIN) == outcome
    ]


def _convex(study: dict[str, np.ndarray]) -> Verdict:
    if "convexity_primal" not in study:
        return Verdict(INCONCLUSIVE, basis=f"Not run: {theory.COMMAND}.")
    excess = theory.above_chord(study)
    if excess > _ROUNDING:
        basis = "An exact counter-example with two samples, so there is no interval."
        return Verdict(FAILS, f"the primal rises {excess:.2f} above a chord", basis)
    return Verdict(INCONCLUSIVE, "no point above a chord", "An example cannot prove convexity.")


def _never_worse(comparisons: list[Comparison]) -> Verdict:
    if not comparisons:
        return NOT_RUN
    worse = _significant(comparisons, "worse")
    safe = sum(c.gain.interval[0] > -effects.MARGIN for c in comparisons)
    behind = sum(c.gain.mean < -effects.MARGIN for c in comparisons)
    datasets = len({comparison.dataset for comparison in comparisons})
    shown = safe == len(comparisons) and datasets >= effects.FEWEST_DATASETS
    worst = min(worse or comparisons, key=lambda comparison: comparison.gain.mean)
    return Verdict(
        FAILS if worse else HOLDS if shown else INCONCLUSIVE,
        f"worst {worst}",
        f"That is {worst.name}. Of {counted(len(comparisons), 'comparison')} on "
        f"{counted(datasets, 'data set')}, the mean is worse by more than the margin in {behind}, "
        f"GL is worse after Holm's correction in {len(worse)}, and shown to be no worse in {safe}.",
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
    outcome = INCONCLUSIVE
    if any(
        c.gain.mean >= size for c in (comparisons if enough and overall.interval[0] > 0 else better)
    ):
        outcome = HOLDS
    elif enough and all(comparison.gain.interval[1] < size for comparison in comparisons):
        outcome = FAILS
    return Verdict(
        outcome,
        f"mean {effects.spell_effect_in(overall, metric)}, "
        f"at most {effects.spell_gain(best.gain.mean, metric)}",
        f"The largest is {effects.spell_effect(best.gain, metric)}, by {best.name}. Of "
        f"{counted(len(comparisons), 'comparison')} on {counted(overall.count, 'data set')}, "
        f"GL is better after Holm's correction in {len(better)}.",
    )
