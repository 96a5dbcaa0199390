"""Results from a store's runs. A run of an earlier release may lack any newer key or array."""

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict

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
    changed_settings,
    within,
)
from simloss.store.run import Cell, Run
from simloss.store.store import Failure, Store
from simloss.text import counted

CURVES = ("curve_held_out", "curve_test")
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
    records, arrays, scores = [], {}, []
    for run in store.runs() if runs is None else runs:
        if run.cell in failed and failed[run.cell]["key"] != run.key:
            continue  # the failure is of newer code or settings
        failed.pop(run.cell, None)
        records.append((run.provenance.get("created", ""), _record(run) | {"stale": stale(run)}))
        arrays[run.key] = _mean_curves(run) if run.scores else run.arrays  # a study has only these
        scores += [(run.key, x["split"], x["repeat"], x["metric"], x["value"]) for x in run.scores]
    kept = _on_latest_data(records)
    frame = pd.DataFrame(scores, columns=SCORE_COLUMNS).astype({"value": float})
    return Results.of(
        [*kept, *(_failure_record(cell, failure, kept) for cell, failure in failed.items())],
        frame[frame["run"].isin([record["run"] for record in kept])],
        arrays=arrays,
        stored=lambda record: store.get(cell_of(record)),
        cache=store.root / "report" / "cache",
    )


def from_cells(store: Store, cells: Iterable[Cell], failed: Iterable[Cell] = ()) -> Results:
    """A sweep's runs and failures, in its order. Of `failed` cells, no older run is read."""
    wanted = dict.fromkeys(cells)
    failures = filter(None, map(store.failure, [*wanted, *failed]))
    return from_store(store, filter(None, map(store.get, wanted)), failures)


def warn_of_stale(reasons: Iterable[str], where: str) -> None:
    """For output that cannot mark single runs. A current run's reason is empty."""
    if stale := [reason.rstrip(".") for reason in reasons if reason]:
        text = f"{counted(len(stale), 'stale run')} in {where}: {listed(stale, 3)}"
        print(f"warning: {printable(text)}. Repeat the sweep.", file=sys.stderr)


def _record(run: Run) -> Record:
    config, data, choices, made = run.config, run.data, run.choices, run.provenance
    grid, condition = config.get("grid") or {}, config.get("condition") or {}
    searched = {name: values for name, values in grid.items() if len(values) > 1}
    counts = [count for count in data.get("class_counts") or [] if count]
    reached = [choice.get("condition", {}) for choice in choices]
    settings = _settings(config) | changed_settings(run.cell.variant)
    trials = settings.get("protocol.trials") if searched else None
    planned = trials or math.prod(map(len, searched.values()))
    tried = run.arrays.get("held_out_scores")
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
        "candidates": planned if tried is None else tried.shape[-1],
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


def _mean_curves(run: Run) -> Arrays:
    kept = {}
    for name in CURVES:
        if (curves := run.arrays.get(name)) is not None and np.isfinite(curves).any():
            fits = np.ma.masked_invalid(curves.reshape(-1, curves.shape[-1]).astype(float))
            kept[name] = fits.mean(axis=0).filled(np.nan)[curve_epochs(curves.shape[-1]) - 1]
    return kept


def curve_epochs(epochs: int) -> np.ndarray:
    """The epochs, from 1, at which a mean curve is kept."""
    return np.linspace(0, epochs - 1, min(epochs, _CURVE_POINTS)).round().astype(int) + 1


def _on_latest_data(dated: list[tuple[str, Record]]) -> list[Record]:
    """Scores on two versions of a user's file must not stand in one row."""

    def source(record: Record) -> str:
        own = within(changed_settings(record["variant"]), "dataset")
        view = record["dataset"], own, record.get("model.inputs"), record.get("model.image_size")
        return str(view) if "dataset.path" in own else record["run"]

    latest = {source(each): each["checksum"] for _, each in sorted(dated, key=lambda x: x[0])}
    kept = []
    for _, record in dated:
        if record["checksum"] == latest[source(record)]:
            kept.append(record)
        else:
            text = f"left out {cell_of(record)}, whose data has changed since. Run it again."
            print(f"warning: {printable(text)}", file=sys.stderr)
    return kept


def _failure_record(cell: Cell, failure: Failure, finished: list[Record]) -> Record:
    """A failure stores no config, so finished runs lend it the task, the label and the settings."""

    def alike(*names: str) -> Record:
        return next((x for x in finished if all(x[n] == getattr(cell, n) for n in names)), FACTS)

    return {
        **{k: v for k, v in alike("loss", "model", "protocol", "variant").items() if "." in k},
        **changed_settings(cell.variant),
        **asdict(cell),
        "run": failure["key"] or cell.slug,
        "task": alike("dataset")["task"] or alike("loss")["task"],
        "label": alike("loss")["label"],
        "failure": failure["cause"] or "no cause was recorded",
        "diverged": failure["cause"].startswith("Diverged")
        or "DivergedError" in failure["details"],
    }
