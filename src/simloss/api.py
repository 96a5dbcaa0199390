"""A comparison of losses in one Python call."""

import copy
import inspect
import json
import re
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from simloss.config.composing import Composer, define
from simloss.config.options import NOT_IN_KEY
from simloss.config.overrides import explicit_keys, fit_settings
from simloss.config.runs import STANDARD_LOSS, build_spec, check_fit, is_estimator
from simloss.config.settings import flatten
from simloss.config.spec import RunSpec, Task
from simloss.config.unused import without_effect
from simloss.data.dataset import Dataset
from simloss.data.schema import as_frame
from simloss.data.table import from_frame
from simloss.errors import ConfigError
from simloss.losses import Objective
from simloss.training.contract import Resources
from simloss.training.runner import Findings, train

Part = str | nn.Module | Callable[..., nn.Module] | Mapping[str, object]

# A config names everything by text, so the caller's classes and objects are given names here.
_objects = SimpleNamespace()
_lock = threading.RLock()


def compare(
    features: Any,
    targets: Any,
    losses: Iterable[Part] | Mapping[str, Part] = ("standard", "gl_g"),
    *,
    model: Part = "mlp3",
    protocol: str = "fair",
    budget: str = "full",
    task: Task | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    condition: str = "clean",
    kind: str | None = None,
    group: Any = None,
    time: Any = None,
    split: Any = None,
) -> pd.DataFrame:
    """Train each loss on the same splits; return a row of test scores for each loss and split.

    `features` is an array or a data frame. `targets`, `group`, `time` and `split` are each one
    value a row, or a column's name. A loss or the model is a built-in's name, an `nn.Module`, its
    class, or a mapping with the keys of its YAML file; a mapping of losses names them. `kind` is
    that of your own losses: "similarity" or "logits". `settings` has keys of `simloss run`, as in
    `{"trainer.epochs": 20}`. Nothing is stored.
    """
    settings = flatten(dict(settings or {}))
    if "loss" in settings or "dataset" in settings:
        raise ConfigError("settings cannot choose the loss or the data: pass them as arguments.")
    kind, condition = settings.pop("loss.kind", kind), settings.pop("condition", condition)
    device, memory_mb = settings.pop("device", device), settings.pop("memory_mb", None)
    columns = {"group": group, "time": time, "split": split}
    table = {name: given for name, given in columns.items() if given is not None}
    for key in [key for key in settings if key.startswith("dataset.")]:
        table[key.removeprefix("dataset.")] = settings.pop(key)
    dataset, reading = _dataset(features, targets, task, table)
    values = [f"{key}={json.dumps(np.asarray(v).tolist())}" for key, v in settings.items()]
    shared = [f"protocol={protocol}", f"budget={budget}", f"condition={condition}", *values]
    with _alone():
        options = {
            name: _option("loss", name, loss, tasks=[dataset.task], **_kind(name, loss, kind))
            for name, loss in _named(losses).items()
        }
        specs = _specs(_option("model", "own", model), options, shared, dataset.task, reading)
        for key in [*without_effect(values, specs), *sorted(NOT_IN_KEY.intersection(settings))]:
            warnings.warn(f"{key} has no effect on this comparison.", stacklevel=2)
        scores = []
        for name, spec in zip(options, specs, strict=True):
            findings = train(spec, dataset, Resources(device, memory_mb))
            for warning in findings.warnings:
                warnings.warn(f"{name}: {warning}", stacklevel=2)
            scores.append(_frame(name, findings))
        return pd.concat(scores, ignore_index=True)


@contextmanager
def _alone() -> Iterator[None]:
    """Threads take turns, since they share the named objects and torch's random state."""
    with _lock:
        try:
            yield
        finally:
            vars(_objects).clear()


def _option(group: str, name: str, part: Part, **defaults: object) -> str:
    """A loss or a model as an option of its config group."""
    if isinstance(part, str):
        return part
    content = {**defaults, **(part if isinstance(part, Mapping) else {"_target_": part})}
    target = content.get("_target_")
    if isinstance(target, nn.Module):
        if content.get("search") or content.get("args"):
            raise ConfigError(f"To search or set arguments of '{name}', pass its class.")
        content |= _as_config(target)
    elif callable(target):
        content["_target_"] = f"{__name__}:_objects.{_keep(target)}"
    elif not isinstance(target, str):
        raise ConfigError(
            f"The {group} '{name}' must be a built-in's name, an nn.Module, its class, or a "
            "mapping with `_target_`."
        )
    if isinstance(search := content.get("search"), Mapping):
        content["search"] = {k: [*v] if isinstance(v, np.ndarray) else v for k, v in search.items()}
    return define(group, _as_config(content))


