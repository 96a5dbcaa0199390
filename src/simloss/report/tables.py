"""The tables that a pivot can be shown as."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from simloss.metrics import MEASURES, Metric, digits_or
from simloss.report import numbers, ranking
from simloss.report.names import listed, metric_in_text, protocol_notes, series
from simloss.report.pivot import Line, Pivot
from simloss.report.table import BLANK, MISSING, Column, Entry, Table, number
from simloss.report.verdicts import TONES, gain, over_datasets
from simloss.stats.estimates import ALPHA, Estimate
from simloss.stats.ranks import ranks_by_row
from simloss.text import counted

Place = tuple[str, Line]  # a metric and a column

_SPREAD = "Mean ± sample standard deviation over the splits, or over the seeds of a single one."
_OUTCOME_MARKS = {"better": "↑", "worse": "↓", "equivalent": "=", "inconclusive": "?"}
_CONDITIONS_SIDE_BY_SIDE = 4


def scores_table(pivot: Pivot) -> Iterator[Table]:
    """The best in bold, and the champion's significant wins marked."""
    places = [(metric, column) for metric in pivot.metrics for column in pivot.columns]
    best = {metric: pivot.best(metric) for metric in pivot.metrics}
    champions = {c.group: c for c in reversed(pivot.contenders) if c.loss == pivot.champion}

    def entry(cell: Line, metric: str) -> Entry:
        found = score(pivot, cell, metric, best[metric])
        champion = champions.get(cell.group)
        beaten = champion and wins(pivot, pivot.at[cell.row, champion.column], cell, metric)
        return replace(found, marks=f"•{found.marks}") if beaten else found

    notes = [_SPREAD]
    for champion in list(champions.values())[:1]:
        test = "corrected paired" if protocol_notes(pivot.protocol).corrected_test else "paired"
        notes.append(f"• {champion.method} is better in a one-sided {test} t-test at {ALPHA:g}.")
    footer, rank_notes = _ranks(pivot, places)
    yield wide_table(
        pivot, "", "", places, entry, [*notes, *rank_notes, *edge_notes(pivot)], footer
    )


def score(
    pivot: Pivot, cell: Line, metric: str, best: set[tuple[str, str]], *, percent: bool = False
) -> Entry:
    if failure := pivot.failure(cell):
        return BLANK if cell.prefix else Entry(failure, tone="bad", fields={"failure": failure})
    sample = pivot.results.sample(cell.run, cell.prefix + metric, cell.splits)
    if sample is None or np.isnan(sample).any():
        return BLANK if cell.run and cell.control else MISSING
    found = numbers.score_entry(sample, pivot.results.measure(metric), percent=percent)
    detail = "" if cell.prefix else found.detail
    return replace(
        found, detail=detail, marks=pivot.own_marks(cell), bold=(cell.row, cell.column) in best
    )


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
    if not gains:
        return

    def spelt(found: Estimate, marks: str = "") -> Entry:
        outcome, (low, high) = found.outcome(metric.margin), found.interval
        return replace(
            numbers.gain_entry(found.mean, found.interval, metric),
            marks=_OUTCOME_MARKS[outcome] + marks,
            tone=TONES.get(outcome, ""),
            fields={"gain": found.mean, "low": low, "high": high, "outcome": outcome},
        )

    def entry(cell: Line, _: str) -> Entry:
        if failure := pivot.failure(cell):
            return Entry(failure, tone="bad", fields={"outcome": failure})
        found = gains.get((cell.row, cell.column))
        return spelt(found, pivot.own_marks(cell)) if found else MISSING

    def overall(column: Line) -> Entry:
        cells = [pivot.at[row.row, column.column] for row in pivot.rows]
        if failed := [cell for cell in cells if pivot.failure(cell)]:
            return entry(failed[0], "")
        found = [g.mean for c in cells if c.independent and (g := gains.get((c.row, c.column)))]
        return spelt(over_datasets(found, metric)) if found else MISSING

    footer = []
    if len({cell.row for cell in pivot.filled if cell.independent}) > 1:
        footer = [[*_footer_label(pivot, "Mean over data sets"), *map(overall, rivals)]]
    counts = Counter[str](found.outcome(metric.margin) for found in gains.values())
    notes = [
        "Positive is better. Brackets hold 95% intervals, not adjusted for their number: over "
        "the splits or the test rows in each row, and from a t-test over data sets in the last.",
        f"↑ better, ↓ worse, = equivalent (the whole interval lies within "
        f"{numbers.spell_margin(metric)}), ? inconclusive. "
        f"Here: {', '.join(f'{counts[name]} {name}' for name in _OUTCOME_MARKS)}.",
    ]
    baselines = list(dict.fromkeys(column.baseline for column in rivals))
    if len(baselines) > 1:
        notes.append(f"Compared: {'; '.join(f'{c.column} with {c.baseline}' for c in rivals)}.")
    over = baselines[0] if len(baselines) == 1 else "each column's baseline"
    title = f": gain in {metric_in_text(metric)} over {over}{numbers.gain_unit(metric)}"
    places = [(metric.name, column) for column in rivals]
    yield wide_table(pivot, "_gains", title, places, entry, notes, footer)


