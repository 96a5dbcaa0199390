"""The leaderboard's tables."""

import json
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from simloss.leaderboard.board import PLACE
from simloss.leaderboard.field import BASELINE, PURPOSES, Purpose
from simloss.leaderboard.standings import Standing, all_runs, purpose_scores
from simloss.metrics import measure
from simloss.old_report import effects
from simloss.old_report.names import listed, metric_in_text, metric_label
from simloss.old_report.table import BLANK, MISSING, Column, Entry, Table, number
from simloss.stats.verdicts import Verdict, verdicts
from simloss.text import counted

Gains = Mapping[str, Mapping[str, Verdict]]  # by condition and loss
MARKS = {"better": "▲", "worse": "▼", "equivalent": "=", "inconclusive": ""}
_CALIBRATION = ("nll", "ece")


def loss_order(table: Sequence[Standing]) -> list[str]:
    """By the mean over the conditions of the average rank."""
    ranks = pd.DataFrame({each.condition: each.ranks(each.metric) for each in table})
    return list(ranks.mean(axis="columns").sort_values(kind="stable").index)


def ranks_table(name: str, table: Sequence[Standing], marked: Collection[str] = ()) -> Table:
    runs = all_runs(table)
    labels, costs = runs.groupby("loss")["label"].first(), runs.groupby("loss")["cost"].median()
    ranks = [each.ranks(each.metric) for each in table]

    def place(loss: str, standing: Standing, average: "pd.Series[float]") -> Entry:
        if loss not in average:
            return MISSING
        place, rank = int(standing.places[loss]), average[loss]
        return Entry(str(place), f"({rank:.1f})", fields={"place": place, "average rank": rank})

    rows = [
        [
            Entry(labels[loss], marks="†" * (loss in marked)),
            *(place(loss, *each) for each in zip(table, ranks, strict=True)),
            number(costs[loss], ".1f"),
        ]
        for loss in loss_order(table)
    ]
    columns = [Column("Loss", left=True), *(Column(each.condition) for each in table)]
    notes = [
        f"The place, and in brackets the average rank over the data sets, by {ranked_by(table)}. "
        "Neighbours are seldom told apart: see the verdicts and the CD diagrams.",
        "Cost is the median run's time over CE's on the same machine, with simloss's kernels.",
        *["† Placed by this sweep."] * bool(marked),
        *caveats(table),
    ]
    return Table(
        name,
        "Leaderboard: places",
        [*columns, Column("Cost")],
        rows,
        [],
        notes,
        protocol=method(table),
    )


def method(table: Sequence[Standing]) -> str:
    """How the scores were obtained, from the first condition's own settings."""
    runs = table[0].board.runs
    setup = json.loads(runs["setup"].iloc[0])
    shown = {
        "protocol.splits": "splits: {}",
        "protocol.max_rows": "rows: at most {:,}",
        "protocol.max_train_rows": "training rows: at most {:,}",
        "trainer.epochs": "epochs: {}",
        "trainer.batch_size": "batch: {}",
        "trainer.lr": "learning rate: {}",
    }
    parts = [text.format(setup[key]) for key, text in shown.items() if setup.get(key)]
    return f"Protocol {setup['protocol.name']}, model {runs['model'].iloc[0]}; {'; '.join(parts)}."


def ranked_by(table: Sequence[Standing]) -> str:
    usual = table[0].metric
    others = [
        f"{metric_in_text(each.metric)} under {each.condition}"
        for each in table
        if each.metric != usual
    ]
    return metric_in_text(usual) + (f" ({', '.join(others)})" if others else "")


def caveats(table: Sequence[Standing]) -> list[str]:
    runs = all_runs(table)
    notes = []
    if stand_ins := list(runs.loc[runs["origin"] != "original", "dataset"]):
        notes.append(f"Stand-in data: {listed(stand_ins)}.")
    if reduced := list(runs.loc[runs["budget"] != "full", "budget"]):
        notes.append(f"Reduced budget ({listed(reduced)}): this is no evidence about the losses.")
    collapsed = runs.groupby(PLACE, sort=False)["majority"].all()
    if places := [f"{name} under {where}" for where, name in collapsed.index[collapsed]]:
        notes.append(f"Every loss predicts only the largest class on {listed(places)}: all tie.")
    usual = runs["candidates"].mode().iloc[0]
    if len(unequal := runs[runs["candidates"] != usual]):
        counts = listed(f"{run.label} had {run.candidates}" for run in unequal.itertuples())
        notes.append(f"Unequal tuning: the others had {counted(usual, 'candidate')}, and {counts}.")
    return notes + [
        f"Left out under {each.condition}, as a loss is missing: {listed(each.left_out)}."
        for each in table
        if each.left_out
    ]


def gains_over_baseline(table: Sequence[Standing]) -> Gains:
    """Every loss under every condition, corrected as one family."""
    losses = {each.condition: [x for x in each.places.index if x != BASELINE] for each in table}
    count = sum(map(len, losses.values()))
    return {
        each.condition: {
            loss: verdict
            for loss in losses[each.condition]
            for verdict in each.verdicts([loss], count, rivals=False)
        }
        for each in table
    }


