"""A RunSpec under the dotted keys by which a user sets it, as its key and variant have it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simloss.config.spec import ConditionSpec, RunSpec

# What a data set's YAML says about it, or about where it is, without changing its content.
_DESCRIPTIVE = ("title", "credit", "paper", "path", "files", "stand_in")
# Left out at these values, so that runs stored without them keep their keys.
_UNUSED = (
    ("dataset.group", None),
    ("dataset.time", None),
    ("dataset.split", None),
    ("protocol.max_train_rows", None),
    ("trainer.schedule", "constant"),
    ("trainer.warmup_epochs", 0),
    ("trainer.clip_norm", None),
    *(("loss.kind", kind) for kind in ("similarity", "objective")),  # `coupling` tells them apart
    *((f"condition.{name}", value) for name, value in vars(ConditionSpec()).items()),
)


def settings(spec: RunSpec) -> dict[str, Any]:
    """All that decides a result."""
    return {key: value for key, value in all_settings(spec).items() if (key, value) not in _UNUSED}


def all_settings(spec: RunSpec) -> dict[str, Any]:
    model, loss = spec.model, spec.loss
    sections = {
        "dataset": {k: v for k, v in spec.dataset.items() if k not in _DESCRIPTIVE},
        "model": model.arguments
        | {"_target_": model.target, "trainer": model.trainer, "image_size": model.image_size},
        "loss": loss.arguments
        | {"_target_": loss.target, "coupling": loss.coupling, "kind": loss.kind},
        "condition": {k: v for k, v in vars(spec.condition).items() if k != "name"},
        "protocol": vars(spec.protocol),
        "trainer": vars(spec.trainer) if spec.trainer else {},
    }
    flat = flatten({**sections, "metric": spec.metric, "seed": spec.seed, "study": spec.study})
    owners = dict.fromkeys([loss.knob, *loss.search], "loss")
    owners |= dict.fromkeys(["lr", "weight_decay"], "trainer")
    for name, values in spec.grid.items():
        flat[f"{owners.get(name, 'model')}.{name}"] = values[0] if len(values) == 1 else values
    return flat


def variant(spec: RunSpec, usual: RunSpec, project: Path) -> str:
    """How a run differs from its cell's usual one. Paths inside `project` are relative to it."""
    own, defaults = all_settings(spec), all_settings(usual)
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
