"""The GL paper's form of table: a line for each method, beside its published line."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from simloss.metrics import digits_or
from simloss.report import agreement, tables
from simloss.report.pivot import Line, Pivot
from simloss.report.table import BLANK, MISSING, Column, Entry, Table, number

_CONVERGED = Column("Converged", "Ours")


def listing_table(pivot: Pivot) -> Iterator[Table]:
    published = {(line.row, line.column): line for line in agreement.lines_of(pivot)}
    lines = [_line(pivot, cell, published.get(at)) for at, cell in pivot.at.items()]
    shown = [column for column in lines[0] if any(line[column] != BLANK for line in lines)]
    notes = [
        "σ is the population standard deviation over the folds, as in the paper (over the seeds, "
        "where there is one split). γ_S is the value chosen most often, and f(S) the mean row sum "
        "of S. Time covers all splits, seeds and candidates."
    ]
    if _CONVERGED in shown and all(line[_CONVERGED].text in ("", "100%") for line in lines):
        shown.remove(_CONVERGED)
        notes.append("Every chosen GL fit converged.")
    elif _CONVERGED in shown:
        notes.append("Converged is the share of the chosen fits that met their stopping rule.")
    notes += [tables.hardware_note(pivot), *agreement.notes(pivot), *tables.edge_notes(pivot)]
    suffix, detail = ("_details", ", in detail") if "scores" in pivot.views else ("", "")
    rows = [{(column.group, column.label): line[column] for column in shown} for line in lines]
    yield pivot.table(suffix, detail, rows, notes, side_by_side=True)


def _line(pivot: Pivot, cell: Line, printed: Line | None) -> dict[Column, Entry]:
    metric, spec = pivot.results.measure(pivot.metrics[0]), f".{digits_or(6)}f"
    score = "Accuracy" if metric.name == "accuracy" else f"Mean {metric.label}"
    ours = dict.fromkeys([score, "σ", "f(S)", "γ_S", "Converged", "Time"], BLANK)
    theirs = dict.fromkeys([score, "σ", "f(S)", "γ_S", "Time"], BLANK)
    ours[score] = Entry(pivot.failure(cell), tone="bad") if pivot.failure(cell) else MISSING
    if (sample := pivot.results.sample(cell.run, metric.name)) is not None:
        run, mean = pivot.results[cell.run], number(float(sample.mean()), spec)
        gammas = Counter(float(f"{gamma:.3g}") for gamma in run["gamma_s"]).most_common(1)
        ours = {
            score: replace(
                mean, marks="".join(pivot.marks(cell)), bold=pivot.is_best(cell, metric.name)
            ),
            "σ": number(float(sample.std()) if len(sample) > 1 else None, spec),
            "f(S)": number(pivot.mean(cell, "f_s"), ".2f"),
            "γ_S": number(gammas[0][0] if gammas else None, "g"),
            "Converged": number(pivot.mean(cell, "converged"), ".0%"),
            "Time": _duration(run["seconds"]),
        }
    difference = status = BLANK
    if printed:
        spread, f_s, gamma_s, seconds = (
            float(printed.printed[name] or "nan")
            for name in ("spread", "f_s", "gamma_s", "seconds")
        )
        theirs = {
            score: number(printed.value, spec),
            "σ": number(spread, spec),
            "f(S)": number(f_s, ".2f"),
            "γ_S": number(gamma_s, "g"),
            "Time": _duration(seconds),
        }
        difference = number(printed.ours - printed.value, f"+z.{digits_or(4)}f")
        status = Entry(printed.status, tone=agreement.TONES[printed.status])
    return {
        Column("Data set", left=True): Entry(cell.row) if len(pivot.by_row) > 1 else BLANK,
        Column("Method", left=True): Entry(_method(pivot.method, cell.method)),
        **{Column(label, "Ours"): entry for label, entry in ours.items()},
        **{Column(label, "Published"): entry for label, entry in theirs.items()},
        Column("Difference"): difference,
        Column("Status", left=True): status,
    }


def _method(stem: str, label: str) -> str:
    """The paper names a network's line for the network and its similarity: NN, NN_G."""
    names = {"CE": stem, "MSE": stem} | {f"GL_{each}": f"{stem}_{each}" for each in "IGQM"}
    return names.get(label, label) if stem else label


def _duration(seconds: float) -> Entry:
    size, unit = (3600, "h") if seconds >= 3600 else (60, "min") if seconds >= 60 else (1, "s")
    text = f"{seconds / size:.{2 if seconds < 1 else 1}f} {unit}"
    return Entry(text, fields={"in seconds": seconds}) if seconds >= 0 else BLANK
