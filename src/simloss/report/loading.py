"""Results from a store's runs. A run of an earlier release may lack any newer key or array."""

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from simloss.config.settings import flatten
from simloss.metrics.scoring import shares_test_part
from simloss.report.formats import printable
from simloss.report.names import listed
from simloss.report.results import (
    FACTS,
    SCORE_COLUMNS,
    Arrays,
    Record,
    Results,
    cell_of,
    changed,
    changed_settings,
)
from simloss.store.run import Cell, Run
from simloss.store.store import Failure, Store
from simloss.text import counted

CURVES = ("curve_held_out", "curve_test")
NEEDED_ARRAYS = (*CURVES, "held_out_scores", "predictions_", "test_rows_")  # by `from_store`
_CURVE_POINTS = 100
_PACKAGES = ("simloss", "python", "torch", "scikit-learn", "numpy")
_SPLITTING_COLUMNS = ("split", "group", "time")


def from_store(
    store: Store,
    runs: Iterable[Run] | None = None,
    failures: Iterable[Failure] | None = None,
    stale: Callable[[Run], str] = lambda _: "",
) -> Results:
    """Of the given runs and failures, or of all. `stale` says why a run is out of date."""
    failed = {Cell(**f["cell"]): f for f in (store.failures() if failures is None else failures)}
    records, arrays, ages = {}, {}, {}
    scores: dict[str, list[Any]] = {name: [] for name in SCORE_COLUMNS}
    for run in store.runs(arrays=NEEDED_ARRAYS) if runs is None else runs:
        if run.cell in failed and failed[run.cell]["key"] != run.key:
            continue  # the failure is of newer code or settings
        failed.pop(run.cell, None)
        records[run.key] = record_of(run) | {"stale": stale(run)}
        arrays[run.key] = _kept_arrays(run)
        ages[run.key] = run.provenance.get("created", "")
        for name, column in scores.items():
            column += [score.get(name, run.key) for score in run.scores]
    current = _on_latest_data(sorted(records.values(), key=lambda record: ages[record["run"]]))
    kept = [record for key, record in records.items() if key in current]
    frame = pd.DataFrame(scores).astype({"split": int, "repeat": int, "value": float})
    return Results.of(
        [*kept, *(_failure_record(cell, failure, kept) for cell, failure in failed.items())],
        frame[frame["run"].isin(current)],
        arrays=arrays,
        stored=lambda record: store.get(cell_of(record)),
        cache=store.root / "report" / "cache",
    )


def from_cells(store: Store, cells: Iterable[Cell]) -> Results:
    """The runs and failures of a sweep's cells, in their order."""
    wanted = list(dict.fromkeys(cells))
    failures = filter(None, map(store.failure, wanted))
    return from_store(store, filter(None, map(store.get, wanted)), failures)


def warn_of_stale(reasons: Iterable[str], where: str) -> None:
    """For output that cannot mark single runs. A current run's reason is empty."""
    if stale := [reason.rstrip(".") for reason in reasons if reason]:
        text = f"{counted(len(stale), 'stale run')} in {where}: {listed(stale, 3)}"
        print(f"warning: {printable(text)}. Repeat the sweep.", file=sys.stderr)


def record_of(run: Run) -> Record:
    config, data, choices, made = run.config, run.data, run.choices, run.provenance
    grid, condition = config.get("grid") or {}, config.get("condition") or {}
    searched = {name: values for name, values in grid.items() if len(values) > 1}
    counts = [count for count in data.get("class_counts") or [] if count]
    reached = [choice.get("condition", {}) for choice in choices]
    settings = _settings(config) | changed_settings(run.cell.variant)
    trials = settings.get("protocol.trials") if searched else None
    facts = {
        "label": config.get("loss", {}).get("label") if run.cell.loss != "standard" else "",
        "condition": condition.get("name"),
        "condition_label": condition.get("label"),
        **{name: data.get(name) for name in ("origin", "note", "task", "rows", "checksum")},
        "features": math.prod(data.get("shape") or [0]),
        "classes": len(counts),
        "imbalance": round(max(counts) / min(counts), 4) if counts else None,
        "splits": 1 + max((score["split"] for score in run.scores), default=-1),
        "repeats": 1 + max((score["repeat"] for score in run.scores), default=-1),
        "train_rows": round(_mean(choice["train_rows"] for choice in choices)),
        "test_rows": round(_mean(choice["test_rows"] for choice in choices)),
        "test_to_train": _mean(choice["test_rows"] / choice["train_rows"] for choice in choices),
        "flipped": _mean(each.get("flipped", 0) for each in reached),
        "reached_imbalance": _mean(each.get("imbalance", 0) for each in reached),
        "shared_test": shares_test_part(run.arrays),
        "one_class": _predicts_largest_class(run),
        "metric": config.get("metric"),
        "metrics": config.get("metrics"),
        "candidates": _candidates(run, trials or math.prod(map(len, searched.values()))),
        "searched": searched,
        "at_edge": sum(bool(choice.get("at_edge")) for choice in choices),
        "gamma_s": [c["settings"]["gamma_s"] for c in choices if "gamma_s" in c["settings"]],
        "study": config.get("study"),
        "warnings": run.warnings,
        "seconds": round(run.own_seconds, 4),
        **{name: made.get(name) for name in ("hardware", "device", "precision", "commit")},
        "versions": {k: v for k, v in made.get("packages", {}).items() if k in _PACKAGES},
    }
    known = {name: value for name, value in facts.items() if value is not None}
    return {"run": run.key, **asdict(run.cell), **FACTS, **settings, **known}


