"""The PSED paper's tables that compare no losses: its data sets, quoted baselines and the bound."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from simloss.papers.documents import read_csv
from simloss.papers.psed.figures import property_pictures
from simloss.report import caveats, methods
from simloss.report.agreement import lines_of
from simloss.report.names import dataset_title, full_dataset_title
from simloss.report.pivot import Pivot
from simloss.report.results import Record, Results
from simloss.report.sections import Section
from simloss.report.table import MISSING, Entry, Row, Table, number

_SIZES = ("rows", "features", "classes", "imbalance")
_FOLDER, _COMMAND = Path(__file__).parent, "make reproduce-theory"


def datasets_table(pivot: Pivot) -> Iterator[Table]:
    lines = {x["dataset"]: x for x in read_csv(_FOLDER / "datasets.csv", ["dataset"]).values()}
    rows = []
    for name, cells in pivot.by_row.items():
        printed = lines[cells[0].dataset]
        run = next((pivot.results[cell.run] for cell in cells if cell.splits), None)
        title = Entry(full_dataset_title(cells[0].dataset), marks=pivot.row_marks[name])
        row: Row = {"Row": printed["row"], "Data set": title}
        row |= {("Ours", x.title()): _size(run[x], printed[x]) if run else MISSING for x in _SIZES}
        rows.append(row | {("Published", x.title()): printed[x] for x in ("name", *_SIZES)})
    note = "Imbalance is the largest class over the smallest. ≠ differs from the paper."
    yield pivot.table("", "", rows, [note], side_by_side=True)


def _size(ours: float, printed: str) -> Entry:
    text = f"{ours:.2f}" if "." in printed else str(ours)
    same = abs(float(text) - float(printed)) < 0.011  # the paper sometimes cuts where we round
    return Entry(text) if same else Entry(text, marks="≠", tone="bad")


def quoted_table(pivot: Pivot) -> Iterator[Table]:
    quotes, rows = read_csv(_FOLDER / "quoted.csv", ["dataset"]).values(), []
    for line in lines_of(pivot):
        cell = pivot.at[line.row, line.column]
        ours = replace(number(line.ours), marks=pivot.row_marks[line.row]) if cell.run else MISSING
        own = (quote for quote in quotes if quote["dataset"] == cell.dataset)
        scores = [(x["source"], "quoted", number(float(x[line.metric]))) for x in own]
        scores += [(cell.method, "published", number(line.value)), (cell.method, "ours", ours)]
        rows += [
            {"Data set": line.row, "Method": m, "Source": s, "Accuracy": x} for m, s, x in scores
        ]
    note = (
        "Quoted numbers are those that the PSED paper takes from other papers. We have neither run "
        "nor checked them, and their data, features and splits may differ."
    )
    yield pivot.table("", "", rows, [note])


def exhibits(results: Results) -> Iterator[Section]:
    study, title = results.study("figure1_matrices"), "PSED Figures 1 and 2"
    yield Section("psed_properties", title, [*property_pictures(study)] if study else [], _COMMAND)
    bounded = [run for key, run in results.records.items() if "psed_bound" in results.fits(key)]
    full_last = sorted(bounded, key=lambda run: run["budget"] == "full")
    runs = list({run["dataset"]: run for run in full_last}.values())
    notes = [
        "A 3-layer MLP trained with CE-PSED and an RBF kernel. PSED is divided by n². The gap is "
        "the mean absolute difference over the splits, and the bound their median. It holds with "
        "probability 0.95. The theorem leaves its norms open, so our reading is an inference, "
        "which docs/reference.md explains."
    ]
    title = "PSED Theorem 5.2. The bound beside the observed gap"
    rows = [_bound_row(results, run) for run in runs]
    table = Table.of("psed_bound", title, rows, notes=notes, caption=methods.caption(runs))
    yield Section("psed_bound", title, [table] if runs else [], _COMMAND)


def _bound_row(results: Results, run: Record) -> Row:
    train, test, bounds = (
        results.fits(run["run"])[f"psed_{x}"] for x in ("train", "test", "bound")
    )
    gap, bound = np.abs(train - test).mean(), np.median(bounds)
    return {
        "Data set": Entry(dataset_title(run["dataset"]), marks="".join(caveats.marks(run))),
        "Training PSED": train.mean(),
        "Test PSED": test.mean(),
        "Gap": gap,
        "Bound": number(bound, ".2e"),
        "Bound / gap": number(bound / gap if gap else None, ".1e"),
    }
