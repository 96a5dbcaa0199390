"""What the page opens with: the findings, the verdicts, and how the published cells fared."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from simloss.report import agreement
from simloss.report.agreement import DIFFERS, REPRODUCED, Agreement
from simloss.report.claims.verdict import INCONCLUSIVE, Claim, Verdict
from simloss.report.descriptions import PAPERS
from simloss.report.grid import Grid
from simloss.report.names import metric_label
from simloss.report.table import Column, Entry, Table, number


def findings(grids: Mapping[str, Grid], claims: Mapping[str, Claim]) -> list[str]:
    """Five lines that sum the report up."""
    convex = claims["convex"]
    return [
        _psed_reproduction(grids) + _frozen_encoder(grids),
        _sentence(claims["beats"]),
        f"{_sentence(claims['collapse'])} {_sentence(claims['time'], brief=True)}",
        f'{_gl_reproduction(grids)} "{convex.text}" {_clause(convex.as_published)}.',
        f"{_sentence(claims['f1'])} {_sentence(claims['mse'], brief=True)} "
        f"{_sentence(claims['never_worse'], brief=True)}",
    ]


def _clause(verdict: Verdict, where: str = "", *, brief: bool = False) -> str:
    if not verdict.effect:
        return f"is untested{where}"
    verb = "is inconclusive" if verdict.outcome == INCONCLUSIVE else verdict.outcome
    return verb + where + ("" if brief else f" ({verdict.effect})")


def _sentence(claim: Claim, *, brief: bool = False) -> str:
    paper, fair = claim.as_published, claim.fair
    if _clause(paper, brief=brief) == _clause(fair, brief=brief):
        return f'"{claim.text}" {_clause(paper, " under both protocols", brief=brief)}.'
    first = _clause(paper, " under the paper's protocol", brief=brief)
    return f'"{claim.text}" {first} and {_clause(fair, " under the fair one", brief=brief)}.'


def _frozen_encoder(grids: Mapping[str, Grid]) -> str:
    """How near the published deep CE column is to our CE, and to the untrained control."""
    table, audit = grids["psed_table7"], grids["audit_mlp8"]
    control = next(column for column in audit.columns if column.loss == "ce_frozen")
    distances = [
        (abs(found.difference), abs(audit.mean(row, control, metric) - found.published.value))
        for row, column, metric, found in agreement.agreements(table)
        if column.baseline and metric == "accuracy" and found.status in (REPRODUCED, DIFFERS)
        if audit.get(row, control) and not audit.caveats(row, control)
    ]
    if not distances:
        return ""
    trained, frozen = np.median(distances, axis=0)
    return (
        f" At 8 layers the published CE lies a median {trained:.3f} from our CE, and {frozen:.3f} "
        "from an encoder that is never trained."
    )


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
        f"{_share(found)} for {label} (mean difference "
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
        texts = [text for v in verdicts for text in (v.outcome, v.effect or "untested")]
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
        reasons = agreement.reasons(grid)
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
            *map(Entry, (found.status, ", ".join(found.reasons))),
        ]
        for grid in _published_grids(grids)
        for row, column, metric, found in agreement.agreements(grid)
    ]
    labels = "paper table row method metric ours published difference tolerance status reason"
    return Table("published_cells", "Every published cell", [*map(Column, labels.split())], rows)
