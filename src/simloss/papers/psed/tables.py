"""The PSED paper's two tables that compare no losses: its data sets, and quoted baselines."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from simloss.old_report.evidence import Evidence
from simloss.old_report.grid import Grid
from simloss.old_report.names import full_dataset_title
from simloss.old_report.table import MISSING, Column, Entry, Table, number
from simloss.papers.documents import read_csv

_SIZES = {"rows": "Rows", "features": "Features", "classes": "Classes", "imbalance": "Imbalance"}


def datasets_table(grid: Grid, _: Evidence) -> Iterator[Table]:
    rows = []
    for row in grid.rows:
        (printed,) = _lines("datasets.csv", row.dataset)
        result = next(filter(None, (grid.get(row, column) for column in grid.columns)), None)
        ours = [MISSING] * len(_SIZES)
        if result:
            ours = [_size(getattr(result.facts, name), printed[name]) for name in _SIZES]
        label = Entry(full_dataset_title(row.dataset), marks=grid.row_marks(row))
        theirs = [Entry(printed[name]) for name in ("name", *_SIZES)]
        rows.append([Entry(printed["row"]), label, *ours, *theirs])
    columns = [
        Column("Row"),
        Column("Data set", left=True),
        *(Column(label, "Ours") for label in _SIZES.values()),
        Column("Name", "Published", left=True),
        *(Column(label, "Published") for label in _SIZES.values()),
    ]
    notes = [
        "Imbalance is the largest class over the smallest. ≠ differs from the published figure.",
        "Where the names differ, ours is the data set that we infer from the sizes and results.",
    ]
    description = grid.description
    yield Table(description.name, description.full_title, columns, rows, notes=notes + grid.notes())


def _size(ours: float, printed: str) -> Entry:
    text = f"{ours:.2f}" if "." in printed else str(ours)
    same = abs(float(text) - float(printed)) < 0.011  # the paper sometimes cuts where we round
    return Entry(text) if same else Entry(text, marks="≠", tone="bad")


def quoted_table(grid: Grid, _: Evidence) -> Iterator[Table]:
    (column,), (metric,) = grid.columns, grid.description.metrics
    rows = []
    for row in grid.rows:
        title = Entry(grid.row_title(row))
        for quote in _lines("quoted.csv", row.dataset):
            rows.append(
                [title, Entry(quote["source"]), Entry("quoted"), number(float(quote[metric]))]
            )
        printed = grid.description.published[row, column, metric]
        rows.append([title, Entry(column.label), Entry("published"), number(printed.value)])
        ours = MISSING
        if grid.get(row, column):
            mean = grid.mean(row, column, metric)
            ours = replace(number(mean), marks=grid.row_marks(row))
        rows.append([title, Entry(column.label), Entry("ours", tone="same"), ours])
    columns = [Column(label, left=True) for label in ("Data set", "Method", "Source")]
    note = (
        "Quoted numbers are those that the PSED paper takes from other papers. We have neither run "
        "nor checked them, and their data, features and splits may differ."
    )
    title_text = grid.description.full_title + grid.warning
    yield Table(
        grid.description.name,
        title_text,
        [*columns, Column("Accuracy")],
        rows,
        notes=[note, *grid.notes()],
    )


def _lines(file: str, dataset: str) -> list[dict[str, str]]:
    _, lines = read_csv(Path(__file__).with_name(file))
    return [line for line in lines.values() if line["dataset"] == dataset]
