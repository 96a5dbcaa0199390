"""The PSED paper's three claims."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from simloss.report import effects, published
from simloss.report.claims.verdict import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    Claim,
    Verdict,
    judge_gain,
)
from simloss.report.evidence import Result
from simloss.report.grid import Grid
from simloss.stats.estimates import Estimate, estimate
from simloss.text import counted

LITTLE_TIME = 2.0  # times CE's

Pairs = dict[str, tuple[Result, Result]]  # for each data set: CE-PSED's run and CE's


def psed_claims(grids: Mapping[str, Grid]) -> dict[str, Claim]:
    shallow = _pairs(grids["psed_table1"]) | _pairs(grids["psed_table2"])
    deep = _pairs(grids["psed_table7"])
    fair_shallow, fair_deep = _pairs(grids["audit_mlp3"]), _pairs(grids["audit_mlp8"])
    return {
        "beats": Claim(
            "PSED beats CE",
            "CE-PSED's accuracy minus CE's at 3 layers, averaged over data sets. It holds if the "
            "interval lies above 0, and does not hold if it ends below 0.01. CE is "
            "ordinary end-to-end training under both protocols. The cosine kernel is our "
            "inference; another may do better under the paper's protocol.",
            _beats(shallow),
            _beats(fair_shallow),
        ),
        "collapse": Claim(
            "PSED prevents collapse at depth",
            "The F-measure that CE loses from 3 to 8 layers minus what CE-PSED loses. By the rule "
            "for beating CE, both this and CE-PSED's lead at 8 layers must hold.",
            _prevents_collapse(shallow, deep),
            _prevents_collapse(fair_shallow, fair_deep),
        ),
        "time": Claim(
            "PSED costs little time",
            "CE-PSED's time over CE's on one machine at 3 layers, as a geometric mean over data "
            f"sets. Little is under {LITTLE_TIME:g} times; the paper's own table gives "
            f"{_published_time_ratio():.2f}.",
            _costs_little(shallow),
            _costs_little(fair_shallow),
        ),
    }


def _pairs(grid: Grid) -> Pairs:
    psed = next(column for column in grid.contenders if column.loss == "ce_psed")
    return {row.dataset: pair for row in grid.rows if (pair := grid.admissible(row, psed))}


def _gains(pairs: Pairs, metric: str) -> dict[str, Estimate]:
    return {name: gain for name, pair in pairs.items() if (gain := effects.gain(*pair, metric))}


def _beats(pairs: Pairs) -> Verdict:
    if not (gains := _gains(pairs, "accuracy")):
        return NOT_RUN
    overall = estimate([gain.mean for gain in gains.values()])
    counts = Counter(gain.outcome(effects.MARGIN) for gain in gains.values())
    basis = (
        f"On {counted(len(gains), 'data set')}: better on {counts['better']}, worse on "
        f"{counts['worse']}, equivalent on {counts['equivalent']}, inconclusive on "
        f"{counts['inconclusive']}."
    )
    if overall.outcome(effects.MARGIN) == "equivalent":
        basis += " On average the two are practically equivalent."
    return Verdict(judge_gain(overall), effects.spell_effect_in(overall, "accuracy"), basis)


def _prevents_collapse(shallow: Pairs, deep: Pairs) -> Verdict:
    before, after = _gains(shallow, "f_measure"), _gains(deep, "f_measure")
    if not (names := [name for name in after if name in before]):
        return NOT_RUN
    saved = estimate([after[name].mean - before[name].mean for name in names])
    lead = estimate([after[name].mean for name in names])
    outcomes = {judge_gain(saved), judge_gain(lead)}
    outcome = FAILS if FAILS in outcomes else HOLDS if outcomes == {HOLDS} else INCONCLUSIVE
    psed, ce = np.mean([[*map(effects.collapsed_share, deep[name])] for name in names], axis=0)
    basis = (
        f"On {counted(len(names), 'data set')}. At 8 layers CE-PSED's lead is "
        f"{effects.spell_effect(lead, 'f_measure')}, and {psed:.0%} of its splits are no better "
        f"than the majority class, against {ce:.0%} of CE's."
    )
    return Verdict(outcome, f"F-measure saved {effects.spell_effect(saved, 'f_measure')}", basis)


def _costs_little(pairs: Pairs) -> Verdict:
    ratios = [
        psed.mean("seconds") / ce.mean("seconds")
        for psed, ce in pairs.values()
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


def _published_time_ratio() -> float:
    numbers = published.numbers("psed")
    psed, ce = (
        np.array(
            [numbers[13, name, "mlp3", loss, "", "seconds"].value for name in published.psed_rows()]
        )
        for loss in ("ce_psed", "ce")
    )
    return float(np.exp(np.log(psed / ce).mean()))
