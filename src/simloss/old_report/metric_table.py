"""Every metric of a grid's runs, with a row for each data set and method."""

import math
from collections.abc import Iterator

from simloss.metrics import METRICS, Metric, measure
from simloss.old_report import ranking
from simloss.old_report.descriptions import Heading
from simloss.old_report.evidence import Evidence
from simloss.old_report.grid import Grid
from simloss.old_report.names import listed
from simloss.old_report.table import MISSING, Column, Entry, Table, number
from simloss.old_report.wide_tables import is_best


def metrics_table(grid: Grid, _: Evidence) -> Iterator[Table]:
    places = [(row, c) for row in grid.rows for c in grid.contenders if grid.get(row, c)]
    stored = {name for place in places for name in grid.results[place].scores}
    metrics = [metric for name, metric in METRICS.items() if name in stored]
    if len(metrics) <= len(grid.description.metrics):
        return

    def entry(row: Heading, column: Heading, metric: Metric) -> Entry:
        mean = grid.mean(row, column, metric.name)
        if math.isnan(mean):
            return MISSING
        best = is_best(grid, row, column, metric.name)
        return Entry(f"{mean:.{measure(metric.name).digits}f}", bold=best, fields={"": mean})

    rows = [
        [
            Entry(grid.row_title(row), marks=grid.row_marks(row)),
            Entry(column.full_label, marks=grid.own_marks(row, column)),
            *(entry(row, column, metric) for metric in metrics),
        ]
        for row, column in places
    ]
    ranks = [ranking.average_ranks(grid, metric.name) for metric in metrics]
    footer = [
        [Entry("Average rank"), Entry(label), *(number(r.get(label), ".2f") for r in ranks)]
        for label in (column.full_label for column in grid.contenders)
        if any(ranks)
    ]
    columns = [
        Column("Data set", left=True),
        Column("Method", left=True),
        *(Column(f"{m.label} {'↑' if m.higher_is_better else '↓'}", _group(m)) for m in metrics),
    ]
    notes = ["Means over the splits. ↑ higher is better, ↓ lower is better."]
    if any(metric.scaled for metric in metrics):
        notes.append("Scaled: by a temperature that was fitted on each split's validation part.")
    if any(MISSING in row for row in rows):
        notes.append("– The run does not have this score, or not for every split.")
    lacking = [
        column.label for row, column in places if "nll" not in grid.results[row, column].scores
    ]
    if lacking and "nll" in stored:
        notes.append(f"Without probabilities: {listed(lacking)}.")
    description = grid.description
    title = f"{description.full_title}: every metric ({description.protocol}){grid.warning}"
    yield Table(
        f"{description.name}_metrics", title, columns, rows, footer, [*notes, *grid.notes()]
    )


def _group(metric: Metric) -> str:
    if metric.needs_probabilities:
        return "After temperature scaling" if metric.scaled else "Probabilities"
    return "Predictions"