def _settings(config: Record) -> Record:
    """Under the dotted keys by which a user sets them."""
    model, loss = config.get("model", {}), config.get("loss", {})
    sections = {
        "dataset": {key: config.get("dataset", {}).get(key) for key in _SPLITTING_COLUMNS},
        "model": model.get("arguments", {}) | {k: model.get(k) for k in ("inputs", "image_size")},
        "loss": loss.get("arguments", {}) | {k: loss.get(k) for k in ("coupling", "views")},
        **{name: config.get(name) for name in ("protocol", "trainer", "condition", "seed")},
    }
    flat = flatten(sections)
    owners = dict.fromkeys([loss.get("knob"), *loss.get("search", []), "mixup", "l1"], "loss")
    owners |= dict.fromkeys(["lr", "weight_decay"], "trainer")
    for name, values in (config.get("grid") or {}).items():
        flat[f"{owners.get(name, 'model')}.{name}"] = values[0] if len(values) == 1 else values
    names = ("protocol.name", "condition.name", "condition.label")
    return {k: v for k, v in flat.items() if v not in (None, {}) and k not in names}


def _mean(values: Iterable[float]) -> float:
    sample = list(values)
    return round(sum(sample) / len(sample), 6) if sample else 0.0


def _candidates(run: Run, planned: int) -> int:
    scores = run.arrays.get("held_out_scores")
    return planned if scores is None else scores.shape[-1]


def _predicts_largest_class(run: Run) -> bool:
    """The scores alone cannot tell: a guess among four equal classes may score as one class."""
    predictions = [rows for name, rows in run.arrays.items() if name.startswith("predictions_")]
    if not predictions or any(np.ptp(rows, axis=-1).any() for rows in predictions):
        return False
    ours, majority = (
        [score["value"] for score in run.scores if score["metric"] == name]
        for name in ("accuracy", "majority_accuracy")
    )
    return bool(majority) and ours == majority


def _kept_arrays(run: Run) -> Arrays:
    if not run.scores:  # a study, whose arrays are its result
        return run.arrays
    kept = {}
    for name in CURVES:
        if (curves := run.arrays.get(name)) is not None and np.isfinite(curves).any():
            fits = np.ma.masked_invalid(curves.reshape(-1, curves.shape[-1]).astype(float))
            kept[name] = fits.mean(axis=0).filled(np.nan)[curve_epochs(curves.shape[-1]) - 1]
    return kept


def curve_epochs(epochs: int) -> np.ndarray:
    """The epochs, from 1, at which a mean curve is kept."""
    return np.linspace(0, epochs - 1, min(epochs, _CURVE_POINTS)).round().astype(int) + 1


def _on_latest_data(oldest_first: list[Record]) -> set[str]:
    """Scores on two versions of a user's file must not stand in one row."""

    def source(record: Record) -> object:
        if "dataset.path" not in record["changed"]:
            return record["run"]
        view = record.get("model.inputs"), record.get("model.image_size")
        return record["dataset"], changed(record, "dataset"), str(view)

    records: list[Record] = [
        each | {"changed": changed_settings(each["variant"])} for each in oldest_first
    ]
    latest = {source(record): record["checksum"] for record in records}
    current = {each["run"] for each in records if each["checksum"] == latest[source(each)]}
    for record in records:
        if record["run"] not in current:
            text = f"left out {cell_of(record)}, whose data has changed since. Run it again."
            print(f"warning: {printable(text)}", file=sys.stderr)
    return current


def _failure_record(cell: Cell, failure: Failure, finished: list[Record]) -> Record:
    """A failure stores no config, so finished runs lend it the task, the label and the settings."""
    settings = changed_settings(cell.variant)
    same_data = (each for each in finished if each["dataset"] == cell.dataset)
    same_loss = [each for each in finished if each["loss"] == cell.loss]
    same_method = (
        each
        for each in same_loss
        if (each["model"], each["protocol"], each["variant"])
        == (cell.model, cell.protocol, cell.variant)
    )
    return {
        **{key: value for key, value in next(same_method, {}).items() if "." in key},
        **settings,
        "run": failure["key"] or cell.slug,
        **asdict(cell),
        "task": next(same_data, FACTS)["task"] or next(iter(same_loss), FACTS)["task"],
        "label": next(iter(same_loss), FACTS)["label"],
        "failure": failure["cause"] or "no cause was recorded",
        "diverged": failure["cause"].startswith("Diverged")
        or "DivergedError" in failure["details"],
    }
