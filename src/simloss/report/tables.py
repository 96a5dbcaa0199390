"""The tables that a pivot can be shown as."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from simloss.metrics import MEASURES, Metric
from simloss.report import numbers, ranking
from simloss.report.names import listed, metric_in_text, protocol_notes, series
from simloss.report.pivot import Line, Pivot
from simloss.report.table import BLANK, MISSING, Entry, Row, Table, number
from simloss.report.verdicts import TONES, gain, over_datasets
from simloss.stats.estimates import ALPHA, Estimate
from simloss.text import counted

_SPREAD = "Mean ± sample standard deviation over the splits, or over the seeds of a single one."
_OUTCOME_MARKS = {"better": "↑", "worse": "↓", "equivalent": "=", "inconclusive": "?"}
_CONDITIONS_SIDE_BY_SIDE = 4


def wide_rows(
    pivot: Pivot, metrics: list[str], entry: Callable[[Line, str], Entry | None]
) -> list[Row]:
    """A row for each data set, and a column for each metric and method that `entry` fills."""
    numbered = all(row.number for row in pivot.rows)
    return [
        ({"Row": cells[0].number} if numbered else {})
        | {"Data set": Entry(row, marks=pivot.row_marks[row])}
        | {_heading(pivot, c, m): found for m in metrics for c in cells if (found := entry(c, m))}
        for row, cells in pivot.by_row.items()
    ]


def _heading(pivot: Pivot, cell: Line, metric: str) -> tuple[str, str]:
    return ", ".join(filter(None, (pivot.results.measure(metric).label, cell.group))), cell.method


def _score(pivot: Pivot, cell: Line, metric: str, *, percent: bool = False) -> Entry:
    if failure := pivot.failure(cell):
        return BLANK if cell.prefix else Entry(failure, tone="bad", fields={"failure": failure})
    sample = pivot.results.sample(cell.run, cell.prefix + metric, cell.splits)
    if sample is None or np.isnan(sample).any():
        return BLANK if cell.run and cell.control else MISSING
    found = numbers.score_entry(sample, pivot.results.measure(metric), percent=percent)
    detail, bold = "" if cell.prefix else found.detail, pivot.is_best(cell, metric)
    return replace(found, detail=detail, marks=pivot.own_marks(cell), bold=bold)


def scores_table(pivot: Pivot) -> Iterator[Table]:
    """The best in bold, the champion's significant wins marked, and means and ranks below."""
    champions = {c.group: c for c in reversed(pivot.contenders) if c.loss == pivot.champion}

    def entry(cell: Line, metric: str) -> Entry:
        found, champion = _score(pivot, cell, metric), champions.get(cell.group)
        beaten = champion and wins(pivot, pivot.at[cell.row, champion.column], cell, metric)
        return replace(found, marks=f"•{found.marks}") if beaten else found

    notes = [_SPREAD, *edge_notes(pivot)]
    for champion in list(champions.values())[:1]:
        test = "corrected paired" if protocol_notes(pivot.protocol).corrected_test else "paired"
        notes.append(f"• {champion.method} is better in a one-sided {test} t-test at {ALPHA:g}.")
    means: Row = {"Data set": "Mean"}
    ranks: Row = {"Data set": "Average rank"}
    for metric in map(pivot.results.measure, pivot.metrics):
        scores = pivot.complete_scores(metric.name)
        if tested := ranking.rank_scores(scores, metric):
            notes.append(f"{metric.label}: {ranking.spell_ranking(tested)}")
            if gaps := [c.row for c in pivot.filled if c.independent and c.row not in scores.index]:
                notes.append(f"Left out of the means and ranks for their gaps: {listed(gaps)}.")
            for column in pivot.columns:
                heading = _heading(pivot, column, metric.name)
                ranks[heading] = number(tested.ranks.get(column.column), ".2f")
                if not metric.relative:  # which is on each data set's own scale
                    cells = (pivot.at[row, column.column] for row in scores.index)
                    means[heading] = np.mean([pivot.mean(cell, metric.name) for cell in cells])
    footer = [line for line in (means, ranks) if len(line) > 1]
    yield pivot.table("", "", wide_rows(pivot, pivot.metrics, entry), notes, footer=footer)


def wins(pivot: Pivot, winner: Line, loser: Line, metric: str) -> bool:
    """A one-sided paired t-test: corrected, unless the protocol's paper does without."""
    corrected = protocol_notes(pivot.protocol).corrected_test
    found = gain(pivot.results, winner.run, loser.run, metric, corrected=corrected)
    return found is not None and winner.splits == loser.splits and found.p_positive < ALPHA


