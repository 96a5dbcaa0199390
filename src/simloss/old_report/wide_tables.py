"""Tables with a row for each data set and a column for each method."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from simloss.metrics import digits_or, measure
from simloss.old_report import agreement, effects, ranking
from simloss.old_report.descriptions import Heading
from simloss.old_report.evidence import Evidence
from simloss.old_report.grid import Grid
from simloss.old_report.names import listed, metric_in_text, metric_label, protocol_notes
from simloss.old_report.table import BLANK, MISSING, Column, Entry, Table
from simloss.stats.estimates import Estimate, estimate
from simloss.text import counted

_STATUS_MARKS = {agreement.REPRODUCED: "≈", agreement.UNDER_READING: "≃", agreement.DIFFERS: "≠"}

Place = tuple[str, Heading]  # a metric and a column


def scores_table(grid: Grid, _: Evidence) -> Iterator[Table]:
    """Mean ± standard deviation, the best in bold, and the champion's significant wins marked."""
    description, places = grid.description, _places(grid, grid.columns)
    champions = grid.columns_of(description.champion)

    def entry(row: Heading, metric: str, column: Heading) -> Entry:
        result = grid.get(row, column)
        sample = result.sample(column.prefix + metric) if result else None
        if sample is None or np.isnan(sample).any():
            return BLANK if result and column.control else MISSING
        spec, mean = f".{measure(metric).digits}f", float(sample.mean())
        spread = float(sample.std(ddof=1)) if len(sample) > 1 else math.nan
        champion = next((c for c in champions if c.group == column.group), None)
        beaten = champion is not None and ranking.beats(grid, row, champion, column, metric)
        return Entry(
            format(mean, spec),
            marks="•" * beaten + grid.own_marks(row, column),
            detail=f"± {spread:{spec}}" if math.isfinite(spread) and not column.prefix else "",
            bold=is_best(grid, row, column, metric),
            fields={"mean": mean, "sd": spread},
        )

    notes = [
        "Mean ± sample standard deviation over the splits (or over the repeats of a single one)."
    ]
    if champions:
        test = "corrected " * protocol_notes(description.protocol).corrected_test + "paired"
        notes.append(f"• {champions[0].label} is better in a one-sided {test} t-test at 0.05.")
    footer, rank_notes = _rank_footer(grid, places)
    notes += [*rank_notes, *edge_notes(grid), *description.notes]
    yield _table(grid, "", "", places, entry, notes, footer)


def published_table(grid: Grid, _: Evidence) -> Iterator[Table]:
    """Each mean with the published number and the difference beside it."""

    def entry(row: Heading, metric: str, column: Heading) -> Entry:
        if (found := agreement.agreement(grid, row, column, metric)) is None:
            return BLANK
        spec, printed = f".{measure(metric).digits}f", found.published.value
        fields: dict[str, float | str] = {
            "mean": found.ours,
            "published": printed,
            "difference": found.difference,
            "status": found.status,
        }
        if found.status == agreement.NOT_RUN:
            return Entry("–", f"({printed:{spec}})", tone="muted", fields=fields)
        return Entry(
            format(found.ours, spec),
            detail=f"({printed:{spec}}, {found.difference:+z{spec}})",
            marks=_STATUS_MARKS.get(found.status, "") + grid.own_marks(row, column),
            tone=agreement.TONES[found.status] if found.status in _STATUS_MARKS else "",
            fields=fields,
        )

    notes = ["Ours, then in brackets the published number and ours minus it."]
    if agreement.tally(grid).keys() & _STATUS_MARKS.keys():
        notes.append(f"≈ reproduced, ≠ differs. {agreement.RULE}")
    if grid.alternative and agreement.tally(grid)[agreement.UNDER_READING]:
        reading = grid.alternative.description.reading
        notes.append(
            f"≃ differs as shown, but is reproduced under the reading we infer ({reading})."
        )
    notes += [*agreement_notes(grid), *grid.description.notes]
    if "seconds" in grid.description.metrics:
        notes.append(hardware_note(grid))
    places = _places(grid, grid.columns)
    if grid.description.published:
        yield _table(grid, "_published", ", beside the paper", places, entry, notes)


