"""Runs as two tables, a row a run and a row a split, and the files that ship them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from simloss.config.settings import settings, spell
from simloss.config.spec import RunSpec, spec_from_dict
from simloss.files import atomic_write
from simloss.leaderboard.field import BASELINE
from simloss.old_report.effects import predicts_majority
from simloss.old_report.evidence import digest
from simloss.store.run import Run, parse_variant
from simloss.store.store import Store

SHIPPED = Path(__file__).with_name("shipped")
PLACE = ["condition", "dataset"]
KEY = [*PLACE, "loss"]
METRICS = [
    *("accuracy", "balanced_accuracy", "auc"),
    *("nll", "brier", "ece", "nll_scaled", "brier_scaled", "ece_scaled"),
]
_DECIMALS = 5
_FACTS = [
    "label",
    "model",
    "metric",  # what the run chose by, and is ranked by
    "setup",  # JSON: the settings that all losses under a condition share
    "loss_settings",  # JSON: the loss's own
    "data_settings",  # JSON: where the data set's were changed
    "candidates",
    "checksum",
    "test_rows",  # a checksum of every split's test rows; the baseline's runs have it
    "origin",
    "budget",
    "test_to_train",
    "imbalance",  # reached under a long tail
    "majority",  # whether every fit predicts only the largest class
    "cost",  # time over the baseline's on the same machine
    "hardware",
]


@dataclass(frozen=True)
class Board:
    runs: pd.DataFrame  # KEY and _FACTS
    scores: pd.DataFrame  # KEY, split and METRICS

    @property
    def conditions(self) -> list[str]:
        return list(self.runs["condition"].unique())

    @property
    def labels(self) -> dict[str, str]:
        return dict(zip(self.runs["loss"], self.runs["label"], strict=True))

    def where(self, kept: "pd.Series[bool] | np.ndarray") -> "Board":
        """The board of some of the runs."""
        runs = self.runs[kept].reset_index(drop=True)
        return Board(runs, self.scores.merge(runs[KEY], on=KEY))

    def labelled(self, labels: Mapping[str, str]) -> "Board":
        """With a reader's own labels, by a loss's name or its label.

        Ranks go by label, so losses that would share one have their names added.
        """
        losses, usual = self.runs["loss"], self.runs["label"]
        chosen = usual.replace(labels).mask(losses.isin(labels), losses.map(labels))
        shared = losses.groupby(chosen).transform("nunique") > 1
        chosen = chosen.mask(shared, chosen + " (" + losses + ")")
        return Board(self.runs.assign(label=chosen), self.scores)

    def renamed(self, column: str, names: Iterable[str]) -> "Board":
        """With a new name in one of KEY for each run."""
        runs = self.runs.assign(new=list(names))
        scores = self.scores.merge(runs[[*KEY, "new"]], on=KEY)
        parts = (
            part.assign(**{column: part["new"]}).drop(columns="new") for part in (runs, scores)
        )
        return Board(*parts)


def joined(first: Board, second: Board) -> Board:
    """The first board, and the second's runs that it lacks."""
    if first.runs.empty:
        return second
    second = second.where(~_keys(second.runs).isin(_keys(first.runs)))
    if second.runs.empty:
        return first
    parts = ((first.runs, second.runs), (first.scores, second.scores))
    return Board(*(pd.concat(part, ignore_index=True) for part in parts))


