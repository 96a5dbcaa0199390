"""The PSED paper's claims on collapse and on time."""

import numpy as np

from simloss.report import claims
from simloss.report.claims import UNTESTED, Pair, Tables
from simloss.report.numbers import spell_effect
from simloss.report.results import Results
from simloss.report.verdicts import FAILS, FEWEST_DATASETS, HOLDS, INCONCLUSIVE, Verdict
from simloss.stats.estimates import estimate
from simloss.text import counted

LITTLE_TIME = 2.0  # times CE's


def share_at_chance(results: Results, run: str) -> float:
    """The share of fits whose balanced accuracy is within 0.01 of the majority class's."""
    fits = results.fits(run)
    chance = fits.get("majority_balanced_accuracy", 1 / max(results[run]["classes"], 1))
    return float(np.mean(fits["balanced_accuracy"] <= chance + 0.01))


def prevents_collapse(tables: Tables, results: Results) -> Verdict:
    metric, deep = results.measure("f_measure"), _pairs(tables, "7")
    before, after = (
        claims.gains_by_dataset(x, metric.name) for x in (_pairs(tables, "1", "2"), deep)
    )
    if not (names := [name for name in after if name in before]):
        return UNTESTED
    leads = np.array([(before[name][0].mean, after[name][0].mean) for name in names]).T
    saved, lead = (estimate(x, bounds=metric.gain_bounds) for x in (leads[1] - leads[0], leads[1]))
    outcomes = {claims.judge_gain(gain, metric) for gain in (saved, lead)}
    outcome = FAILS if FAILS in outcomes else HOLDS if outcomes == {HOLDS} else INCONCLUSIVE
    runs = [(pair.cell.run, pair.rival.run) for pair in deep if pair.cell.dataset in names]
    psed, ce = np.mean([[share_at_chance(results, run) for run in pair] for pair in runs], axis=0)
    verdict = Verdict(
        outcome if len(names) >= FEWEST_DATASETS else INCONCLUSIVE,
        effect=f"F-measure saved {spell_effect(saved.mean, saved.interval, metric)}",
        detail=f"On {counted(len(names), 'data set')}. At 8 layers CE-PSED's lead is "
        f"{spell_effect(lead.mean, lead.interval, metric)}, and {psed:.0%} of its splits are no "
        f"better than the majority class, against {ce:.0%} of CE's.",
    )
    return claims.resting_on(deep, verdict)


def costs_little(tables: Tables, results: Results) -> Verdict:
    ratios = [
        results.mean(psed["run"], "seconds") / results.mean(ce["run"], "seconds")
        for psed, ce in (pair.runs for pair in _pairs(tables, "1", "2"))
        if psed["hardware"] == ce["hardware"]
        and psed["device"] == "cpu"  # a run's time on a GPU depends on who shares it
        and min(psed["seconds"], ce["seconds"]) > 0
    ]
    if not ratios:
        return UNTESTED
    logarithm = estimate(np.log(ratios))
    low, high = np.exp(logarithm.interval)
    outcome = HOLDS if high < LITTLE_TIME else FAILS if low > LITTLE_TIME else INCONCLUSIVE
    interval = f"[{low:.2f}, {high:.2f}]" if len(ratios) > 1 else "[no interval]"
    return Verdict(
        outcome if len(ratios) >= FEWEST_DATASETS else INCONCLUSIVE,
        effect=f"{np.exp(logarithm.mean):.2f} {interval} times CE's time",
        detail=f"From {min(ratios):.2f} to {max(ratios):.2f} over the data sets.",
    )


def _pairs(tables: Tables, *keys: str) -> list[Pair]:
    return claims.pairs((tables[key] for key in keys), ["ce_psed"], "ce")
