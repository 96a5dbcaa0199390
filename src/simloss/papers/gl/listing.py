"""The GL paper's form of table: a line for each method, beside its published line."""

from collections import Counter
from collections.abc import Iterator

from simloss.metrics import digits_or
from simloss.old_report import agreement, wide_tables
from simloss.old_report.descriptions import Heading
from simloss.old_report.evidence import Evidence
from simloss.old_report.grid import Grid
from simloss.old_report.names import metric_label
from simloss.old_report.table import BLANK, MISSING, Column, Entry, Table, number

_DETAILS = ("spread", "f_s", "gamma_s", "seconds")  # columns of published.csv


def listing_table(grid: Grid, _: Evidence) -> Iterator[Table]:
    description = grid.description
    lines = [_line(grid, row, column) for row in grid.rows for column in grid.columns]
    shown = [column for column in lines[0] if any(line[column] != BLANK for line in lines)]
    notes = [
        "σ is the population standard deviation over the folds, as in the paper (over the repeats, "
        "where there is one split). γ_S is the value chosen most often, and f(S) the mean row sum "
        "of S. Time covers all splits, repeats and candidates.",
        wide_tables.hardware_note(grid),
        *([agreement.RULE] if Column("Status", left=True) in shown else []),
        *wide_tables.agreement_notes(grid),
        *wide_tables.edge_notes(grid),
        *description.notes,
        *grid.notes(),
    ]
    converged = Column("Converged", "Ours")
    if converged in shown and all(line[converged].text in ("", "100%") for line in lines):
        shown.remove(converged)
        notes.insert(1, "Every chosen GL fit converged.")
    elif converged in shown:
        notes.insert(1, "Converged is the share of the chosen fits that met their stopping rule.")
    alone = "scores" not in description.views
    title = description.full_title + ("" if alone else ", in detail")
    yield Table(
        description.name + ("" if alone else "_details"),
        f"{title} ({description.protocol}){grid.warning}",
        shown,
        [[line[column] for column in shown] for line in lines],
        notes=notes,
        side_by_side=True,
    )


def _line(grid: Grid, row: Heading, column: Heading) -> dict[Column, Entry]:
    metric, result = grid.description.metrics[0], grid.get(row, column)
    spec = f".{digits_or(6)}f"
    score = f"Mean {metric_label(metric)}" if metric != "accuracy" else "Accuracy"
    sample = result.sample(metric) if result else None
    ours = dict.fromkeys([score, "σ", "f(S)", "γ_S", "Converged", "Time"], BLANK) | {score: MISSING}
    if result and sample is not None:
        gammas = Counter(result.facts.gamma_s.split()).most_common(1)
        mean = float(sample.mean())
        ours = {
            score: Entry(
                format(mean, spec),
                marks="".join(grid.caveats(row, column)),
                bold=wide_tables.is_best(grid, row, column, metric),
                fields={"": mean},
            ),
            "σ": number(float(sample.std()) if len(sample) > 1 else None, spec),
            "f(S)": number(result.mean("f_s"), ".2f"),
            "γ_S": number(float(gammas[0][0]) if gammas else None, "g"),
            "Converged": number(result.mean("converged"), ".0%"),
            "Time": _duration(result.facts.seconds),
        }
    theirs = dict.fromkeys([score, "σ", "f(S)", "γ_S", "Time"], BLANK)
    difference = status = BLANK
    if found := agreement.agreement(grid, row, column, metric):
        printed = {
            key: float(text)
            for key, text in found.published.details.items()
            if key in _DETAILS and text
        }
        theirs = {
            score: number(found.published.value, spec),
            "σ": number(printed.get("spread"), spec),
            "f(S)": number(printed.get("f_s"), ".2f"),
            "γ_S": number(printed.get("gamma_s"), "g"),
            "Time": _duration(printed.get("seconds")),
        }
        difference = number(found.difference, f"+z.{digits_or(4)}f")
        status = Entry(found.status, tone=agreement.TONES[found.status])
    return {
        Column("Data set", left=True): Entry(grid.row_title(row)) if len(grid.rows) > 1 else BLANK,
        Column("Method", left=True): Entry(_method(grid.description.method, column)),
        **{Column(label, "Ours"): entry for label, entry in ours.items()},
        **{Column(label, "Published"): entry for label, entry in theirs.items()},
        Column("Difference"): difference,
        Column("Status", left=True): status,
    }


def _method(stem: str, column: Heading) -> str:
    """The paper names a network's line for the network and its similarity: NN, NN_G."""
    if column.title or not stem:
        return column.label
    _, bar, similarity = column.label.partition("_")
    return stem + bar + similarity


def _duration(seconds: float | None) -> Entry:
    if seconds is None:
        return BLANK
    size, unit = (3600, "h") if seconds >= 3600 else (60, "min") if seconds >= 60 else (1, "s")
    return Entry(
        f"{seconds / size:.{2 if seconds < 1 else 1}f} {unit}", fields={"in seconds": seconds}
    )
