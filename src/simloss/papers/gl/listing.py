"""The GL paper's form of table: a line for each method, beside its published line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from statistics import mode

from simloss.metrics import digits_or
from simloss.report import agreement, tables
from simloss.report.pivot import Line, Pivot
from simloss.report.table import BLANK, MISSING, Entry, Row, Table, number

_CONVERGED = "Ours", "Converged"
_NOTE = (
    "σ is the population standard deviation over the folds, as in the paper (over the seeds, where "
    "there is one split). γ_S is the value chosen most often, and f(S) the mean row sum of S. Time "
    "covers all splits, seeds and candidates. Converged, the share of the chosen fits that met "
    "their stopping rule, is left out where all did."
)


def listing_table(pivot: Pivot) -> Iterator[Table]:
    published = {(line.row, line.column): line for line in agreement.lines_of(pivot)}
    lines = [_line(pivot, cell, published.get(at)) for at, cell in pivot.at.items()]
    used = {heading for line in lines for heading, entry in line.items() if entry != BLANK}
    if all(line[_CONVERGED].text in ("", "100%") for line in lines):
        used.discard(_CONVERGED)
    rows = [{heading: line[heading] for heading in line if heading in used} for line in lines]
    notes = [_NOTE, tables.hardware_note(pivot), *agreement.notes(pivot), *tables.edge_notes(pivot)]
    suffix, detail = ("_details", ", in detail") if "scores" in pivot.views else ("", "")
    yield pivot.table(suffix, detail, rows, notes, side_by_side=True)


def _line(pivot: Pivot, cell: Line, printed: Line | None) -> Row:
    metric, spec = pivot.results.measure(pivot.metrics[0]), f".{digits_or(6)}f"
    score = "Accuracy" if metric.name == "accuracy" else f"Mean {metric.label}"
    formats = {score: spec, "σ": spec, "f(S)": ".2f", "γ_S": "g", "Converged": ".0%"}
    formats["Time in seconds"] = ".2f"

    def entries(group: str, *values: float | None) -> Row:
        return {(group, x): number(v, formats[x]) for x, v in zip_longest(formats, values)}

    # The paper names a network's line for the network and its similarity: NN, NN_G.
    method = re.sub(r"^(CE$|MSE$|GL(?=_))", pivot.method or r"\1", cell.method)
    line: Row = {"Data set": cell.row if len(pivot.by_row) > 1 else BLANK, "Method": method}
    line |= entries("Ours") | {("Ours", score): pivot.failure(cell) or MISSING}
    if (sample := pivot.results.sample(cell.run, metric.name)) is not None:
        run, spread = pivot.results[cell.run], sample.std() if len(sample) > 1 else None
        gamma = mode([float(f"{gamma:.3g}") for gamma in run["gamma_s"]] or [None])
        f_s, converged = pivot.mean(cell, "f_s"), pivot.mean(cell, "converged")
        line |= entries("Ours", sample.mean(), spread, f_s, gamma, converged, run["seconds"])
        marks, is_best = "".join(pivot.marks(cell)), pivot.is_best(cell, metric.name)
        line["Ours", score] = replace(line["Ours", score], marks=marks, bold=is_best)
    if printed:
        texts = map(printed.printed.get, ("spread", "f_s", "gamma_s", "converged", "seconds"))
        line |= entries("Published", printed.value, *(float(text or "nan") for text in texts))
        line["Difference"] = number(printed.ours - printed.value, f"+z.{digits_or(4)}f")
        line["Status"] = Entry(printed.status, tone=agreement.TONES[printed.status])
    return line
