"""How the published cells fared: counted for each table, and one by one."""

from collections import Counter
from collections.abc import Iterable

from simloss.report import agreement
from simloss.report.grid import Grid
from simloss.report.names import metric_label
from simloss.report.table import Column, Entry, Table, number


def _published_grids(grids: Iterable[Grid]) -> list[Grid]:
    """Without the tables that only repeat another's numbers."""
    return [
        grid
        for grid in grids
        if any(
            each.details["table"] == grid.description.number
            for each in grid.description.published.values()
        )
    ]


def agreement_table(grids: Iterable[Grid]) -> Table:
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


def cells_table(grids: Iterable[Grid]) -> Table:
    """A line for every published number."""
    rows = [
        [
            Entry(grid.description.paper),
            Entry(grid.description.number),
            *map(Entry, (grid.row_title(row), column.label, metric_label(metric))),
            *map(number, (found.ours, found.published.value, found.difference, found.tolerance)),
            *map(Entry, (found.status, ", ".join(found.reasons))),
        ]
        for grid in _published_grids(grids)
        for row, column, metric, found in agreement.agreements(grid)
    ]
    labels = "paper table row method metric ours published difference tolerance status reason"
    return Table("published_cells", "Every published cell", [*map(Column, labels.split())], rows)
