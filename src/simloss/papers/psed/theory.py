"""The stored studies: the measures' properties and the bound."""

from collections.abc import Iterator

import numpy as np

from simloss.old_report import effects
from simloss.old_report.evidence import Evidence, Result
from simloss.old_report.exhibits import Exhibit
from simloss.old_report.methods import spell_splits
from simloss.old_report.names import dataset_title, listed
from simloss.old_report.table import Column, Entry, Table, number
from simloss.papers.psed.figures import property_pictures

COMMAND = "make reproduce-theory"


def exhibits(evidence: Evidence) -> Iterator[Exhibit]:
    study, part = evidence.study("figure1_matrices"), "paper_psed"
    title = "PSED Figures 1 and 2. The measures' properties"
    pictures = property_pictures(study) if study else ()
    yield Exhibit("psed_properties", title, part, "", "constructed examples", COMMAND, [*pictures])

    bounded = [result for result in evidence.results if "psed_bound" in result.scores]
    full_last = sorted(bounded, key=lambda result: result.cell.budget == "full")
    runs = list({result.cell.dataset: result for result in full_last}.values())
    title = "PSED Theorem 5.2. The bound beside the observed gap"
    origin = listed(result.facts.origin for result in runs)
    tables = [_bound_table(title, runs)] if runs else []
    yield Exhibit("psed_bound", title, part, "psed_paper", origin, COMMAND, [*tables])


def _bound_table(title: str, runs: list[Result]) -> Table:
    rows = []
    marked: dict[str, str] = {}
    for result in runs:
        caveats = effects.caveats(result, result.cell.variant)
        marked |= caveats
        gap = float(np.abs(result.scores["psed_train"] - result.scores["psed_test"]).mean())
        bound = float(np.median(result.scores["psed_bound"]))
        rows.append(
            [
                Entry(dataset_title(result.cell.dataset), marks="".join(caveats)),
                number(result.mean("psed_train")),
                number(result.mean("psed_test")),
                number(gap),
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
        "holds with probability 0.95. docs/losses.md has the details.",
        *(f"{mark} {text}." for mark, text in marked.items()),
    ]
    columns = [Column("Data set", left=True), *map(Column, labels)]
    names = listed(result.cell.protocol for result in runs)
    protocol = f"Protocol {names}: {listed(map(spell_splits, runs))}."
    return Table("psed_bound", title, columns, rows, notes=notes, protocol=protocol)
