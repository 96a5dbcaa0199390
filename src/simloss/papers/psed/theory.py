"""The stored studies: the measures' properties and the bound."""

from collections.abc import Iterator

import numpy as np

from simloss.papers.psed.figures import property_pictures
from simloss.report import caveats, methods
from simloss.report.names import dataset_title
from simloss.report.results import Record, Results
from simloss.report.sections import Section
from simloss.report.table import Column, Entry, Table, number

COMMAND = "make reproduce-theory"


def exhibits(results: Results) -> Iterator[Section]:
    study, title = (
        results.study("figure1_matrices"),
        "PSED Figures 1 and 2. The measures' properties",
    )
    yield Section("psed_properties", title, [*property_pictures(study)] if study else [], COMMAND)
    bounded = [run for key, run in results.records.items() if "psed_bound" in results.fits(key)]
    full_last = sorted(bounded, key=lambda run: run["budget"] == "full")
    runs = list({run["dataset"]: run for run in full_last}.values())
    title = "PSED Theorem 5.2. The bound beside the observed gap"
    yield Section(
        "psed_bound", title, [_bound_table(title, results, runs)] if runs else [], COMMAND
    )


def _bound_table(title: str, results: Results, runs: list[Record]) -> Table:
    rows = []
    for run in runs:
        train, test, bounds = (
            results.fits(run["run"])[f"psed_{x}"] for x in ("train", "test", "bound")
        )
        gap, bound = float(np.abs(train - test).mean()), float(np.median(bounds))
        rows.append(
            [
                Entry(dataset_title(run["dataset"]), marks="".join(caveats.marks(run))),
                *map(number, (float(train.mean()), float(test.mean()), gap)),
                number(bound, ".2e"),
                number(bound / gap if gap else None, ".1e"),
            ]
        )
    labels = ("Training PSED", "Test PSED", "Gap", "Bound", "Bound / gap")
    notes = [
        "A 3-layer MLP trained with CE-PSED and an RBF kernel. PSED is divided by n². The gap is "
        "the mean absolute difference over the splits, and the bound their median.",
        "The theorem leaves its norms open, so our reading is an inference: the trained weights' "
        "spectral norms and the training data's diameter are taken as constants, and the bound "
        "holds with probability 0.95. docs/reference.md has the details.",
    ]
    columns = [Column("Data set", left=True), *map(Column, labels)]
    return Table("psed_bound", title, columns, rows, notes=notes, caption=methods.caption(runs))
