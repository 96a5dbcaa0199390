"""Whether results agree with the numbers that their paper prints.

A pivot's `agreement` has a line for each published number: the columns of published.csv, its `row`
and `column` in the table, and what `_judged` adds.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from simloss.report import caveats
from simloss.report.names import listed
from simloss.report.pivot import Line, Pivot
from simloss.report.results import Record
from simloss.report.table import BLANK, Entry, Row, Table
from simloss.report.tables import hardware_note, wide_rows
from simloss.report.verdicts import sample_of, splits_are_drawn
from simloss.stats.estimates import estimate

REPRODUCED, UNDER_READING = "reproduced", "reproduced under the reading"
DIFFERS, INCOMPARABLE, NOT_RUN = "differs", "not comparable", "not run"
TONES = {
    REPRODUCED: "good",
    UNDER_READING: "same",
    DIFFERS: "bad",
    INCOMPARABLE: "muted",
    NOT_RUN: "muted",
}
RULE = (
    "Reproduced means within the larger of 0.01 (1% for MSE and the distances) and two corrected "
    "standard errors."
)
_MARKS = {REPRODUCED: "≈", UNDER_READING: "≃", DIFFERS: "≠"}
_UNJUDGED: Record = {
    **dict.fromkeys(["ours", "tolerance", "gap", "ours_under_reading"], math.nan),
    **dict.fromkeys(["comparable", "baseline_matches"], False),
    **dict.fromkeys(["reason", "status_under_reading"], ""),
    "status": NOT_RUN,
}


def join(
    pivot: Pivot, published: pd.DataFrame, paper_protocol: str, other: Pivot | None = None
) -> pd.DataFrame:
    """Each published number as printed, or else under the reading that `other` is filled by."""
    found = []
    lines: Any = published.to_dict("records")
    for line in lines:
        place = line["row"], line["column"]
        if not (cell := pivot.at.get(place)) or line["metric"] not in pivot.metrics:
            continue
        ours = _UNJUDGED | _judged(pivot, cell, line, paper_protocol)
        again = other.at.get(place) if other and ours["comparable"] else None
        if other and again and again.wanted != cell.wanted:
            read = _judged(other, again, line, paper_protocol)
            if read.get("comparable"):
                ours |= {"ours_under_reading": read["ours"], "status_under_reading": read["status"]}
                if (ours["status"], read["status"]) == (DIFFERS, REPRODUCED):
                    ours["status"] = UNDER_READING
        found.append(line | ours | {"control": cell.control, "has_baseline": bool(cell.baseline)})
    return pd.DataFrame(found, dtype=object)


def _judged(pivot: Pivot, cell: Line, line: Record, paper_protocol: str) -> Record:
    if failure := pivot.failure(cell):
        return {"status": INCOMPARABLE, "reason": failure}
    if math.isnan(mean := pivot.mean(cell, line["metric"])):
        return {}
    marks = {} if cell.counts else pivot.marks(cell)
    reasons = [
        *(text for mark, text in marks.items() if mark != caveats.STALE),
        cell.incomparable,
        "other hardware" if line["metric"] == "seconds" else "",
        f"protocol={pivot.protocol}" if pivot.protocol != paper_protocol else "",
    ]
    if any(reasons):
        return {"ours": mean, "status": INCOMPARABLE, "reason": ", ".join(filter(None, reasons))}
    found = _distance(pivot, cell.run, cell.splits, line)
    standard = pivot.at.get((cell.row, cell.baseline))
    if standard and standard.counts:
        drawn = splits_are_drawn(pivot.results[standard.run])
        splits = min(cell.splits, standard.splits) if drawn else standard.splits
        matched = _distance(pivot, standard.run, splits, line)
        found["baseline_matches"] = matched["status"] == REPRODUCED
    return found


def _distance(pivot: Pivot, run: str, splits: int, line: Record) -> Record:
    metric = pivot.results.measure(line["metric"])
    sample = sample_of(pivot.results, run, metric.name, splits)
    ours = estimate(sample.values, test_to_train=sample.test_to_train) if sample else estimate([])
    unit = (abs(line["value"]) or 1) if metric.relative else 1
    margin, difference = metric.margin * unit, abs(ours.mean - line["value"])
    tolerance = max(margin, 2 * ours.error) if math.isfinite(ours.error) else margin
    status = REPRODUCED if round(difference, 10) <= tolerance else DIFFERS
    found = {"ours": ours.mean, "tolerance": tolerance, "gap": difference / unit}
    return found | {"status": status, "comparable": True}


def lines_of(pivot: Pivot, *, controls: bool = False) -> list[Line]:
    lines: Any = pivot.agreement.itertuples(index=False)
    return [line for line in lines if controls or not line.control]


def comparable(pivot: Pivot) -> dict[tuple[str, str], Line]:
    """By row and column, the lines in the first metric that can be compared."""
    lines = (line for line in lines_of(pivot) if line.metric == pivot.metrics[0])
    return {(line.row, line.column): line for line in lines if line.comparable}


def share(lines: list[Line]) -> str:
    return f"{sum(line.status == REPRODUCED for line in lines)} of {len(lines)}"


def with_own_numbers(pivots: Iterable[Pivot]) -> list[Pivot]:
    """Without the tables that only repeat another's numbers."""
    return [pivot for pivot in pivots if any(not line.borrowed for line in lines_of(pivot))]


