"""The gain of one run over another, and the verdicts that gains give."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simloss.metrics import Measure
from simloss.report.caveats import caveats
from simloss.report.names import metric_in_text, series
from simloss.report.numbers import gain_entry, gain_unit, spell_effect, spell_margin
from simloss.report.results import Record, Results, changed
from simloss.report.table import MISSING, Column, Entry, Table
from simloss.stats import verdicts as statistics
from simloss.stats.estimates import ALPHA, Estimate, estimate
from simloss.stats.samples import Sample, gain_of
from simloss.text import counted

FEWEST_DATASETS = 3  # for any statement about data sets in general
HOLDS, FAILS, AT_BEST = "holds", "does not hold", "holds only in its best case"
INCONCLUSIVE = "inconclusive"
TONES = {
    **dict.fromkeys(["better", HOLDS], "good"),
    **dict.fromkeys(["worse", "diverged", "failed", FAILS], "bad"),
    "equivalent": "same",
}
_RELATIONS = {
    "better": "is better than",
    "worse": "is worse than",
    "behind": "is, like the baseline, behind",
    "equivalent": "is equivalent to",
    INCONCLUSIVE: "is inconclusive against",
}
_SPLITTING = (
    *("dataset", "protocol", "budget", "origin", "rows", "seed", "shared_test"),
    *(f"protocol.{key}" for key in ("scheme", "test_fraction", "shuffle", "max_rows")),
)


@dataclass(frozen=True)
class Verdict:
    """On a method against another, or on a paper's claim."""

    outcome: str
    method: str = ""
    against: str = ""
    is_best_rival: bool = False  # of `against`, where that is not the baseline
    metric: Measure | None = None
    gain: float = math.nan  # positive is better; a share of the other's score for MSE and the like
    interval: tuple[float, float] = (math.nan, math.nan)
    over: str = ""  # as in "3 data sets"
    where: str = ""  # as in "on Yeast under 40% noise"
    effect: str = ""  # the gain in words; empty if no run bears on it
    detail: str = ""  # what it rests on, or what would decide it
    failures: str = ""  # as in "diverged on Yeast"
    caveats: tuple[str, ...] = ()

    @property
    def relation(self) -> str:
        """As in "is better than CE"."""
        if self.outcome not in _RELATIONS:
            return self.failures
        rival = f"its best rival, {self.against}," if self.is_best_rival else self.against
        if math.isnan(self.interval[0]):
            return f"cannot yet be judged against {rival}"
        return f"{_RELATIONS[self.outcome]} {rival}"

    @property
    def evidence(self) -> str:
        """Where the relation holds, and the numbers behind it."""
        numbers = f"{self.effect} over {self.over}"
        if self.outcome not in _RELATIONS:
            numbers = f"on the other data sets, {numbers}"
        elif self.failures:
            numbers += f"; it {self.failures}"
        return f"{self.where} ({numbers})".strip() if self.effect else self.where

    @property
    def clause(self) -> str:
        return f"{self.relation} {self.evidence}".strip().replace(", (", " (")

    @property
    def sentence(self) -> str:
        return f"{self.method} {self.clause}."


def shared_splits(ours: Record, theirs: Record) -> int:
    """How many splits two runs share. A random hold-out does not depend on their number."""
    if any(ours.get(key) != theirs.get(key) for key in _SPLITTING):
        return 0
    if changed(ours, "condition") != changed(theirs, "condition"):
        return 0
    if ours["splits"] == theirs["splits"] or splits_are_drawn(ours):
        return min(ours["splits"], theirs["splits"])
    return 0


def splits_are_drawn(record: Record) -> bool:
    return record.get("protocol.scheme") == "holdout" and "dataset.time" not in record


def sample_of(results: Results, run: str, metric: str, splits: int | None = None) -> Sample | None:
    """A run's first splits, with what their interval needs. None if a score is lacking."""
    values, record = results.sample(run, metric, splits), results[run]
    if values is None or not np.isfinite(values).all():
        return None
    overlap = record["test_to_train"] if record["splits"] > 1 else 0.0  # seeds are independent
    return Sample(values, results.left_out(run, metric), overlap, "trainer.epochs" in record)


def gain(
    results: Results,
    run: str,
    against: str,
    metric: str,
    *,
    splits: int | None = None,
    corrected: bool = True,
) -> Estimate | None:
    """How much better a run is than another, on the first splits that they share, if any."""
    if not (run and against and (shared := shared_splits(results[run], results[against]))):
        return None
    shared = min(shared, splits or shared)
    ours, theirs = (sample_of(results, each, metric, shared) for each in (run, against))
    if ours is None or theirs is None or ours.values.shape != theirs.values.shape:
        return None
    theirs = theirs if corrected else replace(theirs, test_to_train=0.0)
    return gain_of(ours, theirs, results.measure(metric))


def over_datasets(gains: Iterable[float], metric: Measure) -> Estimate:
    return estimate(list(gains), bounds=metric.gain_bounds)


