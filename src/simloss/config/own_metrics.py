"""A user's metrics: one file `metrics/NAME.yaml` each, in a config folder."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from simloss.config.spec import MetricSpec, Task
from simloss.config.validation import validated
from simloss.errors import ConfigError
from simloss.metrics import MEASURES

_KEYS = {field.name for field in fields(MetricSpec)} - {"target", "arguments"}


def metric_files(folders: Iterable[Path]) -> dict[str, Any]:
    """The content of each file, by its path."""
    files = [file for folder in folders for file in sorted(folder.glob("metrics/*.yaml"))]
    return {str(file): OmegaConf.to_container(OmegaConf.load(file)) for file in files}


def metric_specs(configs: Mapping[str, Any], task: Task) -> dict[str, MetricSpec]:
    """Those of the config's `metrics` that score this task."""
    specs = {name: _spec(name, config) for name, config in configs.items()}
    return {name: spec for name, spec in specs.items() if task in spec.tasks}


def _spec(name: str, config: Any) -> MetricSpec:
    if name in MEASURES or name.startswith("majority_"):
        raise ConfigError(f"metrics/{name}.yaml has the name of a built-in metric. Rename it.")
    if not isinstance(config, dict) or "_target_" not in config:
        raise ConfigError(f"metrics/{name}.yaml needs `_target_: module.function`.")
    arguments = dict(config)
    own = {key: arguments.pop(key) for key in _KEYS & set(config)}
    own |= {"target": arguments.pop("_target_"), "arguments": arguments}
    return validated(MetricSpec, own, f"metrics.{name}")
