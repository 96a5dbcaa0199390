"""What the page opens with: the findings, the verdicts, and how the published cells fared."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from simloss.report import agreement
from simloss.report.agreement import DIFFERS, REPRODUCED, Agreement
from simloss.report.claims.verdict import Claim
from simloss.report.descriptions import PAPERS
from simloss.report.grid import Grid
from simloss.report.names import listed, metric_label
from simloss.report.table import Column, Entry, Table, number


def findings(grids: Mapping[str, Grid], claims: Mapping[str, Claim]) -> list[str]:
    """Five lines that sum the report up."""

    def both(name: str) -> str:
        claim = claims[name]
        return (
            f'"{claim.text}": {claim.as_published} under the paper\'s protocol, and '
            f"{claim.fair} under fair."
        )

    def outcomes(name: str) -> str:
        claim = claims[name]
        return (
            f'"{claim.text}": {claim.as_published.outcome} under the paper\'s protocol, and '
            f"{claim.fair.outcome} under fair."
        )

    convex = claims["convex"]
    return [
        _psed_reproduction(grids),
        both("beats"),
        f"{both('collapse')} {outcomes('time')}",
        f'{_gl_reproduction(grids)} "{convex.text}": {convex.as_published}.',
        f"{both('f1')} {outcomes('mse')} {outcomes('never_worse')}",
    ]


def _compared(grids: Iterable[Grid], *losses: str) -> list[Agreement]:
    return [
        found
        for grid in grids
        for _, column, metric, found in agreement.agreements(grid)
        if found.status in (REPRODUCED, DIFFERS)
        and metric == grid.description.metrics[0]
        and (not losses or column.loss in losses)
    ]


def _share(compared: list[Agreement]) -> str:
    return f"{sum(found.status == REPRODUCED for found in compared)} of {len(compared)}"


def _psed_reproduction(grids: Mapping[str, Grid]) -> str:
    tables = [grids[f"psed_table{number}"] for number in (1, 2, 6, 7, 12)]
    if not (compared := _compared(tables)):
        return "PSED paper: no published accuracy has a comparable run yet."
    parts = [
        f"{_share(found)} for {label} (ours minus theirs averages "
        f"{np.mean([each.difference for each in found]):+.3f})"
        for loss, label in (("ce_psed", "CE-PSED"), ("ce", "CE"))
        if (found := _compared(tables, loss))
    ]
    detail = f": {', and '.join(parts)}" if parts else ""
    return f"PSED paper: {_share(compared)} comparable published accuracies reproduce{detail}."


def _gl_reproduction(grids: Mapping[str, Grid]) -> str:
    compared = _compared(g for g in _published_grids(grids) if g.description.part == "gl")
    if not compared:
        return "GL paper: no published score has a comparable run yet."
    return f"GL paper: {_share(compared)} comparable published scores reproduce."


def _published_grids(grids: Mapping[str, Grid]) -> list[Grid]:
    return [grid for grid in grids.values() if grid.description.number and agreement.tally(grid)]


def verdicts_table(claims: Iterable[Claim]) -> Table:
    rows, notes = [], []
    for claim in claims:
        verdicts = (claim.as_published, claim.fair)
        texts = [text for v in verdicts for text in (v.outcome, v.effect or "not run")]
        rows.append([Entry(claim.text), *map(Entry, texts)])
        bases = f"The paper's protocol: {claim.as_published.basis} Fair: {claim.fair.basis}"
        notes.append(f"{claim.text}. {claim.rule} {bases}")
    columns = [
        Column(label, group, left=True)
        for group in ("The paper's protocol", "fair")
        for label in ("Verdict", "Effect [95% interval]")
    ]
    title = "Verdicts on the papers' claims"
    return Table("verdicts", title, [Column("Claim", left=True), *columns], rows, notes=notes)


def agreement_table(grids: Mapping[str, Grid]) -> Table:
    def counts(tally: Counter[str]) -> list[Entry]:
        return [
            Entry(str(tally[status]), tone=agreement.TONES[status] if tally[status] else "muted")
            for status in agreement.STATUSES
        ]

    rows, total = [], Counter[str]()
    for grid in _published_grids(grids):
        tally = agreement.tally(grid)
        total += tally
        reasons = listed(
            (found.reason for *_, found in agreement.agreements(grid) if found.reason), 2
        )
        rows.append([Entry(grid.description.full_title), *counts(tally), Entry(reasons)])
    columns = [
        Column("Table", left=True),
        *(Column(status.capitalize()) for status in agreement.STATUSES),
        Column("Why not comparable", left=True),
    ]
    footer = [[Entry("All"), *counts(total), Entry("")]]
    return Table("agreement", "The published cells", columns, rows, footer, [agreement.RULE])


def cells_table(grids: Mapping[str, Grid]) -> Table:
    """A line for every published number."""
    rows = [
        [
            Entry(PAPERS[grid.description.part]),
            Entry(str(grid.description.number)),
            *map(Entry, (grid.row_title(row), column.label, metric_label(metric))),
            *map(number, (found.ours, found.published.value, found.difference, found.tolerance)),
            *map(Entry, (found.status, found.reason)),
        ]
        for grid in _published_grids(grids)
        for row, column, metric, found in agreement.agreements(grid)
    ]
    labels = "paper table row method metric ours published difference tolerance status reason"
    return Table("published_cells", "Every published cell", [*map(Column, labels.split())], rows)