def _keys(runs: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(runs[KEY])


def read_board(folder: Path = SHIPPED) -> Board:
    numbers = dict.fromkeys(["test_to_train", "imbalance", "cost", *METRICS], ("",))
    runs, scores = (
        pd.read_csv(file, keep_default_na=False, na_values=numbers)
        for file in (folder / "runs.csv.gz", folder / "scores.csv.gz")
    )
    return Board(runs, scores)


def write_board(board: Board, folder: Path) -> None:
    for name, table in vars(board).items():
        with atomic_write(folder / f"{name}.csv.gz") as scratch, scratch.open("wb") as file:
            undated = {"method": "gzip", "mtime": 0, "filename": ""}
            table.to_csv(file, index=False, lineterminator="\n", compression=undated)


def setup_of(spec: RunSpec, changed: Iterable[str] = ()) -> str:
    """What two losses must share to be paired; `changed` has the keys off their default."""
    return _spelt({k: v for k, v in settings(spec).items() if _owner(k, changed) == "setup"})


def loss_settings_of(spec: RunSpec, changed: Iterable[str] = ()) -> str:
    return _spelt({k: v for k, v in settings(spec).items() if _owner(k, changed) == "loss"})


def _owner(key: str, changed: Iterable[str]) -> str:
    if key == "trainer.weight_decay" and key not in changed:
        return "loss"  # a loss with no setting of its own searches it
    section = key.partition(".")[0]
    return section if section in ("loss", "dataset") else "setup"


def _spelt(values: dict[str, object]) -> str:
    return json.dumps(values, sort_keys=True, separators=(",", ":"))


def differences(spelt: Iterable[str]) -> list[str]:
    """For each of several sets of settings, those of its values in which they are not all alike."""
    sets = [json.loads(text) for text in spelt]
    keys = sorted({key for one in sets for key in one if any(one[key] != s.get(key) for s in sets)})
    return [", ".join(f"{key}={spell(one.get(key))}" for key in keys) for one in sets]


def board_of(store: Store, runs: Iterable[Run]) -> Board:
    """Stored runs of classifiers. Runs that would share a name take their differences into it."""
    runs = list(runs)
    table = pd.DataFrame([_facts(store, run) for run in runs], columns=[*KEY, *_FACTS])
    for name, told_by in zip(KEY, ("setup", "data_settings", "loss_settings"), strict=True):
        endings = table.groupby(name)[told_by].transform(_endings).astype(str)
        table[name] = table[name].astype(str) + endings
    table["label"] = table["label"].astype(str) + endings
    baseline = table["cost"].where(table["loss"] == BASELINE).astype(float)
    table["cost"] = table["cost"] / baseline.groupby([table[k] for k in PLACE]).transform("max")
    keys = table[KEY].itertuples(index=False)
    rows = [[*key, *row] for key, run in zip(keys, runs, strict=True) for row in _by_split(run)]
    scores = pd.DataFrame(rows, columns=[*KEY, "split", *METRICS])
    return Board(table.round({"cost": 3, "test_to_train": 4, "imbalance": 2}), scores)


def _endings(spelt: "pd.Series[str]") -> "pd.Series[str]":
    distinct = spelt.unique()
    endings = [f" ({text})" if text else "" for text in differences(distinct)]
    return spelt.map(dict(zip(distinct, endings, strict=True)))


def _facts(store: Store, run: Run) -> dict[str, object]:
    spec, changed = spec_from_dict(run.config), parse_variant(run.cell.variant)
    reached = [each.get("condition", {}) for each in run.choices]
    return {
        "condition": spec.condition.name,
        "dataset": run.cell.dataset,
        "loss": run.cell.loss,
        "label": spec.loss.label or run.cell.loss,
        "model": run.cell.model,
        "metric": spec.metric,
        "setup": setup_of(spec, changed),
        "loss_settings": loss_settings_of(spec, changed),
        "data_settings": _spelt({k: v for k, v in changed.items() if k.startswith("dataset.")}),
        "candidates": len(spec.candidates),
        "checksum": run.data["checksum"],
        "test_rows": _test_rows(store, run) if run.cell.loss == BASELINE else "",
        "origin": run.data["origin"],
        "budget": run.cell.budget,
        "test_to_train": np.mean([each["test_rows"] / each["train_rows"] for each in run.choices]),
        "imbalance": np.mean([each.get("imbalance", np.nan) for each in reached]),
        "majority": predicts_majority(digest(run)),
        "cost": run.own_seconds,
        "hardware": run.provenance["hardware"],
    }


def _test_rows(store: Store, run: Run) -> str:
    arrays = (store.get(run.cell) or run).arrays
    rows = np.concatenate([arrays[f"test_rows_{choice['split']}"] for choice in run.choices])
    return hashlib.sha256(rows.astype("<i8").tobytes()).hexdigest()[:16]


def _by_split(run: Run) -> list[list[float]]:
    """The split's number and METRICS, as means over its repeats."""
    values = np.full((len(run.choices), len(run.choices[0]["epochs"]), len(METRICS)), np.nan)
    for score in run.scores:
        if score["metric"] in METRICS:
            values[score["split"], score["repeat"], METRICS.index(score["metric"])] = score["value"]
    return [[split, *row] for split, row in enumerate(values.mean(1).round(_DECIMALS).tolist())]