def metrics_table(pivot: Pivot) -> Iterator[Table]:
    """Every stored metric, with a row for each data set and method."""
    stored = {name for cell in pivot.filled for name in pivot.results.fits(cell.run)}
    own = [name for run in pivot.runs for name in run["metrics"]]
    usual = [name for name, each in MEASURES.items() if isinstance(each, Metric)]
    metrics = [pivot.results.measure(n) for n in dict.fromkeys([*usual, *own]) if n in stored]
    if len(metrics) <= len(pivot.metrics):
        return
    best = {metric.name: pivot.best(metric.name) for metric in metrics}

    def entry(cell: Line, name: str, digits: int) -> Entry:
        if math.isnan(mean := pivot.mean(cell, name)):
            return Entry(pivot.failure(cell), tone="bad") if pivot.failure(cell) else MISSING
        bold = (cell.row, cell.column) in best[name]
        return Entry(f"{mean:.{digits}f}", bold=bold, fields={"": mean})

    rows = [
        [
            Entry(cell.row, marks=pivot.row_marks[cell.row]),
            Entry(cell.column, marks=pivot.own_marks(cell)),
            *(entry(cell, metric.name, metric.digits) for metric in metrics),
        ]
        for cell in pivot.filled
    ]
    ranks = [average_ranks(pivot, metric.name) for metric in metrics]
    footer = [
        [Entry("Average rank"), Entry(c.column), *(number(r.get(c.column), ".2f") for r in ranks)]
        for c in (pivot.contenders if any(ranks) else ())
    ]
    columns = [Column("Data set", left=True), Column("Method", left=True)]
    for metric in metrics:
        group = "Probabilities" if getattr(metric, "needs_probabilities", 0) else "Predictions"
        group = "After temperature scaling" if metric.name.endswith("_scaled") else group
        columns.append(Column(f"{metric.label} {'↑' if metric.higher_is_better else '↓'}", group))
    notes = [
        "Means over the splits. ↑ higher is better, ↓ lower is better. A scaled metric uses a "
        "temperature that was fitted on the validation rows.",
        *pivot.closing_notes(),
    ]
    title = f"{pivot.full_title}: every metric {pivot.setting}"
    yield Table(f"{pivot.name}_metrics", title, columns, rows, footer, notes, caption=pivot.caption)