def gains_table(grid: Grid, _: Evidence) -> Iterator[Table]:
    """Each method's gain over the baseline in the first metric, and what its interval says."""
    baseline, metric = grid.baseline, grid.description.metrics[0]
    gains = grid.gains(metric)
    paired = {column for _, column in gains}
    rivals = [
        column
        for column in grid.contenders
        if not column.baseline and (column in paired or grid.description.part != "own")
    ]
    if baseline is None or not gains:
        return

    def entry(row: Heading, metric: str, column: Heading) -> Entry:
        if (row, column) not in gains:
            return MISSING
        return _gain_entry(gains[row, column], metric, grid.own_marks(row, column))

    footer = []
    if len(rows := grid.independent_rows) > 1:
        means = [[gains[r, c].mean for r in rows if (r, c) in gains] for c in rivals]
        overall = [_gain_entry(estimate(each), metric) if each else MISSING for each in means]
        footer = [[*_footer_label(grid, "Mean over data sets"), *overall]]
    counts = Counter[str](gain.outcome(measure(metric).margin) for gain in gains.values())
    size = measure(metric).margin_in_words
    notes = [
        "Positive is better. Brackets hold 95% intervals: the corrected resampled t-test in each "
        "row, not adjusted for their number, and a plain t-test over data sets.",
        f"↑ better, ↓ worse, = equivalent (the whole interval lies within {size}), ? inconclusive. "
        f"Here: {', '.join(f'{counts[name]} {name}' for name in effects.OUTCOME_TONES)}.",
    ]
    notes += grid.interval_notes()
    title = f": gain in {metric_in_text(metric)} over {baseline.label}"
    title += " in each block" * bool(baseline.group)
    if matched := [(c, c.against) for c in rivals if c.against and c.against != baseline]:
        title = f": gain in {metric_in_text(metric)} over each column's baseline"
        pairs = "; ".join(f"{column.label} with {other.label}" for column, other in matched)
        notes.append(
            f"Compared like for like: {pairs}. The rest are compared with {baseline.label}."
        )
    if unpaired := [c.label for c in grid.contenders if not c.baseline and c not in rivals]:
        notes.append(f"Not compared, for sharing no splits with a baseline: {listed(unpaired)}.")
    yield _table(grid, "_gains", title, [(metric, c) for c in rivals], entry, notes, footer)


def is_best(grid: Grid, row: Heading, column: Heading, metric: str) -> bool:
    """Ties at the printed precision are all best."""
    rivals = [c for c in grid.contenders if c.group == column.group]
    spec = f".{measure(metric).digits}f"
    means = {c: float(format(grid.mean(row, c, metric), spec)) for c in rivals}
    finite = [mean for mean in means.values() if math.isfinite(mean)]
    if not measure(metric).ranked or len(finite) < 2:
        return False
    return means.get(column) == (max if measure(metric).higher_is_better else min)(finite)


def agreement_notes(grid: Grid) -> list[str]:
    if not (counts := agreement.tally(grid)):
        return []
    reasons = agreement.reasons(grid)
    why = f" Not comparable because of: {reasons}." if reasons else ""
    matched, of = agreement.matched_by_baseline(grid)
    if grid.baseline and of:
        why += f" Our {grid.baseline.label} matches {matched} of the other methods' {of} too."
    return [f"Cells against the paper: {agreement.spell_tally(counts)}.{why}"]


def hardware_note(grid: Grid) -> str:
    hardware = listed(result.facts.hardware or "unknown" for result in grid.results.values())
    note = f"Our times are from: {hardware or 'no run yet'}. Compare times within one machine only."
    on_cards = any(result.facts.device != "cpu" for result in grid.results.values())
    return note + " A time on a GPU includes waiting for the jobs that shared it." * on_cards


def edge_notes(grid: Grid) -> list[str]:
    runs = [result for (_, column), result in grid.results.items() if not column.control]
    notes = []
    if at_edge := sum(result.facts.at_edge > 0 for result in runs):
        notes.append(
            f"In {at_edge} of {counted(len(runs), 'run')} a split chose a value at its grid's edge."
        )
    if warned := sum(result.facts.warnings > 0 for result in runs):
        notes.append(f"{warned} of {counted(len(runs), 'run')} stored a warning.")
    return notes


