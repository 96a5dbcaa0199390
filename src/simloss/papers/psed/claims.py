"""The PSED paper's three claims."""

import numpy as np

from simloss.old_report import claims, effects
from simloss.old_report.claims import FAILS, HOLDS, INCONCLUSIVE, NOT_RUN, Grids, Pairs, Verdict
from simloss.old_report.evidence import Evidence
from simloss.stats.estimates import estimate
from simloss.text import counted

LITTLE_TIME = 2.0  # times CE's


def _pairs(grids: Grids, *tables: str) -> Pairs:
    return claims.pairs((grids[key] for key in tables), "ce_psed", "ce")


def prevents_collapse(grids: Grids, _: Evidence) -> Verdict:
    shallow, deep = _pairs(grids, "1", "2"), _pairs(grids, "7")
    before, after = (claims.gains_by_dataset(each, "f_measure") for each in (shallow, deep))
    if not (names := [name for name in after if name in before]):
        return NOT_RUN
    saved = estimate([after[name][0].mean - before[name][0].mean for name in names])
    lead = estimate([after[name][0].mean for name in names])
    outcomes = {claims.judge_gain(gain, "f_measure") for gain in (saved, lead)}
    outcome = FAILS if FAILS in outcomes else HOLDS if outcomes == {HOLDS} else INCONCLUSIVE
    runs = [pair for (name, _), pair in deep.items() if name in names]
    psed, ce = np.mean([[*map(effects.share_at_chance, pair)] for pair in runs], axis=0)
    basis = (
        f"On {counted(len(names), 'data set')}. At 8 layers CE-PSED's lead is "
        f"{effects.spell_effect(lead, 'f_measure')}, and {psed:.0%} of its splits are no better "
        f"than the majority class, against {ce:.0%} of CE's.{claims.splits_note(runs)}"
    )
    return Verdict(outcome, f"F-measure saved {effects.spell_effect(saved, 'f_measure')}", basis)


def costs_little(grids: Grids, _: Evidence) -> Verdict:
    ratios = [
        psed.mean("seconds") / ce.mean("seconds")
        for psed, ce in _pairs(grids, "1", "2").values()
        if psed.facts.hardware == ce.facts.hardware
        and psed.facts.device == "cpu"  # a run's time on a card depends on who shares it
        and min(psed.facts.seconds, ce.facts.seconds) > 0
    ]
    if not ratios:
        return NOT_RUN
    logarithm = estimate(np.log(ratios))
    low, high = np.exp(logarithm.interval)
    outcome = HOLDS if high < LITTLE_TIME else FAILS if low > LITTLE_TIME else INCONCLUSIVE
    interval = f"[{low:.2f}, {high:.2f}]" if len(ratios) > 1 else "[no interval]"
    return Verdict(
        outcome if len(ratios) >= effects.FEWEST_DATASETS else INCONCLUSIVE,
        f"{np.exp(logarithm.mean):.2f} {interval} times CE's time",
        f"From {min(ratios):.2f} to {max(ratios):.2f} on {counted(len(ratios), 'data set')}.",
    )
