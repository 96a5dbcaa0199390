"""A board's tables."""

import math
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from simloss.leaderboard.board import Board
from simloss.leaderboard.standings import Gains, Standing, in_order
from simloss.metrics import Measure
from simloss.report.caveats import caveats
from simloss.report.methods import protocol_sentence
from simloss.report.names import metric_in_text, series
from simloss.report.numbers import gain_entry, gain_scale, in_percent, score_entry, spell_margin
from simloss.report.table import BLANK, MISSING, Column, Entry, Table, number
from simloss.report.verdicts import TONES, Verdict

_MARKS = {"better": "▲", "worse": "▼", "equivalent": "=", "inconclusive": ""}
_SHOWN = {
    "Predictions": ("accuracy", "balanced_accuracy", "accuracy_last"),
    "Calibration": ("nll", "nll_scaled", "ece", "ece_scaled"),
}


def caption(table: Sequence[Standing]) -> str:
    """The protocol, and all that weakens any of the standings."""
    protocol = protocol_sentence(table[0].finished)
    if len(table) > 1:
        protocol = f"{protocol.removesuffix('.')} (all this is {table[0].under})."
    return " ".join([protocol, *weaknesses(table)])


def weaknesses(table: Sequence[Standing]) -> list[str]:
    return list(dict.fromkeys(text for each in table for text in caveats(each.records)))


def _named(metrics: Mapping[Standing, Measure]) -> str:
    """As in "accuracy (balanced accuracy under long tail 20)"."""
    usual = next(iter(metrics.values()))
    others = [f"{metric_in_text(m)} {each.under}" for each, m in metrics.items() if m != usual]
    return metric_in_text(usual) + (f" ({', '.join(others)})" if others else "")


def _beside(board: Board, standing: Standing) -> Measure:
    name = next(name for name in board.beside if name != standing.metric.name)
    return standing.results.measure(name)


def places_table(
    board: Board, name: str, table: Sequence[Standing], caption: str, marked: Collection[str] = ()
) -> Table:
    """Each loss's group of places, and its scores."""
    means = {
        each: [each.scores(m.name).mean(skipna=False) for m in (each.metric, _beside(board, each))]
        for each in table
    }
    runs = pd.DataFrame([run for each in table for run in each.finished], columns=["label", "cost"])
    costs = runs.astype({"cost": float}).groupby("label")["cost"].median()

    def place(each: Standing, label: str) -> Entry:
        rank, (first, last) = each.average_ranks[label], each.groups[label]
        fields = {"place": each.places[label], "first": first, "last": last, "average rank": rank}
        detail = "" if each.has_one_dataset else f"({rank:.1f})"
        return Entry(f"{first}–{last}" if first < last else str(first), detail, fields=fields)

    def score(each: Standing, label: str) -> Entry:
        ranked, other = (found[label] for found in means[each])
        if math.isnan(ranked):
            return Entry("failed", tone="bad")
        text = f"{100 * ranked:.1f}" if in_percent(each.metric) else f"{ranked:.4g}"
        detail = "" if math.isnan(other) else f"({100 * other:.1f})"
        return Entry(text, detail, fields={"mean": ranked, "beside": other})

    rows = [
        [
            Entry(label, marks="+" * (label in marked)),
            *(
                entry(each, label) if label in each.places else MISSING
                for entry in (place, score)
                for each in table
            ),
            number(costs.get(label), ".1f"),
        ]
        for label in in_order(table)
    ]
    columns = [Column(each.title, group) for group in ("Places", "Score") for each in table]
    others = _named({each: _beside(board, each) for each in table})
    ranked_by = _named({each: each.metric for each in table})
    notes = [
        f"Places go by {ranked_by}. A range spans the losses that the tests cannot tell "
        f"from this one ({series(map(_test_of_places, table), 'or')}).",
        f"Scores are means in percent, and the brackets hold {others}. Cost is the median run's "
        "time over CE's on the same machine.",
        *(["+ The loss that is being placed."] if marked else []),
    ]
    columns = [Column("Loss", left=True), *columns, Column("Cost")]
    return Table(name, f"{board.title}: places", columns, rows, notes=notes, caption=caption)


def _test_of_places(standing: Standing) -> str:
    if not standing.has_one_dataset:
        return "Nemenyi's test of the average ranks, which are in brackets"
    if standing.is_corrected:
        return "paired tests over the splits, with Bonferroni's correction"
    return "paired tests over the seeds and test rows, each at 5% with no correction"


