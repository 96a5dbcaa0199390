"""The test of what each loss on the board of tables was made for, which purposes.yaml lists."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from simloss.leaderboard.board import Board
from simloss.leaderboard.standings import Standing
from simloss.leaderboard.tables import caption
from simloss.papers.documents import read_yaml
from simloss.report.numbers import gain_entry
from simloss.report.results import Record
from simloss.report.table import Entry, Table
from simloss.report.verdicts import TONES
from simloss.stats.verdicts import Verdict, verdicts


def purposes_table(board: Board, table: Sequence[Standing]) -> Iterator[Table]:
    """None unless the standings are over several data sets."""
    purposes, rows = read_yaml(Path(__file__).with_name("purposes.yaml")), []
    by_name = {each.name: each for each in table if each.baseline and each.ranking}
    labels = {run["loss"]: run["label"] for each in by_name.values() for run in each.records}
    tests = [
        (x, labels[loss]) for x in purposes for loss in purposes[x]["losses"] if loss in labels
    ]
    for purpose, label in tests:
        conditions = purposes[purpose]["conditions"]
        if not by_name.keys() >= set(conditions):
            continue
        first = by_name[conditions[0]]
        metric = first.results.measure(purposes[purpose].get("metric", first.metric.name))
        parts = pd.concat(by_name[condition].scores[metric.name] for condition in conditions)
        scores = parts.groupby(level=0).sum(min_count=len(conditions)) / len(conditions)
        pair = scores[[first.baseline, label]]
        rows += [
            {
                "Loss": label,
                "Made for": purpose,
                "Test": f"{metric.label}: {', '.join(conditions)}",
                "Gain over CE": gain_entry(verdict.gain.mean, verdict.interval, metric),
                "Verdict": Entry(verdict.outcome, tone=TONES.get(verdict.outcome, "")),
                "Does it?": _answer(purposes[purpose], verdict, pair),
            }
            for verdict in verdicts(pair, [label], first.baseline, metric, families=len(tests))
        ]
    notes = [
        f"These {len(tests)} tests were fixed beforehand, and their intervals hold together at 95% "
        "(Bonferroni). Gains are in points, averaged over the conditions. A gain in ECE is a fall.",
        "The answer is about small MLPs on tables, not the networks and images of a loss's source.",
    ]
    title = f"{board.title}: does each loss do what it was made for?"
    if rows:
        yield Table.of(f"{board.name}_purposes", title, rows, notes=notes, caption=caption(table))


def _answer(purpose: Record, verdict: Verdict, scores: pd.DataFrame) -> str:
    if not purpose.get("measured", True):
        return "not measured"
    if scores.isna().any(axis=None):
        return "open: runs are lacking"
    matches = purpose.get("parity") and verdict.interval[0] > -verdict.metric.margin
    answers = {"better": "yes", "inconclusive": "open"}
    return "yes" if matches else answers.get(verdict.outcome, "no")
