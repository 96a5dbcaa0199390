"""How the published cells fared: counted for each table, and one by one."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from simloss.old_report import agreement
from simloss.old_report.grid import Grid
from simloss.old_report.names import metric_label
from simloss.old_report.table import Column, Entry, Table, number


def agreement_table(grids: Iterable[Grid]) -> Table:
    def counts(tally: Counter[str]) -> list[Entry]:
        return [
            Entry(str(tally[status]), tone=agreement.TONES[status] if tally[status] else "muted")
            for status in agreement.STATUSES
        ]

    def share(matched: int, of: int) -> Entry:
        return Entry(f"{matched} of {of}" if of else "")

    rows, total, matches, readings = [], Counter[str](), np.zeros(2, int), {}
    for grid in agreement.published_grids(grids):
        tally, matched = agreement.tally(grid), agreement.matched_by_baseline(grid)
        total += tally
        matches += matched
        title, reasons = Entry(grid.description.full_title), Entry(agreement.reasons(grid))
        rows.append([title, *counts(tally), share(*matched), reasons])
        if grid.alternative:
            readings[grid.description.paper] = grid.alternative.description.reading
    columns = [
        Column("Table", left=True),
        *(Column(status.removeprefix("reproduced ").capitalize()) for status in agreement.STATUSES),
        Column("Baseline too"),
        Column("Why not comparable", left=True),
    ]
    footer = [[Entry("All"), *counts(total), share(*matches), Entry("")]]
    notes = [
        agreement.RULE,
        *(
            f"One reading, which we infer, serves all of {paper}'s cells ({reading}). A cell "
            "counts there if it differs as printed."
            for paper, reading in readings.items()
        ),
        "Baseline too: of the other methods' reproduced cells, those that our run of the table's "
        "standard loss matches as well, so that the match does not tell which loss was run.",
    ]
    return Table("agreement", "The published cells", columns, rows, footer, notes)


def cells_table(grids: Iterable[Grid]) -> Table:
    """A line for every published number."""
    rows = [
        [
            Entry(grid.description.paper),
            Entry(grid.description.number or grid.description.name),
            *map(Entry, (grid.row_title(row), column.label, metric_label(metric))),
            *map(number, (found.ours, found.published.value, found.difference, found.tolerance)),
            *map(Entry, (found.status, ", ".join(found.reasons))),
            Entry(str(grid.alternative.description.reading) if grid.alternative and read else ""),
            number(read.ours if read else None),
            Entry(read.status if read else ""),
            Entry("yes" if found.baseline_matches else ""),
        ]
        for grid in agreement.published_grids(grids)
        for row, column, metric, found in agreement.agreements(grid)
        for read in [found.under_reading]
    ]
    labels = "paper table row method metric ours published difference tolerance status reason"
    labels += " reading ours_under_reading status_under_reading baseline_matches"
    return Table("published_cells", "Every published cell", [*map(Column, labels.split())], rows)
