"""The gain of one run over another, and the verdicts that gains give."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simloss.metrics import Measure
from simloss.report.names import metric_in_text, series
from simloss.report.numbers import gain_entry, gain_unit, spell_effect, spell_margin
from simloss.report.results import Record, Results, changed
from simloss.report.table import MISSING, Entry, Table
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
    caveats: tuple[str, ...] = ()  # of a claim's runs

    @property
    def clause(self) -> str:
        """As in "is better than CE on Yeast (accuracy gain ... over 10 splits)"."""
        if self.outcome not in _RELATIONS:
            return f"{self.failures} {self.where}".strip()
        rival = f"its best rival {self.against}" if self.is_best_rival else self.against
        relation = f"{_RELATIONS[self.outcome]} {rival} {self.where}".strip()
        failures = f", and {self.failures}" if self.failures else ""
        return f"{relation} ({self.effect} over {self.over}){failures}"

    @property
    def sentence(self) -> str:
        return f"{self.method} {self.clause}."


def shared_splits(results: Results, run: str, other: str) -> int:
    """How many splits two runs share. A random hold-out does not depend on their number."""
    if not (run and other):
        return 0
    ours, theirs = results[run], results[other]
    is_paired = (
        all(ours.get(key) == theirs.get(key) for key in _SPLITTING)
        and changed(ours, "condition") == changed(theirs, "condition")
        and (ours["splits"] == theirs["splits"] or splits_are_drawn(ours))
    )
    return min(ours["splits"], theirs["splits"]) if is_paired else 0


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
    results: Results, run: str, against: str, metric: str, splits: int = 0, corrected: bool = True
) -> Estimate | None:
    """How much better a run is than another, on the first splits that they share, if any."""
    if not (shared := shared_splits(results, run, against)):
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
    methods: Sequence[str],
    alpha: float = ALPHA,
    where: str = "",
) -> list[Verdict]:
    """Each of `methods` against the baseline, and against its best rival among the other columns.

    `runs` holds run keys, or "" for none: a row for each data set and a column for each method,
    both under their labels. Several data sets are the sample; of a single one, its splits are.
    The verdicts hold together at `alpha`. A method that failed on a data set is never called
    better or equivalent.
    """
    found, verdicts = _test(results, runs, methods, baseline, metric, alpha), []
    for method in methods:
        own = [_verdict(each, baseline, where) for each in found if each.method == method]
        tried = {str(dataset): results[run] for dataset, run in runs[method].items() if run}
        if failed := {dataset: run for dataset, run in tried.items() if run["failure"]}:
            verb = "diverged" if all(run["diverged"] for run in failed.values()) else "failed"
            first, on = own[0] if own else Verdict(verb, method, baseline), f"on {series(failed)}"
            outcome, rest = "worse" if first.outcome == "worse" else verb, where.removeprefix(on)
            own = [replace(first, outcome=outcome, where=rest.strip(), failures=f"{verb} {on}")]
        verdicts += own
    return verdicts


def _test(
    results: Results,
    runs: pd.DataFrame,
    methods: Sequence[str],
    baseline: str,
    metric: str,
    alpha: float,
) -> list[statistics.Verdict]:
    """On the runs that have a score for each of their baseline's splits."""
    samples: dict[object, dict[str, Sample]] = {}
    for dataset, row in runs.to_dict("index").items():
        if row[baseline] and (standard := sample_of(results, row[baseline], metric)):
            splits = results[row[baseline]]["splits"]
            samples[dataset] = {
                str(method): ours
                for method, run in row.items()
                if shared_splits(results, run, row[baseline]) == splits
                and (ours := sample_of(results, run, metric, splits))
                and ours.values.shape == standard.values.shape
            }
    if not samples:
        return []
    scores = {x: pd.DataFrame({m: s.values for m, s in own.items()}) for x, own in samples.items()}
    table, first = pd.concat(scores), next(iter(samples.values()))
    left_out = {method: s.left_out for method, s in first.items() if s.left_out is not None}
    return statistics.verdicts(
        table,
        [method for method in methods if method in table],
        baseline,
        results.measure(metric),
        test_to_train=first[baseline].test_to_train,
        left_out=left_out if len(left_out) == len(first) else None,
        seeded=any(sample.seeded for sample in first.values()),
        unit="split" if first[baseline].test_to_train else "seed",
        alpha=alpha,
    )


def _verdict(found: statistics.Verdict, baseline: str, where: str) -> Verdict:
    metric = found.metric
    # That a rival beats the baseline, and so any copy of it, is no fault of the copy's.
    behind = found.like_baseline and found.outcome == "worse"
    advice = "" if found.unit == "data set" else ": add data sets"
    forecast = f"More {found.unit}s would hardly decide it{advice}."
    if found.more:
        forecast = f"About {counted(found.more, f'more {found.unit}')} would decide it."
    elif math.isnan(found.interval[0]):
        forecast = "More splits (protocol.splits) or seeds (protocol.repeats) give an interval."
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
        forecast if found.outcome == INCONCLUSIVE else "",
    )


def verdicts_table(name: str, title: str, verdicts: Sequence[Verdict], caption: str = "") -> Table:
    rows = [
        {
            "Method": each.method,
            "Against": Entry(each.against, "(best rival)" if each.is_best_rival else ""),
            "Where": each.where,
            "Metric": each.metric and f"{each.metric.label}{gain_unit(each.metric)}",
            "Gain": gain_entry(each.gain, each.interval, each.metric) if each.metric else MISSING,
            "Over": each.over,
            "Verdict": Entry(each.outcome, tone=TONES.get(each.outcome, "")),
            "Remark": f"It {each.failures}." if each.failures else each.detail,
        }
        for each in verdicts
    ]
    behind = "Behind: the rival leads a method that is not told apart from the baseline."
    return Table.of(name, title, rows, notes=[interval_note(verdicts), behind], caption=caption)


def interval_note(verdicts: Iterable[Verdict]) -> str:
    margins = series(spell_margin(each.metric) for each in verdicts if each.metric)
    return (
        f"The intervals hold together at {1 - ALPHA:.0%} (Bonferroni). "
        f"Equivalent means that the whole interval lies within {margins or 'the margin'}."
    )
