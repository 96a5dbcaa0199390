"""A RunSpec under the dotted keys by which a user sets it, as its key and variant have it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simloss.config.losses import TRAINING_KEYS
from simloss.config.spec import MetricSpec, RunSpec

# What a data set's YAML says about it, or about where it is, without changing its content.
_DESCRIPTIVE = ("title", "credit", "paper", "path", "files", "stand_in", "private")


def settings(spec: RunSpec) -> dict[str, Any]:
    """All that decides a result."""
    model, loss = spec.model, spec.loss
    sections = {
        "dataset": {k: v for k, v in spec.dataset.items() if k not in _DESCRIPTIVE},
        "model": model.arguments
        | {"_target_": model.target, "trainer": model.trainer, "image_size": model.image_size},
        "loss": loss.arguments
        | {"_target_": loss.target, "coupling": loss.coupling, "kind": loss.kind}
        | {"takes": loss.takes, "given": loss.given, "views": loss.views},
        "condition": {k: v for k, v in vars(spec.condition).items() if k not in ("name", "label")},
        "protocol": vars(spec.protocol),
        "trainer": vars(spec.trainer) if spec.trainer else {},
        "metrics": {name: _metric_settings(metric) for name, metric in spec.metrics.items()},
    }
    flat = flatten({**sections, "metric": spec.metric, "seed": spec.seed, "study": spec.study})
    owners = dict.fromkeys([loss.knob, *loss.search, *TRAINING_KEYS], "loss")
    owners |= dict.fromkeys(["lr", "weight_decay"], "trainer")
    for name, values in spec.grid.items():
        is_fixed = isinstance(values, list) and len(values) == 1
        flat[f"{owners.get(name, 'model')}.{name}"] = next(iter(values)) if is_fixed else values
    return flat


def _metric_settings(metric: MetricSpec) -> dict[str, Any]:
    """With the margin, since reports take it from the stored run."""
    own = {k: v for k, v in vars(metric).items() if k not in ("target", "label", "arguments")}
    return own | metric.arguments | {"_target_": metric.target}


def variant(spec: RunSpec, usual: RunSpec, project: Path) -> str:
    """How a run differs from its cell's usual one. Paths inside `project` are relative to it."""
    own, defaults = settings(spec), settings(usual)
    changed = {key: own.get(key) for key in own | defaults if own.get(key) != defaults.get(key)}
    changed.pop("dataset.name", None)  # it names the cell
    if spec.condition.name != "clean":
        changed["condition"] = spec.condition.name
    if (path := spec.dataset.get("path")) != usual.dataset.get("path"):
        inside = path and Path(path).is_relative_to(project)
        changed["dataset.path"] = (
            Path(str(path)).relative_to(project).as_posix() if inside else path
        )
    return ";".join(f"{key}={spell(value)}" for key, value in sorted(changed.items()))


def spell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in config.items():
        nested = isinstance(value, dict) and value
        flat.update(flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value})
    return flat
