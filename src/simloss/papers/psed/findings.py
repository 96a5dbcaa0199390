"""The PSED paper's results in three sentences, for a reader who does not know it."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from simloss.old_report import agreement, claims, effects
from simloss.old_report.claims import Judgement
from simloss.old_report.grid import Grid
from simloss.old_report.paper import Assessment, spell_reproduced
from simloss.old_report.readings import Reading
from simloss.stats.estimates import Estimate

_WORDINGS = {
    "coupling: joint": "both losses training the whole network",
    "kernel: linear": "a linear kernel",
    "kernel: RBF": "an RBF kernel",
    "baseline: frozen": "a baseline whose hidden layers are never trained",
    "width: 256": "256 units a layer",
    "inputs: raw": "unscaled inputs",
}


def findings(found: Assessment) -> list[str]:
    grids = found.grids
    cells = agreement.compared(grids[key] for key in ("1", "2", "6", "7", "12"))
    shallow = _gains(grids["1"], grids["audit_mlp3"], "accuracy")
    deep = _gains(grids["7"], grids["audit_mlp8"], "f_measure")
    untrained = _frozen_encoder(grids["7"], grids["audit_mlp8"])
    return [
        "In the paper that adds the similarity loss PSED to cross-entropy, "
        f"{spell_reproduced(found, cells, _WORDINGS)}.",
        f"Against ordinary cross-entropy on tables, PSED's accuracy at three layers is {shallow}"
        f"{_other_readings(found.judgements[0])}.",
        f"At eight layers its F-measure is {deep}{untrained}.",
    ]


def _gains(table: Grid, audit: Grid, metric: str) -> str:
    """Over the audit's data sets, so that the three can be held against each other."""
    table = replace(table, description=replace(table.description, reading=Reading()))  # few splits
    settings = defaultdict(list)
    for setting, grid, variant in (
        ("as printed", table, ""),
        (f"with {_WORDINGS['coupling: joint']}", table, "loss.coupling=joint"),
        ("under our fair protocol", audit, ""),
    ):
        column = next(c for c in grid.columns if (c.loss, c.variant) == ("ce_psed", variant))
        gain = claims.gain_over_baseline(grid, column, metric, audit.rows)
        settings[_in_words(gain)].append(setting)
    *first, last = (f"{words} {' or '.join(where)}" for words, where in settings.items())
    return f"{', '.join(first)}, and {last}" if first else last


def _in_words(gain: Estimate | None) -> str:
    if gain is None:
        return "untested"
    return {
        "better": f"{100 * gain.mean:.1f} points higher",
        "worse": f"{-100 * gain.mean:.1f} points lower",
        "equivalent": "practically the same",
        "inconclusive": "not clearly different",
    }[gain.outcome(effects.MARGIN)]


def _other_readings(beats: Judgement) -> str:
    if (tried := len(beats.by_reading)) < 2:
        return ""
    wins = [reading for reading, v in beats.by_reading.items() if v.outcome == claims.HOLDS]
    text = f"; it beats its baseline under {len(wins) or 'none'} of the {tried} readings tried"
    for departure, count in Counter(d for each in wins for d in each.departures).most_common(1):
        share = "each time" if count == len(wins) else f"in {count} of them"
        text += f", {share} with {_WORDINGS.get(departure, departure)}"
    return text


def _frozen_encoder(table: Grid, audit: Grid) -> str:
    """Said only if the published deep CE column is nearer to the untrained control than to CE."""
    control = next(column for column in audit.columns if column.loss == "ce_frozen")
    distances = [
        (found.gap, abs(audit.mean(row, control, metric) - found.published.value))
        for row, column, metric, found in agreement.agreements(table)
        if column.baseline and metric == "accuracy" and found.comparable
        if audit.counts(row, control)
    ]
    trained, frozen = np.median(distances or [(0, 0)], axis=0)
    said = (
        "; the paper's own baseline there scores more like untrained hidden layers than like ours"
    )
    return said if frozen < trained else ""
