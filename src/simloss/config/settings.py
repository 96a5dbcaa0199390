"""A RunSpec under the dotted keys by which a user sets it, as its key and variant have it."""

import json
import os
from collections.abc import Mapping
from typing import Any

from simloss.config.spec import RunSpec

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
)


def settings(spec: RunSpec) -> dict[str, Any]:
    """All that decides a result."""
    model, loss = spec.model, spec.loss
    sections = {
        "dataset": {k: v for k, v in spec.dataset.items() if k not in _DESCRIPTIVE},
        "model": model.arguments
        | {"_target_": model.target, "trainer": model.trainer, "image_size": model.image_size},
        "loss": loss.arguments | {"_target_": loss.target, "coupling": loss.coupling},
        "protocol": vars(spec.protocol),
        "trainer": vars(spec.trainer) if spec.trainer else {},
    }
    flat = flatten({**sections, "metric": spec.metric, "seed": spec.seed, "study": spec.study})
    owners = {loss.knob: "loss", "lr": "trainer", "weight_decay": "trainer"}
    for name, values in spec.grid.items():
        flat[f"{owners.get(name, 'model')}.{name}"] = values[0] if len(values) == 1 else values
    return {key: value for key, value in flat.items() if (key, value) not in _UNUSED}


def variant(spec: RunSpec, usual: RunSpec) -> str:
    own, defaults = settings(spec), settings(usual)
    changed = {key: own.get(key) for key in own | defaults if own.get(key) != defaults.get(key)}
    changed.pop("dataset.name", None)  # it names the cell
    path = spec.dataset.get("path")
    if path != usual.dataset.get("path"):
        changed["dataset.path"] = os.path.normpath(str(path))
    return ";".join(f"{key}={spell(value)}" for key, value in sorted(changed.items()))


def spell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in config.items():
        nested = isinstance(value, dict) and value
        flat.update(flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value})
    return flat
