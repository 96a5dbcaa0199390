"""A comparison of losses in one Python call."""

import inspect
import json
import re
import uuid
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from simloss.config.composing import Composed, Composer, define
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

# A spec names its classes by text, and a notebook's or a function's own have no such name.
_factories = SimpleNamespace()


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
    network = _option("model", "own", model, {})
    named = _named(losses)
    options = [
        _option("loss", name, loss, {"tasks": [dataset.task], **_kind(name, loss, kind)})
        for name, loss in named.items()
    ]
    try:
        values = [f"{key}={json.dumps(np.asarray(v).tolist())}" for key, v in settings.items()]
        shared = [f"protocol={protocol}", f"budget={budget}", f"condition={condition}", *values]
        specs = _specs(network, options, shared, dataset.task, reading)
        for key in [*without_effect(values, specs), *sorted(NOT_IN_KEY.intersection(settings))]:
            warnings.warn(f"{key} has no effect on this comparison.", stacklevel=2)
        scores = []
        for name, spec in zip(named, specs, strict=True):
            findings = train(spec, dataset, Resources(device, memory_mb))
            for warning in findings.warnings:
                warnings.warn(f"{name}: {warning}", stacklevel=2)
            scores.append(_frame(name, findings))
        return pd.concat(scores, ignore_index=True)
    finally:
        for option in (network, *options):
            vars(_factories).pop(option.factory, None)


@dataclass(frozen=True)
class _Option:
    """A loss or a model as an option of its config group."""

    choice: str
    name: str
    objects: Mapping[str, object]  # the constructor's arguments that no config can hold
    factory: str = ""  # its name among `_factories`

    def fill(self, composed: Composed, group: str) -> Composed:
        node = composed.config[group]
        objects = {"args": node["args"] | self.objects} if group == "loss" else self.objects
        config = composed.config | {group: node | objects} if self.objects else composed.config
        name = composed.choices[group] if self.choice == self.name else self.name
        return replace(composed, config=config, choices=composed.choices | {group: name})


def _option(group: str, name: str, part: Part, defaults: Mapping[str, object]) -> _Option:
    if isinstance(part, str):
        return _Option(part, part, {})
    content = {**defaults, **(part if isinstance(part, Mapping) else {"_target_": part})}
    target, factory = content.get("_target_"), ""
    objects: dict[str, object] = {}
    if isinstance(target, nn.Module):
        if content.get("search") or content.get("args"):
            raise ConfigError(f"To search or set arguments of '{name}', pass its class.")
        content["_target_"], objects["x"] = "copy.deepcopy", target
    elif callable(target):
        setattr(_factories, factory := f"part_{uuid.uuid4().hex}", target)
        content["_target_"] = f"{__name__}:_factories.{factory}"
    elif not isinstance(target, str):
        raise ConfigError(
            f"The {group} '{name}' must be a built-in's name, an nn.Module, its class, or a "
            "mapping with `_target_`."
        )
    if isinstance(search := content.get("search"), Mapping):
        content["search"] = {
            key: values.tolist() if isinstance(values, np.ndarray) else values
            for key, values in search.items()
        }
    if group == "loss" and isinstance(arguments := content.get("args"), Mapping):
        content["args"] = {key: value for key, value in arguments.items() if _is_plain(value)}
        objects |= {key: _copy(value) for key, value in arguments.items() if not _is_plain(value)}
    for key in [key for key, value in content.items() if not _is_plain(value)]:
        if key in ("weight", "search"):
            raise ConfigError(
                f"`{key}` of '{name}' takes plain numbers. A constructor's own goes under `args`."
            )
        objects[key] = _copy(content.pop(key))
    return _Option(define(group, content), name, objects, factory)


def _copy(value: object) -> dict[str, object]:
    """Each network gets its own, and the caller's stays as it is."""
    return {"_target_": "copy.deepcopy", "x": value}


def _is_plain(value: object) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or type(value) in (bool, int, float, str)


def _kind(name: str, loss: Part, asked: str | None) -> dict[str, str]:
    """A module that plainly takes logits is not fed embeddings for want of a word."""
    if isinstance(loss, Mapping) and "kind" in loss:
        return {}
    target = loss.get("_target_") if isinstance(loss, Mapping) else loss
    if isinstance(target, Objective) or (
        isinstance(target, type) and issubclass(target, Objective)
    ):
        raise ConfigError(
            f"The loss '{name}' is an Objective, so pass it with its knob, as in "
            "{'_target_': it, 'kind': 'objective', 'knob': 'weight'}; with none, leave that out."
        )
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
    model: _Option,
    losses: list[_Option],
    shared: list[str],
    task: Task,
    table: Mapping[str, object],
) -> list[RunSpec]:
    composer, choice = Composer(), f"model={model.choice}"
    estimates = is_estimator(composer.compose([choice], resolve=False))
    standard = "standard" if estimates else STANDARD_LOSS[task]
    names = [standard if loss.choice == "standard" else loss.choice for loss in losses]
    cells = fit_settings(composer, [["dataset=table", choice, f"loss={n}", *shared] for n in names])
    specs = []
    for loss, overrides in zip(losses, cells, strict=True):
        composed = loss.fill(model.fill(composer.compose(overrides), "model"), "loss")
        composed = replace(composed, config=composed.config | {"dataset": table})
        check_fit(composed, task)
        specs.append(build_spec(composed, task, explicit_keys(composer, shared)))
    if (inputs := specs[0].model.inputs) != "table":
        raise ConfigError(f"model={model.name} takes {inputs}s: use `simloss run` for it.")
    return specs


def _frame(name: str, findings: Findings) -> pd.DataFrame:
    long = pd.DataFrame(findings.scores)
    wide = long.pivot_table("value", ["split", "repeat"], "metric", sort=False)
    wide = wide.rename_axis(columns=None).reset_index()
    wide.insert(0, "loss", name)
    wide["settings"] = [findings.choices[split]["settings"] for split in wide["split"]]
    return wide
