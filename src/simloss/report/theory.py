"""The stored studies: PSED's properties and bound, and whether GL is convex."""

from collections.abc import Iterator

import numpy as np

from simloss.report import effects
from simloss.report.evidence import Evidence, Result
from simloss.report.exhibits import Exhibit
from simloss.report.figures.properties import convexity_picture, property_pictures
from simloss.report.names import dataset_title, listed
from simloss.report.table import Column, Entry, Table, number

COMMAND = "make reproduce-theory"


def properties(evidence: Evidence) -> dict[str, np.ndarray]:
    studies = (r.study for r in evidence.results if r.cell.dataset == "psed_properties")
    return next(studies, {})


def above_chord(study: dict[str, np.ndarray]) -> float:
    """How far GL's primal rises above a chord, which a convex function never does."""
    order = np.argsort(study["convexity_offsets"])
    x, y = study["convexity_offsets"][order], study["convexity_primal"][order]
    excesses = [
        (y[start:end] - np.interp(x[start:end], x[[start, end]], y[[start, end]])).max()
        for end in range(len(x))
        for start in range(end)
    ]
    return float(max(excesses, default=0.0))


def theory_exhibits(evidence: Evidence) -> Iterator[Exhibit]:
    study = properties(evidence)
    made_up = "constructed examples"
    title = "PSED Figures 1 and 2. The measures' properties"
    pictures = property_pictures(study) if study else ()
    yield Exhibit("psed_properties", title, "psed", "", made_up, COMMAND, [*pictures])

    runs = [result for result in evidence.results if "psed_bound" in result.scores]
    full = {result.cell.dataset for result in runs if result.cell.budget == "full"}
    runs = [r for r in runs if r.cell.budget == "full" or r.cell.dataset not in full]
    title = "PSED Theorem 5.2. The bound beside the observed gap"
    origin = listed(result.facts.origin for result in runs)
    tables = [_bound_table(title, runs)] if runs else []
    yield Exhibit("psed_bound", title, "psed", "psed_paper", origin, COMMAND, [*tables])

    title = "Is GL convex?"
    curves = [convexity_picture(study, above_chord(study))] if "convexity_primal" in study else []
    yield Exhibit("gl_convexity", title, "gl", "", made_up, COMMAND, [*curves])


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
    return Table("psed_bound", title, columns, rows, notes=notes)
