"""The GL paper's claims on its gains. paper.yaml words their rules."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from simloss.metrics import Measure
from simloss.report import claims
from simloss.report.claims import UNTESTED, Pair, Tables, effect_of
from simloss.report.names import series
from simloss.report.numbers import spell_gain
from simloss.report.results import Results
from simloss.report.verdicts import AT_BEST, FAILS, FEWEST_DATASETS, HOLDS, INCONCLUSIVE, Verdict
from simloss.stats.estimates import ALPHA, Estimate
from simloss.stats.pairwise import holm

_CLAIMANTS = ("gl_g", "gl_q", "gl_m")  # gl_i is the standard loss by another route


class _Comparison(NamedTuple):
    name: str
    dataset: str
    metric: Measure
    gain: Estimate
    outcome: str  # empty unless it is significant, two-sided and after Holm's correction


def never_worse(tables: Tables, results: Results) -> Verdict:
    pairs = claims.pairs(tables.values(), _CLAIMANTS)
    if not (found := _comparisons(pairs, results)):
        return UNTESTED
    worse = [each for each in found if each.outcome == "worse"]
    safe = sum(each.gain.interval[0] > -each.metric.margin for each in found)
    shown = safe == len(found) and len({each.dataset for each in found}) >= FEWEST_DATASETS
    worst = min(worse or found, key=lambda each: each.gain.mean)
    verdict = Verdict(
        FAILS if worse else HOLDS if shown else INCONCLUSIVE,
        effect=f"worst {effect_of(worst.gain, worst.metric)}",
        detail=f"That is {worst.name}. GL is significantly worse in {len(worse)} of {len(found)} "
        f"comparisons, and shown to be no worse in {safe}.",
    )
    return claims.resting_on(pairs, verdict)


def _gains_up_to(size: float, name: str, tables: Tables, results: Results) -> Verdict:
    pairs = claims.pairs((t for t in tables.values() if t.metrics[0] == name), _CLAIMANTS)
    if not (found := _comparisons(pairs, results)):
        return UNTESTED
    best = max(found, key=lambda each: each.gain.mean)
    overall = claims.mean_over_datasets(claims.gains_by_dataset(pairs, name), best.metric)
    better = [each for each in found if each.outcome == "better"]
    outcome, enough = INCONCLUSIVE, overall.count >= FEWEST_DATASETS
    if enough and best.gain.mean >= size and overall.interval[0] > 0:
        outcome = HOLDS
    elif any(each.gain.mean >= size for each in better):
        outcome = AT_BEST
    elif enough and all(each.gain.interval[1] < size for each in found):
        outcome = FAILS
    most = spell_gain(best.gain.mean, best.metric)
    named = series(f"{each.name} ({spell_gain(each.gain.mean, each.metric)})" for each in better)
    verdict = Verdict(
        outcome,
        effect=f"mean {effect_of(overall, best.metric)}, at most {most}",
        detail=f"The largest is by {best.name}. GL is significantly better in {len(better)} of "
        f"{len(found)} comparisons, on {overall.count} data sets{f': {named}' if named else ''}.",
    )
    return claims.resting_on(pairs, verdict)


gains_in_f1 = partial(_gains_up_to, 0.02, "f1")
gains_in_mse = partial(_gains_up_to, 0.01, "mse")


def _comparisons(pairs: list[Pair], results: Results) -> list[_Comparison]:
    gains = [(pair, gain) for pair in pairs if (gain := pair.gain(pair.table.metrics[0]))]
    p_values = holm([2 * replace(gain, mean=abs(gain.mean)).p_positive for _, gain in gains])
    found = []
    for (pair, gain), p_value in zip(gains, p_values, strict=True):
        cell, metric = pair.cell, results.measure(pair.table.metrics[0])
        outcome = gain.outcome(metric.margin) if p_value < ALPHA else ""
        name = f"{cell.method} with {cell.model} on {cell.row}"
        found.append(_Comparison(name, cell.dataset, metric, gain, outcome))
    return found