def notes(pivot: Pivot) -> list[str]:
    counts = Counter(line.status for line in lines_of(pivot))
    tally = ", ".join(f"{status} {counts[status]:,}" for status in TONES if counts[status])
    reasons = _reasons(lines_of(pivot))
    why = f" Not comparable because of: {reasons}." if reasons else ""
    return [f"Cells against the paper: {tally}.{why} {RULE}"] if tally else []


def _reasons(lines: list[Line]) -> str:
    return listed(reason for line in lines for reason in line.reason.split(", ") if reason)


def published_table(pivot: Pivot) -> Iterator[Table]:
    """Each mean with the published number and the difference beside it."""
    lines = {(x.row, x.column, x.metric): x for x in lines_of(pivot, controls=True)}

    def entry(cell: Line, metric: str) -> Entry:
        if (line := lines.get((cell.row, cell.column, metric))) is None:
            return BLANK
        spec, difference = f".{pivot.results.measure(metric).digits}f", line.ours - line.value
        fields = {"mean": line.ours, "published": line.value, "difference": difference}
        fields["status"] = line.status
        if math.isnan(line.ours):
            text = pivot.failure(cell) or "–"
            return Entry(text, f"({line.value:{spec}})", tone="muted", fields=fields)
        detail = f"({line.value:{spec}}, {difference:+z{spec}})"
        marks = _MARKS.get(line.status, "") + pivot.own_marks(cell)
        return Entry(f"{line.ours:{spec}}", detail, marks, tone=TONES[line.status], fields=fields)

    key = "Ours, then in brackets the published number and ours minus it. ≈ reproduced, ≠ differs."
    if pivot.reading:
        key += f" ≃ differs, but is reproduced under the reading we infer ({pivot.reading})."
    said = [key, *notes(pivot), *([hardware_note(pivot)] if "seconds" in pivot.metrics else [])]
    if lines:
        rows = wide_rows(pivot, pivot.metrics, entry)
        yield pivot.table("_published", ", beside the paper", rows, said)


def agreement_table(name: str, pivots: Iterable[Pivot]) -> Table:
    """The published cells of each table, counted by their status."""

    def row(title: str, lines: list[Line]) -> Row:
        counts = Counter(line.status for line in lines)
        met = [x for x in lines if x.has_baseline and x.status in (REPRODUCED, UNDER_READING)]
        return {
            "Table": title,
            **{status.removeprefix("reproduced ").capitalize(): counts[status] for status in TONES},
            "Baseline too": f"{sum(x.baseline_matches for x in met)} of {len(met)}" if met else "",
            "Why not comparable": _reasons(lines),
        }

    shown = with_own_numbers(pivots)
    rows = [row(pivot.full_title, lines_of(pivot)) for pivot in shown]
    footer = [row("All", [line for pivot in shown for line in lines_of(pivot)])]
    key = [
        f"{RULE} Under the reading: a cell differs as printed, but is reproduced under the one "
        "reading that we infer for its paper.",
        "Baseline too: of the other methods' reproduced cells, those that our run of the table's "
        "standard loss matches as well, so that the match does not tell which loss was run.",
    ]
    return Table.of(name, "The published cells", rows, footer, notes=key)


def published_cells(pivots: Iterable[Pivot]) -> pd.DataFrame:
    """A line for every published number."""
    lines = [
        line._asdict()
        | {
            "paper": pivot.paper,
            "table": pivot.number or pivot.name,
            "method": pivot.at[line.row, line.column].method,
            "metric": pivot.results.measure(line.metric).label,
            "published": line.value,
            "difference": line.ours - line.value,
            "reading": pivot.reading if line.status_under_reading else "",
            "baseline_matches": "yes" if line.baseline_matches else "",
        }
        for pivot in with_own_numbers(pivots)
        for line in lines_of(pivot)
    ]
    columns = "paper table row method metric ours published difference tolerance status reason"
    columns += " reading ours_under_reading status_under_reading baseline_matches"
    return pd.DataFrame(lines, columns=columns.split())