def gains_table(pivot: Pivot) -> Iterator[Table]:
    """Each method's gain over its baseline in the first metric, and what its interval says."""
    metric = pivot.results.measure(pivot.metrics[0])
    rivals = [column for column in pivot.contenders if column.baseline]
    gains = {(c.row, c.column): g for c in pivot.filled if (g := pivot.gain(c, metric.name))}

    def spelt(found: Estimate, marks: str = "") -> Entry:
        outcome, (low, high) = found.outcome(metric.margin), found.interval
        return replace(
            numbers.gain_entry(found.mean, found.interval, metric),
            marks=_OUTCOME_MARKS[outcome] + marks,
            tone=TONES.get(outcome, ""),
            fields={"gain": found.mean, "low": low, "high": high, "outcome": outcome},
        )

    def entry(cell: Line, _: str) -> Entry | None:
        if cell.control or not cell.baseline:
            return None
        if failure := pivot.failure(cell):
            return Entry(failure, tone="bad", fields={"outcome": failure})
        found = gains.get((cell.row, cell.column))
        return spelt(found, pivot.own_marks(cell)) if found else MISSING

    def overall(column: Line) -> Entry | None:
        cells = [cell for cell in pivot.filled if cell.column == column.column]
        if failed := next(filter(pivot.failure, cells), None):
            return entry(failed, metric.name)
        found = [g.mean for c in cells if c.independent and (g := gains.get((c.row, c.column)))]
        return spelt(over_datasets(found, metric)) if found else MISSING

    means: Row = {_heading(pivot, column, metric.name): overall(column) for column in rivals}
    several = len({cell.row for cell in pivot.filled if cell.independent}) > 1
    notes = [
        "Positive is better. Brackets hold 95% intervals, not adjusted for their number. ↑ better, "
        f"↓ worse, = equivalent (within {numbers.spell_margin(metric)}), ? inconclusive."
    ]
    baselines = list(dict.fromkeys(column.baseline for column in rivals))
    if len(baselines) > 1:
        notes.append(f"Compared: {'; '.join(f'{c.column} with {c.baseline}' for c in rivals)}.")
    title = f": gain in {metric_in_text(metric)} over {series(baselines, 'or')}"
    if gains:
        rows = wide_rows(pivot, [metric.name], entry)
        footer = [means | {"Data set": "Mean over data sets"}] if several else []
        yield pivot.table("_gains", title + numbers.gain_unit(metric), rows, notes, footer=footer)


def metrics_table(pivot: Pivot) -> Iterator[Table]:
    """Every stored metric, with a row for each data set and method."""
    own = [name for run in pivot.runs for name in run["metrics"]]
    usual = [name for name, each in MEASURES.items() if isinstance(each, Metric)]
    names = [name for name in dict.fromkeys([*usual, *own]) if name in pivot.stored_metrics]
    rows: list[Row] = [
        {
            "Data set": Entry(cell.row, marks=pivot.row_marks[cell.row]),
            "Method": Entry(cell.column, marks=pivot.own_marks(cell)),
        }
        for cell in pivot.filled
    ]
    for metric in map(pivot.results.measure, names):
        group = "Probabilities" if getattr(metric, "needs_probabilities", 0) else "Predictions"
        group = "After temperature scaling" if metric.name.endswith("_scaled") else group
        heading = group, f"{metric.label} {'↑' if metric.higher_is_better else '↓'}"
        for row, cell in zip(rows, pivot.filled, strict=True):
            mean, bold = pivot.mean(cell, metric.name), pivot.is_best(cell, metric.name)
            found = replace(number(mean, f".{metric.digits}f"), bold=bold)
            row[heading] = (pivot.failure(cell) or MISSING) if math.isnan(mean) else found
    note = "Means over the splits. ↑ higher is better, ↓ lower is better. A scaled metric uses a "
    note += "temperature that was fitted on the validation rows."
    if len(names) > len(pivot.metrics):
        yield pivot.table("_metrics", ": every metric", rows, [note])


def by_condition_table(pivot: Pivot) -> Iterator[Table]:
    """The table of a paper on noisy labels: a row for each loss, a column for each condition."""
    first = pivot.metrics[0]
    epochs = {run.get("protocol.epoch", "") for run in pivot.runs if "trainer.epochs" in run}
    shown = {first: {"best": ", chosen epoch", "last": ", last epoch"}.get(series(epochs), "")}
    wanted = (first, f"{first}_last", "accuracy_last", "mse_last")
    at_last = [name for name in wanted if name.endswith("_last") and name in pivot.stored_metrics]
    if at_last and epochs != {"last"}:
        shown[at_last[0]] = ", last epoch"
    conditions = dict.fromkeys(row.condition for row in pivot.rows)
    datasets = dict.fromkeys(row.data for row in pivot.rows)
    rows: dict[tuple[str, str], Row] = {
        (data, each.column): ({"Data set": data} if len(datasets) > 1 else {})
        | {"Loss": each.column}
        for data in datasets
        for each in pivot.contenders
    }
    for name, when in shown.items():
        metric = pivot.results.measure(name.removesuffix("_last"))
        group = metric.label + (" (%)" if numbers.in_percent(metric) else "") + when
        for row in rows.values():
            row |= {(group, condition): MISSING for condition in conditions}
        for cell in (cell for cell in pivot.at.values() if not cell.control):
            found = _score(pivot, cell, name, percent=True)
            found = replace(found, marks=pivot.row_marks[cell.row] + found.marks)
            rows[cell.data, cell.column][group, cell.condition] = found
    title = "" if len(datasets) > 1 or pivot.paper else f" on {series(datasets)}"
    narrow = len(conditions) <= _CONDITIONS_SIDE_BY_SIDE
    yield pivot.table("_by_condition", title, [*rows.values()], [_SPREAD], side_by_side=narrow)


def edge_notes(pivot: Pivot) -> list[str]:
    at_edge = sum(run["at_edge"] > 0 for run in pivot.runs)
    runs = counted(len(pivot.runs), "run")
    return [f"In {at_edge} of {runs} a split chose a value at its grid's edge."] if at_edge else []


def hardware_note(pivot: Pivot) -> str:
    hardware = listed(run["hardware"] or "unknown hardware" for run in pivot.runs)
    note = f"Our times are from {hardware}. Compare times within one machine only."
    if any(run["device"] != "cpu" for run in pivot.runs):
        note += " A time on a GPU includes waiting for the jobs that shared it."
    return note