def compare(
    results: Results,
    runs: pd.DataFrame,
    baseline: str,
    metric: str,
    *,
    methods: Sequence[str] | None = None,
    alpha: float = ALPHA,
    where: str = "",
) -> list[Verdict]:
    """Each of `methods` against the baseline, and against its best rival among the other columns.

    `runs` holds run keys, or "" for none: a row for each data set and a column for each method,
    both under their labels. Several data sets are the sample; of a single one, its splits are.
    The verdicts hold together at `alpha`. A method that failed on a data set is never called
    better or equivalent.
    """
    keys: dict[str, dict[str, str]] = runs.to_dict("index")
    judged = [name for name in runs if name != baseline] if methods is None else list(methods)
    paired = {
        dataset: sound
        for dataset, row in keys.items()
        if (
            sound := {
                m: run for m, run in row.items() if _pairs(results, run, row[baseline], metric)
            }
        )
    }
    found = _test(results, paired, judged, baseline, metric, alpha) if paired else []
    verdicts = []
    for method in judged:
        own = [_verdict(each, baseline, where) for each in found if each.method == method]
        records = [
            results[row[name]] | {"title": dataset, "label": name}
            for dataset, row in keys.items()
            for name in (baseline, method)
            if row[name] and row[method]
        ]
        if failed := [each for each in records if each["failure"] and each["label"] == method]:
            own = [
                _with_failures(
                    own[0] if own else Verdict("", method, baseline, where=where), failed
                )
            ]
        verdicts += [replace(each, caveats=tuple(caveats(records))) for each in own]
    return verdicts


def verdicts_table(name: str, title: str, verdicts: Sequence[Verdict], caption: str = "") -> Table:
    rows = [
        [
            Entry(each.method),
            Entry(each.against, "(best rival)" if each.is_best_rival else ""),
            Entry(each.where),
            Entry(f"{each.metric.label}{gain_unit(each.metric)}" if each.metric else ""),
            gain_entry(each.gain, each.interval, each.metric) if each.metric else MISSING,
            Entry(each.over),
            Entry(each.outcome, tone=TONES.get(each.outcome, "")),
            Entry(f"It {each.failures}." if each.failures else each.detail),
        ]
        for each in verdicts
    ]
    columns = [
        *(Column(label, left=True) for label in ("Method", "Against", "Where", "Metric")),
        Column("Gain"),
        *(Column(label, left=True) for label in ("Over", "Verdict", "Remark")),
    ]
    notes = [interval_note(verdicts)]
    if any(each.outcome == "behind" for each in verdicts):
        notes.append("Behind: the rival leads a method that is not told apart from the baseline.")
    return Table(name, title, columns, rows, notes=notes, caption=caption)


def interval_note(verdicts: Iterable[Verdict]) -> str:
    margins = series(spell_margin(each.metric) for each in verdicts if each.metric)
    return (
        f"The intervals hold together at {1 - ALPHA:.0%} (Bonferroni). "
        f"Equivalent means that the whole interval lies within {margins or 'the margin'}."
    )


def _test(
    results: Results,
    runs: dict[str, dict[str, str]],
    methods: list[str],
    baseline: str,
    metric: str,
    alpha: float,
) -> list[statistics.Verdict]:
    def scores(row: dict[str, str]) -> pd.DataFrame:
        splits = results[row[baseline]]["splits"]
        return pd.DataFrame({m: results.sample(run, metric, splits) for m, run in row.items()})

    table = pd.concat({dataset: scores(row) for dataset, row in runs.items()})
    first = next(iter(runs.values()))
    standard = results[first[baseline]]
    left_out = {m: results.left_out(run, metric) for m, run in first.items() if len(runs) == 1}
    covered = {method: values for method, values in left_out.items() if values is not None}
    return statistics.verdicts(
        table,
        [method for method in methods if method in table],
        baseline,
        results.measure(metric),
        test_to_train=standard["test_to_train"] if standard["splits"] > 1 else 0.0,
        left_out=covered if covered and len(covered) == len(first) else None,
        seeded=any("trainer.epochs" in results[run] for run in first.values()),
        unit="split" if standard["splits"] > 1 else "seed",
        alpha=alpha,
    )


def _pairs(results: Results, run: str, standard: str, metric: str) -> bool:
    """Whether a run has a score for each of the baseline's splits."""
    ours, theirs = (results.fits(each).get(metric) for each in (run, standard))
    if (
        ours is None
        or theirs is None
        or not (np.isfinite(ours).all() and np.isfinite(theirs).all())
    ):
        return False
    same_seeds = len(theirs) > 1 or ours.shape == theirs.shape
    return same_seeds and shared_splits(results[run], results[standard]) == len(theirs)


def _verdict(found: statistics.Verdict, baseline: str, where: str) -> Verdict:
    metric = found.metric
    # That a rival beats the baseline, and so any copy of it, is no fault of the copy's.
    behind = found.like_baseline and found.outcome == "worse"
    return Verdict(
        "behind" if behind else found.outcome,
        found.method,
        found.against,
        found.against != baseline,
        metric,
        found.gain.mean,
        found.interval,
        counted(found.gain.count, found.unit) + (" and the test rows" if found.gain.blocks else ""),
        where,
        f"{metric_in_text(metric)} gain {spell_effect(found.gain.mean, found.interval, metric)}",
        _what_would_decide(found) if found.outcome == INCONCLUSIVE else "",
    )


def _with_failures(verdict: Verdict, failed: list[Record]) -> Verdict:
    verb = "diverged" if all(record["diverged"] for record in failed) else "failed"
    datasets = series(record["title"] for record in failed)
    return replace(
        verdict,
        outcome="worse" if verdict.outcome == "worse" else verb,
        where=verdict.where.removeprefix(f"on {datasets}").strip(),
        failures=f"{verb} on {datasets}",
    )


def _what_would_decide(found: statistics.Verdict) -> str:
    if found.more:
        return f"About {counted(found.more, f'more {found.unit}')} would decide it."
    if math.isnan(found.interval[0]):
        return "More splits (protocol.splits) or seeds (protocol.repeats) give an interval."
    if found.gain.blocks:
        return "More seeds would hardly decide it: add test rows or data sets."
    if found.unit == "data set":
        return f"Not even {statistics.MOST_MORE:,} more data sets would decide it."
    return f"More {found.unit}s would hardly decide it: add data sets."