def _gain_entry(gain: Estimate, metric: str, marks: str = "") -> Entry:
    outcome, (low, high) = gain.outcome(measure(metric).margin), gain.interval
    return Entry(
        effects.spell_gain(gain.mean, metric),
        detail=effects.spell_bounds(gain.interval, metric),
        marks={"better": "↑", "worse": "↓", "equivalent": "="}.get(outcome, "?") + marks,
        tone=effects.OUTCOME_TONES[outcome],
        fields={"gain": gain.mean, "low": low, "high": high, "outcome": outcome},
    )


def _places(grid: Grid, columns: list[Heading]) -> list[Place]:
    return [(metric, column) for metric in grid.description.metrics for column in columns]


def _numbered(grid: Grid) -> bool:
    return all(row.number for row in grid.rows)


def _footer_label(grid: Grid, text: str) -> list[Entry]:
    return [*([BLANK] if _numbered(grid) else []), Entry(text)]


def _rank_footer(grid: Grid, places: list[Place]) -> tuple[list[list[Entry]], list[str]]:
    metrics = grid.description.metrics
    rankings = {m: found for m in metrics if (found := ranking.rank_grid(grid, m))}
    datasets = [row.dataset for row in grid.rows if grid.description.part != "own"]
    if not rankings or len(set(datasets)) < len(datasets):
        return [], grid.repeat_notes()  # rows that share a data set are not independent
    scores = {metric: ranking.complete_scores(grid, metric) for metric in rankings}
    means, ranks = _footer_label(grid, "Mean"), _footer_label(grid, "Average rank")
    for metric, column in places:
        kept = [
            r for r in grid.rows if metric in scores and grid.row_title(r) in scores[metric].index
        ]
        mean = float(np.mean([grid.mean(row, column, metric) for row in kept] or [math.nan]))
        means.append(Entry(f"{mean:.{digits_or(4)}f}") if math.isfinite(mean) else BLANK)
        rank = rankings[metric].ranks.get(column.full_label) if metric in rankings else None
        ranks.append(Entry(f"{rank:.2f}") if rank else BLANK)
    notes = [f"{metric_label(m)}: {ranking.spell_ranking(found)}" for m, found in rankings.items()]
    if left_out := [
        title
        for title in map(grid.row_title, grid.independent_rows)
        if any(title not in kept.index for kept in scores.values())
    ]:
        notes.append(f"Left out of the means and ranks for their gaps: {listed(left_out)}.")
    notes += grid.repeat_notes()
    # Errors and distances are on each data set's own scale, so their mean says nothing.
    return [ranks] if any(measure(m).relative for m in metrics) else [means, ranks], notes


def _table(
    grid: Grid,
    suffix: str,
    subtitle: str,
    places: list[Place],
    entry: Callable[[Heading, str, Heading], Entry],
    notes: list[str],
    footer: list[list[Entry]] | None = None,
) -> Table:
    description, numbered = grid.description, _numbered(grid)
    columns = [
        *([Column("Row")] if numbered else []),
        Column("Data set", left=True),
        *(Column(c.label, ", ".join(filter(None, (metric_label(m), c.group)))) for m, c in places),
    ]
    rows = [
        [
            *([Entry(row.number)] if numbered else []),
            Entry(grid.row_title(row), marks=grid.row_marks(row)),
            *(entry(row, metric, column) for metric, column in places),
        ]
        for row in grid.rows
    ]
    notes = [*notes, *grid.notes()]
    misnamed = [f"row {row.number} {row.misnamed}" for row in grid.rows if row.misnamed]
    if misnamed and description.number:
        notes.append(f"The paper calls {listed(misnamed)}; our names are what we infer it used.")
    title = f"{description.full_title}{subtitle} ({description.protocol}){grid.warning}"
    return Table(description.name + suffix, title, columns, rows, footer or [], notes)