def _as_config(value: object) -> Any:
    """What no config can hold becomes a target that copies it, so each network gets its own."""
    if isinstance(value, dict):
        return {key: _as_config(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_config(each) for each in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or type(value) in (bool, int, float, str):
        return value
    return {"_target_": f"{__name__}:_copy", "kept_as": _keep(value)}


def _keep(value: object) -> str:
    setattr(_objects, name := f"part_{uuid.uuid4().hex}", value)
    return name


def _copy(kept_as: str) -> object:
    return copy.deepcopy(getattr(_objects, kept_as))


def _kind(name: str, loss: Part, asked: str | None) -> dict[str, str]:
    """A module that plainly takes logits is not fed embeddings for want of a word."""
    if isinstance(loss, Mapping) and "kind" in loss:
        return {}
    target = loss.get("_target_") if isinstance(loss, Mapping) else loss
    if issubclass(target if isinstance(target, type) else type(target), Objective):
        return {"kind": "objective"}
    if asked is None and isinstance(target, nn.Module) and _takes_logits(target):
        warnings.warn(
            f"{name} looks like a loss on logits, and is trained as `kind: logits`. "
            "Pass kind='logits' to confirm that, or kind='similarity' to give it embeddings.",
            stacklevel=3,
        )
        return {"kind": "logits"}
    return {"kind": asked} if asked else {}


def _takes_logits(loss: nn.Module) -> bool:
    """Whether it is one of torch's own losses, or its first argument is named like logits."""
    is_torchs = getattr(loss.forward, "__module__", None) == nn.modules.loss.__name__
    first = next(iter(inspect.signature(loss.forward).parameters), "")
    return is_torchs or bool(re.search("logit|pred|prob|hat$", first.lower()))


def _named(losses: Iterable[Part] | Mapping[str, Part]) -> dict[str, Part]:
    if isinstance(losses, Mapping) and "_target_" not in losses:
        pairs = list(losses.items())
    else:
        listed: Any = [losses] if isinstance(losses, str | Mapping) or callable(losses) else losses
        pairs = [(_name(loss), loss) for loss in listed]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ConfigError("losses needs one or more, each with its own name: pass {name: loss}.")
    return dict(pairs)


def _name(loss: object) -> str:
    if isinstance(loss, Mapping):
        return str(loss.get("label") or _name(loss.get("_target_")))
    return loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)


def _dataset(
    features: Any, targets: Any, task: Task | None, options: Mapping[str, Any]
) -> tuple[Dataset, Mapping[str, object]]:
    """The data set, and its options with a column's name in place of each array."""
    if isinstance(targets, str):
        if targets not in getattr(features, "columns", []):
            raise ConfigError(f"features has no column '{targets}'. Pass the targets themselves.")
        features, targets = features.drop(columns=targets), features[targets]
    options = dict(options)
    task = options.pop("task", task)
    for role in ("group", "time", "split"):
        if isinstance(values := options.get(role), str | None):
            continue
        frame = features if isinstance(features, pd.DataFrame) else as_frame(features)
        if np.shape(values) != (len(frame),):
            raise ConfigError(
                f"{role} needs a column's name, or one value for each of the {len(frame)} rows; "
                f"its shape is {np.shape(values)}."
            )
        by_index = frame is features and isinstance(values, pd.Series) and frame.index.is_unique
        if not (by_index and set(values.index) == set(frame.index)):
            values = pd.Series(values).set_axis(frame.index)
        if str(getattr(values, "name", None)) in map(str, frame):
            column = str(values.name)  # a column of the features must not stay a feature
            frame = frame.drop(columns=values.name)
        else:
            column = f"{role} of the row"
        features, options[role] = frame.assign(**{column: values}), column
    return from_frame(features, targets, task, **options), options


def _specs(
    model: str, losses: dict[str, str], shared: list[str], task: Task, table: Mapping[str, object]
) -> list[RunSpec]:
    """`losses` has each one's option, by its name."""
    composer, shared = Composer(), ["dataset=table", f"model={model}", *shared]
    estimates = is_estimator(composer.compose([f"model={model}"], resolve=False))
    standard = "standard" if estimates else STANDARD_LOSS[task]
    cells = [[*shared, f"loss={standard if o == 'standard' else o}"] for o in losses.values()]
    names = {model: "own"} | {option: name for name, option in losses.items()}
    specs = []
    for composed in map(composer.compose, fit_settings(composer, cells)):
        choices = {
            g: names[o] if o.startswith("python/") else o for g, o in composed.choices.items()
        }
        composed = replace(composed, config=composed.config | {"dataset": table}, choices=choices)
        check_fit(composed, task)
        specs.append(build_spec(composed, task, explicit_keys(composer, shared)))
    if (inputs := specs[0].model.inputs) != "table":
        raise ConfigError(f"model={specs[0].model.name} takes {inputs}s: use `simloss run` for it.")
    return specs


def _frame(name: str, findings: Findings) -> pd.DataFrame:
    long = pd.DataFrame(findings.scores)
    wide = long.pivot_table("value", ["split", "repeat"], "metric", sort=False)
    wide = wide.rename_axis(columns=None).reset_index()
    wide.insert(0, "loss", name)
    wide["settings"] = [findings.choices[split]["settings"] for split in wide["split"]]
    return wide
