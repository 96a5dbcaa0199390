"""The GL paper's claims."""

from dataclasses import dataclass

from simloss.metrics import Measure
from simloss.report import claims
from simloss.report.claims import UNTESTED, Pair, Tables, effect_of
from simloss.report.names import listed
from simloss.report.numbers import spell_effect, spell_gain
from simloss.report.results import Results
from simloss.report.verdicts import AT_BEST, FAILS, FEWEST_DATASETS, HOLDS, INCONCLUSIVE, Verdict
from simloss.stats.estimates import ALPHA, Estimate
from simloss.stats.pairwise import holm
from simloss.text import counted

_CLAIMANTS = ("gl_g", "gl_q", "gl_m")  # gl_i is the standard loss by another route


@dataclass(frozen=True)
class _Comparison:
    pair: Pair
    metric: Measure
    gain: Estimate

    def __str__(self) -> str:
        return f"{self.pair.cell.method} with {self.pair.cell.model} on {self.pair.cell.row}"


def never_worse(tables: Tables, results: Results) -> Verdict:
    pairs = claims.pairs(tables.values(), _CLAIMANTS)
    if not (found := _comparisons(pairs, results)):
        return UNTESTED
    worse = _significant(found, "worse")
    safe = sum(each.gain.interval[0] > -each.metric.margin for each in found)
    behind = sum(each.gain.mean < -each.metric.margin for each in found)
    datasets = len({each.pair.cell.dataset for each in found})
    shown = safe == len(found) and datasets >= FEWEST_DATASETS
    worst = min(worse or found, key=lambda each: each.gain.mean)
    verdict = Verdict(
        FAILS if worse else HOLDS if shown else INCONCLUSIVE,
        effect=f"worst {effect_of(worst.gain, worst.metric)}",
        detail=f"That is {worst}. Of {counted(len(found), 'comparison')} on "
        f"{counted(datasets, 'data set')}, the mean is worse by more than the margin in {behind}, "
        f"GL is worse after Holm's correction in {len(worse)}, and shown to be no worse in {safe}.",
    )
    return claims.resting_on(pairs, verdict)


def gains_in_f1(tables: Tables, results: Results) -> Verdict:
    return _gains_up_to(tables, results, results.measure("f1"), 0.02)


def gains_in_mse(tables: Tables, results: Results) -> Verdict:
    return _gains_up_to(tables, results, results.measure("mse"), 0.01)


def _gains_up_to(tables: Tables, results: Results, metric: Measure, size: float) -> Verdict:
    pairs = claims.pairs((t for t in tables.values() if t.metrics[0] == metric.name), _CLAIMANTS)
    if not (found := _comparisons(pairs, results)):
        return UNTESTED
    overall = claims.mean_over_datasets(claims.gains_by_dataset(pairs, metric.name), metric)
    enough, better = overall.count >= FEWEST_DATASETS, _significant(found, "better")
    best = max(found, key=lambda each: each.gain.mean)
    reaching = sum(each.gain.mean >= size for each in found)
    outcome = INCONCLUSIVE
    if reaching and enough and overall.interval[0] > 0:
        outcome = HOLDS
    elif any(each.gain.mean >= size for each in better):
        outcome = AT_BEST
    elif enough and all(each.gain.interval[1] < size for each in found):
        outcome = FAILS
    held = f": {listed(map(str, better))}" if better else ""
    verdict = Verdict(
        outcome,
        metric=metric,
        gain=overall.mean,
        interval=overall.interval,
        effect=f"mean {effect_of(overall, metric)}, at most {spell_gain(best.gain.mean, metric)}",
        detail=f"Of {counted(len(found), 'comparison')} on {counted(overall.count, 'data set')}, "
        f"the claimed size is reached in {reaching}, and GL is better after Holm's correction in "
        f"{len(better)}{held}. The largest gain is "
        f"{spell_effect(best.gain.mean, best.gain.interval, metric)}, by {best}.",
    )
    return claims.resting_on(pairs, verdict)


def _comparisons(pairs: list[Pair], results: Results) -> list[_Comparison]:
    return [
        _Comparison(pair, results.measure(pair.table.metrics[0]), gain)
        for pair in pairs
        if (gain := pair.gain(pair.table.metrics[0]))
    ]


def _significant(found: list[_Comparison], outcome: str) -> list[_Comparison]:
    """The comparisons with this outcome that survive Holm's correction, two-sided."""
    p_values = holm([2 * min(each.gain.p_positive, each.gain.p_negative) for each in found])
    return [
        each
        for each, p_value in zip(found, p_values, strict=True)
        if p_value < ALPHA and each.gain.outcome(each.metric.margin) == outcome
    ]
