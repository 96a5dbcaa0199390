"""Results as two data frames: `runs`, with a column for each fact and setting, and `scores`."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from simloss.metrics import Measure, measure
from simloss.metrics.scoring import left_out_scores
from simloss.store.run import Cell, Run, parse_variant

Record = dict[str, Any]  # a line of `runs`
Arrays = dict[str, np.ndarray]
Key = TypeVar("Key")
Value = TypeVar("Value")

CELL = [each.name for each in fields(Cell)]
LEFT_OUT = "left_out."  # before a metric's name, in `arrays`
SCORE_COLUMNS = ["run", "split", "repeat", "metric", "value"]
# The columns that every run has, each with the value that means "not known" or "none".
FACTS: Record = {
    "label": "",  # of the loss
    "condition": "clean",
    "condition_label": "",
    "origin": "original",
    "note": "",  # what a reader should know of the data
    "task": "",
    "rows": 0,
    "features": 0,
    "classes": 0,
    "imbalance": 0.0,  # of the data set: its largest class over its smallest
    "checksum": "",
    "splits": 0,
    "repeats": 0,
    "train_rows": 0,  # this and the next four are means over the splits
    "test_rows": 0,
    "test_to_train": 0.0,
    "flipped": 0.0,  # the share of training labels that the condition made wrong
    "reached_imbalance": 0.0,
    "shared_test": False,  # whether all fits were scored on the same rows
    "seeds_only": False,  # true where intervals cannot cover those rows, as in format 1
    "one_class": False,  # whether every fit only predicts the largest class
    "metric": "",  # what chose the settings and the epoch
    "metrics": {},  # the user's own, as in the config
    "candidates": 1,
    "searched": {},  # each searched setting's values, or its range
    "at_edge": 0,  # how many splits chose a value at the grid's edge
    "gamma_s": [],  # chosen in each split
    "study": "",
    "warnings": [],
    "failure": "",  # why the run has no scores
    "diverged": False,
    "stale": "",  # why training it again would give another result
    "seconds": 0.0,
    "hardware": "",
    "device": "cpu",
    "precision": "",
    "commit": "",
    "versions": {},
}


@dataclass(frozen=True, eq=False)
class Results:
    """`records` has the lines of `runs` by key, without the settings that a run does not have."""

    records: dict[str, Record]
    scores: pd.DataFrame
    # By run, what a reference folder keeps: mean curves, t-SNE, a study's arrays, `left_out`.
    arrays: dict[str, Arrays] = field(default_factory=dict)
    # Gives the stored run with all its arrays, where the results come from a store.
    stored: Callable[[Record], Run | None] = lambda _: None
    cache: Path | None = None  # a folder for what is slow to compute

    @classmethod
    def of(cls, records: Iterable[Record], scores: pd.DataFrame, **rest: Any) -> "Results":
        """A record needs `run` and the cell's fields."""
        lines = ({**FACTS, **x, "changed": changed_settings(x["variant"])} for x in records)
        known = {x["run"]: {k: v for k, v in x.items() if v is not None} for x in lines}
        return cls(known, scores[SCORE_COLUMNS], **rest)

    def __getitem__(self, run: str) -> Record:
        return self.records[run]

    @cached_property
    def runs(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.records.values()), list(self.records), dtype=object)

    def only(self, runs: Iterable[str]) -> "Results":
        """These runs, in this order."""
        records = {run: self[run] for run in runs}
        return replace(self, records=records, scores=self.scores[self.scores["run"].isin(records)])

    def fits(self, run: str) -> Arrays:
        """Each metric's scores as (splits, repeats); empty for a run that has none."""
        return self._fits.get(run, {})

    def sample(self, run: str, metric: str, splits: int | None = None) -> np.ndarray | None:
        """A value for each of the first splits, or for each repeat where there is one split."""
        if metric == "seconds" and self.fits(run):  # a stack's networks share its time equally
            record = self[run]
            networks = record["splits"] * record["repeats"] * record["candidates"]
            return np.array([record["seconds"] / networks])
        if (values := self.fits(run).get(metric)) is None:
            return None
        values = values[:splits]
        return values.mean(axis=1) if len(values) > 1 else values[0]

    def mean(self, run: str, metric: str, splits: int | None = None) -> float:
        sample = self.sample(run, metric, splits)
        return math.nan if sample is None else float(sample.mean())

    def left_out(self, run: str, metric: str) -> np.ndarray | None:
        """The score without each block of test rows, if all fits share them; see `Sample`."""
        if not self[run]["shared_test"] or self[run]["seeds_only"]:
            return None
        kept, name = self.arrays.setdefault(run, {}), f"{LEFT_OUT}{metric}"
        if name not in kept and (stored := self.stored(self[run])):
            found = left_out_scores(stored.arrays, metric)
            kept[name] = np.empty(0) if found is None else found
        return kept.get(name, np.empty(0))

    def measure(self, metric: str) -> Measure:
        """How to show and judge a metric, which may be a user's own."""
        return measure(metric, {"metrics": self._own_metrics})

    def study(self, array: str) -> Arrays:
        """The arrays of the stored study that has this one; empty if none has."""
        found = (self.arrays.get(run, {}) for run in self.records)
        return next((arrays for arrays in found if array in arrays), {})

    @cached_property
    def _own_metrics(self) -> Record:
        return {k: spec for run in self.records.values() for k, spec in run["metrics"].items()}

    @cached_property
    def _fits(self) -> dict[str, Arrays]:
        split, repeat, value = (self.scores[c].to_numpy() for c in ("split", "repeat", "value"))
        found: dict[str, Arrays] = defaultdict(dict)
        groups: Any = self.scores.groupby(["run", "metric"], sort=False).indices
        for (run, metric), lines in groups.items():
            values = np.full((self[run]["splits"], self[run]["repeats"]), np.nan)
            values[split[lines], repeat[lines]] = value[lines]
            found[run][metric] = values
        return dict(found)


def cell_of(record: Record) -> Cell:
    return Cell(*(record[name] for name in CELL))


def changed_settings(variant: str) -> Record:
    """A cell's variant as values. This is the only place where the report reads one."""
    return {key: value_of(text) for key, text in parse_variant(variant).items()}


def value_of(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def within(settings: Record, *sections: str) -> Record:
    """The settings whose dotted keys start with one of these, such as `dataset`."""
    return {key: value for key, value in settings.items() if key.partition(".")[0] in sections}


def changed(record: Record, section: str) -> str:
    """The part of a run's variant that is about its `dataset` or its `condition`."""
    return spell_settings(within(record["changed"], section))


def grouped(values: Iterable[Value], key: Callable[[Value], Key]) -> dict[Key, list[Value]]:
    groups: dict[Key, list[Value]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups


def spell_settings(settings: Mapping[str, object], separator: str = ", ") -> str:
    """As they are typed on the command line."""
    return separator.join(
        f"{key}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for key, value in sorted(settings.items())
    )
