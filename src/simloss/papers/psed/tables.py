"""The PSED paper's two tables that compare no losses: its data sets, and quoted baselines."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from simloss.papers.documents import read_csv
from simloss.report.agreement import lines_of
from simloss.report.names import full_dataset_title
from simloss.report.pivot import Pivot
from simloss.report.table import MISSING, Column, Entry, Table, number

_SIZES = {"rows": "Rows", "features": "Features", "classes": "Classes", "imbalance": "Imbalance"}


def datasets_table(pivot: Pivot) -> Iterator[Table]:
    rows = []
    for row, cells in pivot.by_row.items():
        (printed,) = (x for x in _lines("datasets.csv") if x["dataset"] == cells[0].dataset)
        run = next((pivot.results[cell.run] for cell in cells if cell.splits), None)
        ours = [_size(run[name], printed[name]) if run else MISSING for name in _SIZES]
        label = Entry(full_dataset_title(cells[0].dataset), marks=pivot.row_marks[row])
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
        "Imbalance is the largest class over the smallest. ≠ differs from the published figure. "
        "† is stand-in data.",
        *pivot.notes,
    ]
    yield Table(pivot.name, pivot.full_title, columns, rows, notes=notes, side_by_side=True)


def quoted_table(pivot: Pivot) -> Iterator[Table]:
    rows = []
    for line in lines_of(pivot):
        cell, title = pivot.at[line.row, line.column], Entry(line.row)
        rows += [
            [title, Entry(quote["source"]), Entry("quoted"), number(float(quote[line.metric]))]
            for quote in _lines("quoted.csv")
            if quote["dataset"] == cell.dataset
        ]
        ours = replace(number(line.ours), marks=pivot.row_marks[line.row]) if cell.run else MISSING
        rows.append([title, Entry(cell.method), Entry("published"), number(line.value)])
        rows.append([title, Entry(cell.method), Entry("ours", tone="same"), ours])
    columns = [Column(label, left=True) for label in ("Data set", "Method", "Source")]
    notes = [
        "Quoted numbers are those that the PSED paper takes from other papers. We have neither run "
        "nor checked them, and their data, features and splits may differ.",
        *pivot.notes,
    ]
    title_text, columns = f"{pivot.full_title} {pivot.setting}", [*columns, Column("Accuracy")]
    yield Table(pivot.name, title_text, columns, rows, notes=notes, caption=pivot.caption)


def _size(ours: float, printed: str) -> Entry:
    text = f"{ours:.2f}" if "." in printed else str(ours)
    same = abs(float(text) - float(printed)) < 0.011  # the paper sometimes cuts where we round
    return Entry(text) if same else Entry(text, marks="≠", tone="bad")


@functools.cache
def _lines(file: str) -> list[dict[str, str]]:
    return list(read_csv(Path(__file__).with_name(file), ["dataset"]).values())
