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
from simloss.report.table import BLANK, Column, Entry, Table, number
from simloss.report.tables import hardware_note, wide_table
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
        place, metric = (line["row"], line["column"]), line["metric"]
        if place not in pivot.at or metric not in pivot.metrics:
            continue
        cell = pivot.at[place]
        ours = _judged(pivot, cell, line, paper_protocol)
        again = other.at.get(place) if other and ours["comparable"] else None
        if other and again and again.wanted != cell.wanted:
            read = _judged(other, again, line, paper_protocol)
            if read["comparable"]:
                ours |= {"ours_under_reading": read["ours"], "status_under_reading": read["status"]}
                if (ours["status"], read["status"]) == (DIFFERS, REPRODUCED):
                    ours["status"] = UNDER_READING
        found.append(line | ours | {"control": cell.control, "is_baseline": cell.is_baseline})
    return pd.DataFrame(found, dtype=object)


def lines_of(pivot: Pivot, *, controls: bool = False) -> list[Line]:
    lines: Any = pivot.agreement.itertuples(index=False)
    return [line for line in lines if controls or not line.control]


def _judged(pivot: Pivot, cell: Line, line: Record, paper_protocol: str) -> Record:
    metric, results = line["metric"], pivot.results
    if failure := pivot.failure(cell):
        return _UNJUDGED | {"status": INCOMPARABLE, "reason": failure}
    if math.isnan(mean := pivot.mean(cell, metric)):
        return dict(_UNJUDGED)
    excluding = [] if cell.counts else pivot.marks(cell).items()
    reasons = [
        *(text for mark, text in excluding if mark != caveats.STALE),
        cell.incomparable,
        "other hardware" if metric == "seconds" else "",
        f"protocol={pivot.protocol}" if pivot.protocol != paper_protocol else "",
    ]
    if any(reasons):
        reason = ", ".join(filter(None, reasons))
        return _UNJUDGED | {"ours": mean, "status": INCOMPARABLE, "reason": reason}
    found = _UNJUDGED | _distance(pivot, cell.run, cell.splits, line)
    standard = pivot.at.get((cell.row, cell.baseline))
    if standard and standard.counts and not math.isnan(pivot.mean(standard, metric)):
        drawn = splits_are_drawn(results[standard.run])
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
    return {
        "ours": ours.mean,
        "tolerance": tolerance,
        "gap": difference / unit,
        "status": REPRODUCED if round(difference, 10) <= tolerance else DIFFERS,
        "comparable": True,
    }


def share(lines: list[Line]) -> str:
    return f"{sum(line.status == REPRODUCED for line in lines)} of {len(lines)}"


def with_own_numbers(pivots: Iterable[Pivot]) -> list[Pivot]:
    """Without the tables that only repeat another's numbers."""
    return [pivot for pivot in pivots if any(not line.borrowed for line in lines_of(pivot))]


def notes(pivot: Pivot) -> list[str]:
    if not (lines := lines_of(pivot)):
        return []
    counts = Counter(line.status for line in lines)
    tally = ", ".join(f"{status} {counts[status]:,}" for status in TONES if counts[status])
    text = f"Cells against the paper: {tally}."
    if reasons := _reasons(lines):
        text += f" Not comparable because of: {reasons}."
    matched, of = _matched_by_baseline(pivot)
    if of:
        text += f" Our baseline matches {matched} of the other methods' {of} too."
    return [text, RULE] if any(line.comparable for line in lines) else [text]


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
        return Entry(
            format(line.ours, spec),
            f"({line.value:{spec}}, {difference:+z{spec}})",
            _MARKS.get(line.status, "") + pivot.own_marks(cell),
            tone=TONES[line.status] if line.status in _MARKS else "",
            fields=fields,
        )

    key = [
        "Ours, then in brackets the published number and ours minus it. ≈ reproduced, ≠ differs."
    ]
    if any(line.status == UNDER_READING for line in lines.values()):
        key.append(f"≃ differs, but is reproduced under the reading we infer ({pivot.reading}).")
    key += [*notes(pivot), *([hardware_note(pivot)] if "seconds" in pivot.metrics else [])]
    places = [(metric, column) for metric in pivot.metrics for column in pivot.columns]
    if lines:
        yield wide_table(pivot, "_published", ", beside the paper", places, entry, key)


def agreement_table(name: str, pivots: Iterable[Pivot]) -> Table:
    """The published cells of each table, counted by their status."""

    def row(title: str, lines: list[Line], matched: int, of: int, reasons: str) -> list[Entry]:
        counts = Counter(line.status for line in lines)
        return [
            Entry(title),
            *(Entry(str(counts[s]), tone=TONES[s] if counts[s] else "muted") for s in TONES),
            Entry(f"{matched} of {of}" if of else ""),
            Entry(reasons),
        ]

    shown = with_own_numbers(pivots)
    matches = [_matched_by_baseline(pivot) for pivot in shown]
    rows = [
        row(pivot.full_title, lines_of(pivot), *matched, _reasons(lines_of(pivot)))
        for pivot, matched in zip(shown, matches, strict=True)
    ]
    every = [line for pivot in shown for line in lines_of(pivot)]
    footer = [row("All", every, sum(m for m, _ in matches), sum(of for _, of in matches), "")]
    columns = [
        Column("Table", left=True),
        *(Column(status.removeprefix("reproduced ").capitalize()) for status in TONES),
        Column("Baseline too"),
        Column("Why not comparable", left=True),
    ]
    readings = {pivot.paper: pivot.reading for pivot in shown if pivot.reading}
    key = [
        RULE,
        *(
            f"One reading, which we infer, serves all of {paper}'s cells ({reading}). A cell "
            "counts there if it differs as printed."
            for paper, reading in readings.items()
        ),
        "Baseline too: of the other methods' reproduced cells, those that our run of the table's "
        "standard loss matches as well, so that the match does not tell which loss was run.",
    ]
    return Table(name, "The published cells", columns, rows, footer, key)


def cells_table(pivots: Iterable[Pivot]) -> Table:
    """A line for every published number."""
    rows = [
        [
            *map(Entry, (pivot.paper, pivot.number or pivot.name, line.row)),
            Entry(pivot.at[line.row, line.column].method),
            Entry(pivot.results.measure(line.metric).label),
            *map(number, (line.ours, line.value, line.ours - line.value, line.tolerance)),
            *map(
                Entry,
                (line.status, line.reason, pivot.reading if line.status_under_reading else ""),
            ),
            number(line.ours_under_reading),
            *map(Entry, (line.status_under_reading, "yes" if line.baseline_matches else "")),
        ]
        for pivot in with_own_numbers(pivots)
        for line in lines_of(pivot)
    ]
    labels = "paper table row method metric ours published difference tolerance status reason"
    labels += " reading ours_under_reading status_under_reading baseline_matches"
    return Table("published_cells", "Every published cell", [*map(Column, labels.split())], rows)


def _reasons(lines: list[Line]) -> str:
    return listed(reason for line in lines for reason in line.reason.split(", ") if reason)


def _matched_by_baseline(pivot: Pivot) -> tuple[int, int]:
    """Of the other methods' reproduced cells, how many our baseline's run matches too."""
    cells = [
        line.baseline_matches
        for line in lines_of(pivot)
        if pivot.at[line.row, line.column].baseline and line.status in (REPRODUCED, UNDER_READING)
    ]
    return sum(cells), len(cells)