def gains_table(name: str, table: Sequence[Standing], gains: Gains) -> Table:
    labels = all_runs(table).groupby("loss")["label"].first()

    def points(verdict: Verdict | None) -> Entry:
        if verdict is None:
            return MISSING
        text = f"{100 * verdict.gain.mean:+z.1f} {MARKS[verdict.outcome]}".strip()
        return Entry(text, fields={"gain": verdict.gain.mean, "verdict": verdict.outcome})

    rows = [
        [Entry(labels[loss]), *(points(verdict_of.get(loss)) for verdict_of in gains.values())]
        for loss in loss_order(table)
        if loss != BASELINE
    ]
    columns = [Column("Loss", left=True), *map(Column, gains)]
    notes = [gains_note(table, gains), *caveats(table)]
    return Table(
        name, "Leaderboard: gains over CE", columns, rows, [], notes, protocol=method(table)
    )


def gains_note(table: Sequence[Standing], gains: Gains) -> str:
    return (
        f"Points of {ranked_by(table)}, averaged over the data sets. ▲ is better than CE, ▼ worse, "
        f"= equivalent, and the rest is inconclusive. {_correction(gains)}"
    )


def _correction(gains: Gains) -> str:
    found = [verdict for each in gains.values() for verdict in each.values()]
    return (
        f"The intervals hold together at 95% over all {len(found)} comparisons (Bonferroni). "
        f"Margin: {listed(verdict.metric.margin_in_words for verdict in found)}."
    )


def scores_table(name: str, standing: Standing, gains: Gains | None = None) -> Table:
    """Accuracy and calibration under one condition, as means over the data sets."""
    calibration = [metric + ending for metric in _CALIBRATION for ending in ("", "_scaled")]
    shown = ["accuracy", "balanced_accuracy", *calibration]
    means = {metric: standing.by_dataset(metric).mean(skipna=False) for metric in shown}
    ranks = {metric: standing.ranks(metric) for metric in shown}
    verdict_of = gains[standing.condition] if gains else {}
    judged = [Column("Gain over CE", "Predictions"), Column("Verdict", "Predictions", left=True)]
    judged *= bool(gains)

    def score(loss: str, metric: str) -> Entry:
        mean, rank = means[metric][loss], ranks[metric][loss]
        if pd.isna(mean):
            return MISSING
        return Entry(
            f"{mean:.{measure(metric).digits}f}",
            f"({rank:.1f})",
            fields={"mean": mean, "average rank": rank},
        )

    rows = [
        [
            Entry(standing.board.labels[loss]),
            *(_verdict_entries(verdict_of[loss]) if loss in verdict_of else [BLANK] * len(judged)),
            *(score(loss, metric) for metric in shown),
        ]
        for loss in standing.places.index
    ]
    columns = [
        Column("Loss", left=True),
        *judged,
        *(Column(metric_label(metric), "Predictions") for metric in shown[:2]),
        *(Column(metric_label(metric), "Calibration") for metric in calibration),
    ]
    notes = [
        f"Means over {counted(len(standing.datasets), 'data set')}, with average ranks in "
        f"brackets. Choices, order and gains go by {metric_in_text(standing.metric)}.",
        "Scaled: after a temperature was fitted on the validation part, whose labels and classes "
        "are under the condition too.",
    ]
    if len(ratios := standing.board.runs.groupby("dataset")["imbalance"].first().dropna()):
        notes.append(
            f"The largest class has {ratios.min():.0f} to {ratios.max():.0f} times the training "
            f"rows of the smallest (median {ratios.median():.0f})."
        )
    notes += [_correction(gains)] if gains else []
    title = f"Leaderboard: {standing.condition}"
    notes += caveats([standing])
    return Table(name, title, columns, rows, notes=notes, protocol=method([standing]))


def purposes_table(name: str, table: Sequence[Standing]) -> Table:
    runs = all_runs(table)
    labels = runs.groupby("loss")["label"].first()
    tests = [(purpose, loss) for purpose in PURPOSES for loss in purpose.losses]
    rows = [
        [
            Entry(labels[loss]),
            Entry(purpose.text),
            Entry(f"{metric_label(purpose.metric)}: {', '.join(purpose.conditions)}"),
            *_verdict_entries(verdict),
            Entry(_answer(purpose, verdict)),
        ]
        for purpose, loss in tests
        for verdict in verdicts(
            purpose_scores(purpose, loss, table),
            [loss],
            BASELINE,
            purpose.metric,
            test_to_train=runs["test_to_train"].mean(),
            families=len(tests),
        )
    ]
    names = ("Loss", "Made for", "Test", "Gain over CE", "Verdict", "Does it?")
    notes = [
        f"These {len(tests)} tests were fixed beforehand, and their intervals hold together at 95% "
        "(Bonferroni), so they are narrower than those of all losses under all conditions. Several "
        "conditions are averaged. A gain in ECE is a fall.",
        "The answer is about small MLPs on tables, not the networks and images of a loss's source.",
    ]
    columns = [Column(label, left=label != "Gain over CE") for label in names]
    title = "Leaderboard: does each loss do what it was made for?"
    return Table(name, title, columns, rows, notes=notes, protocol=method(table))


def _answer(purpose: Purpose, verdict: Verdict) -> str:
    if not purpose.measured:
        return "not measured"
    if verdict.outcome == "inconclusive":
        holds_level = verdict.interval[0] > -measure(purpose.metric).margin
        return "yes" if purpose.parity and holds_level else "open"
    served = ("better", "equivalent") if purpose.parity else ("better",)
    return "yes" if verdict.outcome in served else "no"


def _verdict_entries(verdict: Verdict) -> list[Entry]:
    return [
        effects.gain_entry(verdict.gain.mean, verdict.interval, verdict.metric.name),
        Entry(verdict.outcome, tone=effects.OUTCOME_TONES[verdict.outcome]),
    ]