def spell_mark(verdict: Verdict) -> str:
    if verdict.outcome not in _MARKS or not verdict.metric:
        return verdict.outcome
    return f"{gain_scale(verdict.metric) * verdict.gain:+z.1f} {_MARKS[verdict.outcome]}".strip()


def gains_table(board: Board, gains: Gains, caption: str) -> Table:
    def entry(verdict: Verdict | None) -> Entry:
        if verdict is None:
            return MISSING
        return Entry(spell_mark(verdict), fields={"gain": verdict.gain, "verdict": verdict.outcome})

    rows = [
        [Entry(label), *(entry(found.get(label)) for found in gains.values())]
        for label in in_order(list(gains))
        if any(label in found for found in gains.values())
    ]
    columns = [Column("Loss", left=True), *(Column(each.title) for each in gains)]
    title, notes = f"{board.title}: gains over CE", [gains_note(gains)]
    return Table(f"{board.name}_gains", title, columns, rows, notes=notes, caption=caption)


def gains_note(gains: Gains) -> str:
    ranked_by = _named({each: each.metric for each in gains})
    margins = series(spell_margin(each.metric) for each in gains)
    return (
        f"Points of {ranked_by}. ▲ is better than CE, ▼ worse, = within {margins}, and the "
        f"rest is inconclusive. {_correction(gains)}"
    )


def _correction(gains: Gains) -> str:
    count = sum(map(len, gains.values()))
    if all(each.is_corrected for each in gains):
        return f"The intervals hold together at 95% over all {count} comparisons (Bonferroni)."
    return f"Each interval holds at 95% alone, with no correction for the {count} comparisons."


def scores_table(board: Board, name: str, standing: Standing, gains: Gains | None = None) -> Table:
    """Accuracy and calibration under one condition."""
    results = standing.results
    shown = [
        (group, results.measure(metric))
        for group, metrics in _SHOWN.items()
        for metric in metrics
        if standing.scores(metric).notna().any(axis=None)
    ]

    def column(metric: Measure) -> dict[str, Entry]:
        means = standing.scores(metric.name).mean(skipna=False).dropna()
        if standing.has_one_dataset:
            samples = {
                x: results.sample(standing.runs[x].iloc[0], metric.name) for x in means.index
            }
            return {
                x: score_entry(s, metric, percent=True) for x, s in samples.items() if s is not None
            }
        ranks = standing.ranks(metric)
        return {
            str(label): Entry(
                f"{mean:.{metric.digits}f}",
                f"({ranks[label]:.1f})",
                fields={"mean": mean, "average rank": ranks[label]},
            )
            for label, mean in means.items()
        }

    def judged(label: str) -> list[Entry]:
        if not (verdict := gains[standing].get(label) if gains else None):
            return [BLANK, BLANK] if gains else []
        gain = gain_entry(verdict.gain, verdict.interval, standing.metric)
        outcome = Entry(verdict.outcome, tone=TONES.get(verdict.outcome, ""))
        return [gain if verdict.metric else MISSING, outcome]

    entries = [column(metric) for _, metric in shown]
    rows = [
        [Entry(label), *judged(label), *(each.get(label, MISSING) for each in entries)]
        for label in standing.places
    ]
    headings = [Column("Gain over CE", "Predictions"), Column("Verdict", "Predictions", left=True)]
    columns = [Column("Loss", left=True), *(headings if gains else [])]
    columns += [Column(metric.label, group) for group, metric in shown]
    spread = (
        "in percent, ± their deviation"
        if standing.has_one_dataset
        else "with average ranks in brackets"
    )
    notes = [
        f"Means on {standing.data}, {spread}. The order, and gains in points, go by "
        f"{metric_in_text(standing.metric)}. {_correction(gains) if gains else ''}".strip(),
        "Scaled: after a temperature was fitted on the validation part, whose labels and classes "
        "are under the condition too.",
    ]
    if ratios := sorted(filter(None, (run["reached_imbalance"] for run in standing.finished))):
        span = " to ".join(dict.fromkeys(f"{ratio:.0f}" for ratio in (ratios[0], ratios[-1])))
        notes.append(f"The largest class has {span} times the training rows of the smallest.")
    title = f"{board.title}: {standing.title}"
    return Table(name, title, columns, rows, notes=notes, caption=caption([standing]))
