"""The test of what each loss on the board of tables was made for."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from simloss.leaderboard.standings import Standing
from simloss.report.numbers import gain_entry
from simloss.report.table import Column, Entry, Table
from simloss.report.verdicts import TONES
from simloss.stats.verdicts import Verdict, verdicts


@dataclass(frozen=True)
class Purpose:
    """A loss serves it if it beats the baseline, averaged over these conditions."""

    text: str
    conditions: str
    losses: str
    metric: str = ""  # if not the one that the conditions are ranked by
    measured: bool = True  # false where the metric is only the nearest thing that we have
    parity: bool = False  # whether matching the baseline is all that was claimed


PURPOSES = (
    Purpose(
        "Label noise",
        "noise20 noise40 pair30",
        "mae gce sce nce_rce nce_agce anl_ce eps_softmax elr",
    ),
    Purpose("Imbalance", "longtail", "class_balanced logit_adjusted ldam focal ldam_drw vs"),
    Purpose("Calibration", "clean", "smoothing focal squentropy", "ece"),
    Purpose(
        "Accuracy",
        "clean",
        "smoothing confidence_penalty poly1 squentropy hinge supcon ce_sed ce_inform ce_psed gl_g "
        "mixup",
    ),
    Purpose("Matching CE", "clean", "square", parity=True),
    Purpose("Unfamiliar inputs", "clean", "logit_norm", measured=False),
    Purpose("Matching identities", "clean", "arcface center triplet", measured=False),
)


def purposes_table(name: str, title: str, table: Sequence[Standing], caption: str) -> Table:
    """It has no rows unless the standings are over several data sets."""
    by_name = {each.name: each for each in table if each.baseline and not each.has_one_dataset}
    labels = {run["loss"]: run["label"] for each in by_name.values() for run in each.records}
    tests = [(p, labels[loss]) for p in PURPOSES for loss in p.losses.split() if loss in labels]
    rows = []
    for purpose, label in tests:
        conditions = purpose.conditions.split()
        if not by_name.keys() >= set(conditions):
            continue
        first = by_name[conditions[0]]
        metric = first.results.measure(purpose.metric or first.metric.name)
        parts = pd.concat(by_name[condition].scores(metric.name) for condition in conditions)
        scores = parts.groupby(level=0).sum(min_count=len(conditions)) / len(conditions)
        pair = scores[[first.baseline, label]]
        rows += [
            [
                Entry(label),
                Entry(purpose.text),
                Entry(f"{metric.label}: {', '.join(conditions)}"),
                gain_entry(verdict.gain.mean, verdict.interval, metric),
                Entry(verdict.outcome, tone=TONES.get(verdict.outcome, "")),
                Entry(_answer(purpose, verdict, ran_everywhere=bool(pair.notna().all(axis=None)))),
            ]
            for verdict in verdicts(pair, [label], first.baseline, metric, families=len(tests))
        ]
    names = ("Loss", "Made for", "Test", "Gain over CE", "Verdict", "Does it?")
    notes = [
        f"These {len(tests)} tests were fixed beforehand, and their intervals hold together at 95% "
        "(Bonferroni). Gains are in points, averaged over the conditions. A gain in ECE is a fall.",
        "The answer is about small MLPs on tables, not the networks and images of a loss's source.",
    ]
    columns = [Column(label, left=label != "Gain over CE") for label in names]
    return Table(name, title, columns, rows, notes=notes, caption=caption)


def _answer(purpose: Purpose, verdict: Verdict, *, ran_everywhere: bool) -> str:
    if not purpose.measured:
        return "not measured"
    if not ran_everywhere:
        return "open: runs are lacking"
    if verdict.outcome == "inconclusive":
        return "yes" if purpose.parity and verdict.interval[0] > -verdict.metric.margin else "open"
    served = ("better", "equivalent") if purpose.parity else ("better",)
    return "yes" if verdict.outcome in served else "no"
