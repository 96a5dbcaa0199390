"""A sweep's verdicts in words: each loss against the standard one and its best rival."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from simloss.old_report import effects
from simloss.old_report.descriptions import STANDARD_LOSSES, Heading
from simloss.old_report.grid import Grid
from simloss.old_report.names import listed, metric_in_text, metric_label
from simloss.old_report.table import Column, Entry, Table
from simloss.stats.estimates import ALPHA
from simloss.stats.verdicts import MOST_MORE, Verdict, verdicts
from simloss.text import counted

MOST_SENTENCES = 24  # more verdicts are easier to read as a table
_BEHIND = "behind"
_RELATIONS = {
    "better": "is better than",
    "worse": "is worse than",
    _BEHIND: "is, like the baseline, behind",
    "equivalent": "is equivalent to",
    "inconclusive": "is inconclusive against",
}


@dataclass(frozen=True)
class SweepVerdicts:
    sentences: list[str]
    table: Table  # the same verdicts; its notes belong to the sentences too
    outcomes: list[str]

    @property
    def tally(self) -> str:
        counts = [f"{n} {name}" for name in _RELATIONS if (n := self.outcomes.count(name))]
        return f"{counted(len(self.outcomes), 'comparison')}: {', '.join(counts)}."


@dataclass(frozen=True)
class _Contest:
    """Methods that are judged on the same rows against one baseline."""

    grid: Grid
    rows: list[Heading]
    baseline: Heading
    methods: list[Heading]
    rivals: list[Heading]  # the methods included


def sweep_verdicts(grids: Sequence[Grid], name: str) -> SweepVerdicts | None:
    """The verdicts of `own_grids`, corrected together; None without a standard loss to meet."""
    contests = [contest for grid in grids for contest in _contests(grid)]
    if not contests:
        return None
    judged = sum(len(contest.methods) for contest in contests)
    found: dict[str, list[Verdict]] = defaultdict(list)
    for contest in contests:
        found[_scope(contest, grids)] += _judge(contest, ALPHA * len(contest.methods) / judged)
    shown = list({id(contest.grid): contest.grid for contest in contests}.values())
    notes = [note for grid in shown for note in (*grid.interval_notes(), *grid.fairness_notes())]
    if unmatched := [
        column.label
        for contest in contests
        for column in contest.methods
        if column.against is None and column.loss not in STANDARD_LOSSES
    ]:
        notes.append(
            "The standard loss was not run with this model and these settings, so the gain is not "
            f"the loss's alone: {listed(unmatched)}."
        )
    warnings = "".join(dict.fromkeys(grid.warning for grid in shown))
    sentences = [
        f"{scope}: {spell_verdict(verdict)}" for scope, each in found.items() for verdict in each
    ]
    table = verdicts_table(name, f"Verdicts{warnings}", found, list(dict.fromkeys(notes)))
    return SweepVerdicts(sentences, table, [_outcome(v) for each in found.values() for v in each])


def spell_verdict(verdict: Verdict) -> str:
    role = ", its best rival" * verdict.is_best_rival
    metric = verdict.metric.name
    sentence = (
        f"{verdict.method} {_RELATIONS[_outcome(verdict)]} {verdict.against}{role}: "
        f"{metric_in_text(metric)} gain {effects.spell_gain(verdict.gain.mean, metric)} "
        f"{effects.spell_bounds(verdict.interval, metric)} "
        f"over {counted(verdict.gain.count, verdict.unit)}."
    )
    return f"{sentence} {_to_decide(verdict)}".strip()


def verdicts_table(
    name: str, title: str, by_scope: Mapping[str, Sequence[Verdict]], notes: Sequence[str] = ()
) -> Table:
    """A row for each verdict, beside where it holds, such as its condition."""
    rows = [[Entry(scope), *_entries(each)] for scope, found in by_scope.items() for each in found]
    columns = [
        *(Column(label, left=True) for label in ("Where", "Method", "Against", "Metric")),
        Column("Gain"),
        *(Column(label, left=True) for label in ("Over", "Verdict", "To decide")),
    ]
    margins = listed(
        f"{each.metric.margin_in_words} in {metric_in_text(each.metric.name)}"
        for found in by_scope.values()
        for each in found
    )
    method = (
        f"Intervals hold together at {1 - ALPHA:.0%}: they are corrected for the number of "
        f"comparisons (Bonferroni). Margin: {margins}."
    )
    if any(_outcome(each) == _BEHIND for found in by_scope.values() for each in found):
        method += " Behind: the rival leads a method that is not told apart from the baseline."
    return Table(name, title, columns, rows, notes=[method, *notes])


def _contests(grid: Grid) -> Iterator[_Contest]:
    """Over data sets for a method that has enough of them, and otherwise on each one."""
    paired = grid.gains(grid.description.metrics[0])
    fields: dict[tuple[Heading | None, bool], list[Heading]] = defaultdict(list)
    for column in grid.contenders:
        if any(column == other for _, other in paired):
            # A loss's rivals share its network and settings.
            fields[grid.baseline_of(column), column.against is None].append(column)
    for (baseline, _), rivals in fields.items():
        if baseline is None or baseline.loss not in STANDARD_LOSSES:
            continue
        general = [
            column
            for column in rivals
            if sum((row, column) in paired for row in grid.independent_rows)
            >= effects.FEWEST_DATASETS
        ]
        if general:
            yield _Contest(grid, grid.independent_rows, baseline, general, rivals)
        for row in grid.rows:
            present = [column for column in rivals if (row, column) in paired]
            if methods := [column for column in present if column not in general]:
                yield _Contest(grid, [row], baseline, methods, present)


def _judge(contest: _Contest, alpha: float) -> list[Verdict]:
    grid, metric = contest.grid, contest.grid.description.metrics[0]
    frames, standards = {}, []
    for index, row in enumerate(contest.rows):
        standard = grid.get(row, contest.baseline)
        samples = {
            column.label: result.sample(metric)
            for column in (contest.baseline, *contest.rivals)
            if (result := grid.get(row, column)) and effects.gain(result, standard, metric)
        }
        if standard and samples:
            frames[index] = pd.DataFrame(samples)
            standards.append(standard)
    return verdicts(
        pd.concat(frames),
        [column.label for column in contest.methods],
        contest.baseline.label,
        metric,
        test_to_train=standards[0].overlap,
        unit="split" if standards[0].splits > 1 else "repeat",
        alpha=alpha,
    )


def _scope(contest: _Contest, grids: Sequence[Grid]) -> str:
    grid = contest.grid
    several = len(contest.rows) > 1
    parts = ["over data sets" if several else f"on {grid.row_title(contest.rows[0])}"]
    if any(each.condition != effects.CLEAN for each in grids):
        parts.append(f"condition {grid.condition}")
    if len({each.description.protocol for each in grids}) > 1:
        parts.append(f"protocol {grid.description.protocol}")
    if len({result.cell.budget for each in grids for result in each.results.values()}) > 1:
        parts.append(f"budget {next(iter(grid.results.values())).cell.budget}")
    text = ", ".join(parts)
    return text[0].upper() + text[1:]


def _entries(verdict: Verdict) -> list[Entry]:
    return [
        Entry(verdict.method),
        Entry(verdict.against, "(best rival)" * verdict.is_best_rival),
        Entry(metric_label(verdict.metric.name)),
        effects.gain_entry(verdict.gain.mean, verdict.interval, verdict.metric.name),
        Entry(counted(verdict.gain.count, verdict.unit)),
        Entry(_outcome(verdict), tone=effects.OUTCOME_TONES.get(_outcome(verdict), "")),
        Entry(_to_decide(verdict)),
    ]


def _outcome(verdict: Verdict) -> str:
    """That a rival beats the baseline, and so any copy of it, is no fault of the copy's."""
    return _BEHIND if verdict.like_baseline and verdict.outcome == "worse" else verdict.outcome


def _to_decide(verdict: Verdict) -> str:
    if verdict.outcome != "inconclusive":
        return ""
    if verdict.more:
        return f"About {counted(verdict.more, f'more {verdict.unit}')} would decide it."
    if math.isnan(verdict.interval[0]):
        return "More splits (protocol.splits) or repeats (protocol.repeats) give an interval."
    if verdict.unit == "data set":
        return f"Not even {MOST_MORE:,} more data sets would decide it."
    return f"More {verdict.unit}s would hardly decide it: add data sets."
