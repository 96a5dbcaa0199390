"""The PSED paper's results in three sentences."""

from dataclasses import replace

import numpy as np

from simloss.report import agreement, claims, effects
from simloss.report.claims import Grids, Judgement
from simloss.report.grid import Grid
from simloss.report.paper import Assessment
from simloss.report.readings import Reading
from simloss.stats.estimates import estimate


def findings(found: Assessment) -> list[str]:
    grids = found.grids
    shallow = _gains(grids["1"], grids["audit_mlp3"], "accuracy")
    deep = _gains(grids["7"], grids["audit_mlp8"], "f_measure")
    return [
        _reproduction(found),
        f"On the tabular data at 3 layers, CE-PSED's gain in accuracy over ordinary CE is {shallow}"
        f"{_other_readings(found.judgements[0])}.",
        f"At 8 layers its gain in F-measure is {deep}{_frozen_encoder(grids)}.",
    ]


def _reproduction(found: Assessment) -> str:
    tables = [found.grids[key] for key in ("1", "2", "6", "7", "12")]
    if not (cells := agreement.compared(tables)):
        return "PSED paper: no published accuracy has a comparable run yet."
    text = f"PSED paper: {agreement.share(cells)} comparable published accuracies reproduce"
    text += " with Algorithm 1 as printed"
    if found.search and (closest := found.search.closest) and closest.departures:
        more = sum(cell.status == agreement.UNDER_READING for cell in cells)
        text += f", and {more} more under the reading we infer ({closest})"
    psed = [c for c in agreement.compared(tables, "ce_psed") if c.status != agreement.DIFFERS]
    matched = sum(cell.baseline_matches for cell in psed)
    return f"{text}; plain CE matches {matched} of CE-PSED's {len(psed)} as well."


def _gains(table: Grid, audit: Grid, metric: str) -> str:
    """Over the audit's data sets, so that the three can be held against each other."""

    def mean(grid: Grid, variant: str = "") -> str:
        grid = replace(grid, description=replace(grid.description, reading=Reading()))
        column = next(c for c in grid.columns if (c.loss, c.variant) == ("ce_psed", variant))
        pairs = (grid.admissible(row, column, grid.baseline) for row in audit.rows)
        gains = [gain.mean for pair in pairs if pair and (gain := effects.gain(*pair, metric))]
        return effects.spell_effect(estimate(gains), metric) if gains else "untested"

    return (
        f"{mean(table)} as printed, {mean(table, 'loss.coupling=joint')} when the two losses "
        f"train the network jointly, and {mean(audit)} under the fair protocol"
    )


def _other_readings(beats: Judgement) -> str:
    if len(beats.by_reading) < 2:
        return ""
    holding = [reading for reading, v in beats.by_reading.items() if v.outcome == claims.HOLDS]
    count = f"{len(holding)}{claims.in_common(holding)}" if holding else "none"
    return f"; of {len(beats.by_reading)} readings tried, it beats its baseline under {count}"


def _frozen_encoder(grids: Grids) -> str:
    """How near the published deep CE column is to our CE, and to the untrained control."""
    table, audit = grids["7"], grids["audit_mlp8"]
    control = next(column for column in audit.columns if column.loss == "ce_frozen")
    distances = [
        (found.gap, abs(audit.mean(row, control, metric) - found.published.value))
        for row, column, metric, found in agreement.agreements(table)
        if column.baseline and metric == "accuracy" and found.comparable
        if audit.counts(row, control)
    ]
    if not distances:
        return ""
    trained, frozen = np.median(distances, axis=0)
    return (
        f"; the paper's CE accuracies there lie a median {trained:.3f} from our CE and "
        f"{frozen:.3f} from an encoder that is never trained"
    )