def by_condition_table(pivot: Pivot) -> Iterator[Table]:
    """The table of a paper on noisy labels: a row for each loss, a column for each condition."""
    stored = {name for cell in pivot.filled for name in pivot.results.fits(cell.run)}
    first = pivot.metrics[0]
    epochs = {run.get("protocol.epoch", "") for run in pivot.runs if "trainer.epochs" in run}
    shown = {first: {"best": ", chosen epoch", "last": ", last epoch"}.get(series(epochs), "")}
    at_last = [name for name in (f"{first}_last", "accuracy_last", "mse_last") if name in stored]
    if at_last and epochs != {"last"}:
        shown[at_last[0]] = ", last epoch"
    groups = {}
    for name, when in shown.items():
        metric = pivot.results.measure(name.removesuffix("_last"))
        unit = " (%)" if numbers.in_percent(metric) else ""
        groups[name] = metric.label + unit + (", last epoch" if name.endswith("_last") else when)
    best = {name: pivot.best(name) for name in shown}
    conditions = list(dict.fromkeys(row.condition for row in pivot.rows))
    datasets = list(dict.fromkeys(row.data for row in pivot.rows))
    cells = {(c.data, c.column, c.condition): c for c in pivot.at.values()}

    def entry(place: tuple[str, str, str], name: str) -> Entry:
        if (cell := cells.get(place)) is None:
            return MISSING
        found = score(pivot, cell, name, best[name], percent=True)
        return replace(found, marks=pivot.row_marks[cell.row] + found.marks)

    several = len(datasets) > 1
    rows = [
        [
            *([Entry(data)] if several else []),
            Entry(column.column),
            *(entry((data, column.column, each), name) for name in shown for each in conditions),
        ]
        for data in datasets
        for column in pivot.contenders
    ]
    columns = [
        *([Column("Data set", left=True)] if several else []),
        Column("Loss", left=True),
        *(Column(condition, groups[name]) for name in shown for condition in conditions),
    ]
    title = pivot.full_title if several or pivot.paper else f"{pivot.title} on {datasets[0]}"
    yield Table(
        f"{pivot.name}_by_condition",
        f"{title} {pivot.setting}",
        columns,
        rows,
        notes=[_SPREAD, *pivot.closing_notes()],
        side_by_side=len(conditions) <= _CONDITIONS_SIDE_BY_SIDE,
        caption=pivot.caption,
    )


def average_ranks(pivot: Pivot, name: str) -> dict[str, float]:
    scores, metric = pivot.complete_scores(name), pivot.results.measure(name)
    if min(scores.shape) < 2 or not metric.ranked:
        return {}
    ranks = ranks_by_row(scores, higher_is_better=metric.higher_is_better).mean()
    return {str(column): float(rank) for column, rank in ranks.items()}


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


def wide_table(
    pivot: Pivot,
    suffix: str,
    subtitle: str,
    places: list[Place],
    entry: Callable[[Line, str], Entry],
    notes: list[str],
    footer: list[list[Entry]] | None = None,
) -> Table:
    """A row for each data set, and a column for each of `places`."""
    numbered = all(row.number for row in pivot.rows)
    columns = [*([Column("Row")] if numbered else []), Column("Data set", left=True)]
    for metric, column in places:
        group = ", ".join(filter(None, (pivot.results.measure(metric).label, column.group)))
        columns.append(Column(column.method, group))
    rows = [
        [
            *([Entry(row.number)] if numbered else []),
            Entry(row.row, marks=pivot.row_marks[row.row]),
            *(entry(pivot.at[row.row, column.column], metric) for metric, column in places),
        ]
        for row in pivot.rows
    ]
    title = f"{pivot.full_title}{subtitle} {pivot.setting}"
    notes = [*notes, *pivot.closing_notes()]
    return Table(
        pivot.name + suffix, title, columns, rows, footer or [], notes, caption=pivot.caption
    )


def _footer_label(pivot: Pivot, text: str) -> list[Entry]:
    return [*([BLANK] if all(row.number for row in pivot.rows) else []), Entry(text)]


def _ranks(pivot: Pivot, places: list[Place]) -> tuple[list[list[Entry]], list[str]]:
    """The lines under a table of scores, and their notes."""
    metrics = {name: pivot.results.measure(name) for name in pivot.metrics}
    scores = {name: pivot.complete_scores(name) for name in metrics}
    tested = {n: found for n in metrics if (found := ranking.rank_scores(scores[n], metrics[n]))}
    if not tested:
        return [], []
    means, ranks = _footer_label(pivot, "Mean"), _footer_label(pivot, "Average rank")
    for name, column in places:
        values = [pivot.mean(pivot.at[row, column.column], name) for row in scores[name].index]
        means.append(number(float(np.mean(values)) if values else None, f".{digits_or(4)}f"))
        ranks.append(
            number(tested[name].ranks.get(column.column) if name in tested else None, ".2f")
        )
    notes = [f"{metrics[n].label}: {ranking.spell_ranking(found)}" for n, found in tested.items()]
    if left_out := [
        cell.row
        for cell in pivot.filled
        if cell.independent and any(cell.row not in scores[name].index for name in tested)
    ]:
        notes.append(f"Left out of the means and ranks for their gaps: {listed(left_out)}.")
    # Errors and distances are on each data set's own scale, so their mean says nothing.
    return [ranks] if any(each.relative for each in metrics.values()) else [means, ranks], notes
