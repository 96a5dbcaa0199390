"""A comparison of losses in one Python call."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from simloss.config.composing import Composer, define
from simloss.config.overrides import fit_settings
from simloss.config.runs import STANDARD_LOSS, build_spec, check_fit, is_estimator
from simloss.config.settings import flatten
from simloss.config.spec import RunSpec, Task
from simloss.data.dataset import Dataset
from simloss.data.table import from_frame
from simloss.errors import ConfigError
from simloss.losses import Objective
from simloss.training.contract import Resources
from simloss.training.runner import train


def compare(
    features: Any,
    targets: Any,
    losses: Iterable[Any] | Mapping[str, Any] = ("standard", "gl_g"),
    *,
    model: str = "mlp3",
    protocol: str = "fair",
    budget: str = "full",
    task: Task | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """Train each loss on the same splits; return a row of test scores for each loss and split.

    `features` is an array or a data frame, and `targets` one value a row or a column's name. A loss
    is a built-in's name or an `nn.Module` with `forward(embeddings, labels)`; a mapping names them.
    `settings` has keys of `simloss run`, as in `{"trainer.epochs": 20}`. Nothing is stored.
    """
    if isinstance(targets, str):
        if targets not in getattr(features, "columns", []):
            raise ConfigError(f"features has no column '{targets}'. Pass the targets themselves.")
        features, targets = features.drop(columns=targets), features[targets]
    dataset = from_frame(features, targets, task)
    if not isinstance(model, str):
        raise ConfigError("model must be a built-in's name. Your own encoder needs `simloss run`.")
    named, settings = _named(losses), flatten(dict(settings or {}))
    own = {"_target_": "copy.deepcopy", "tasks": [dataset.task]}
    options = [loss if isinstance(loss, str) else define("loss", own) for loss in named.values()]
    composer = Composer()
    values = [f"{key}={json.dumps(np.asarray(value).tolist())}" for key, value in settings.items()]
    shared = [f"model={model}", f"protocol={protocol}", f"budget={budget}", *values]
    estimates = is_estimator(composer.compose(shared[:1], resolve=False))
    standard = "standard" if estimates else STANDARD_LOSS[dataset.task]
    cells = [[f"loss={standard if name == 'standard' else name}", *shared] for name in options]
    specs = {}
    for (name, loss), overrides in zip(named.items(), fit_settings(composer, cells), strict=True):
        composed = composer.compose(overrides)
        if not isinstance(loss, str):
            composed = replace(composed, choices=composed.choices | {"loss": name})
            composed.config["loss"]["x"] = loss  # the argument of copy.deepcopy
        check_fit(composed, dataset.task)
        spec = build_spec(composed, dataset.task, frozenset(settings))
        if spec.model.inputs != "table":
            raise ConfigError(
                f"model={model} takes {spec.model.inputs}s: use `simloss run` for it."
            )
        specs[name] = spec
    return pd.concat(
        [_scores(name, spec, dataset, device) for name, spec in specs.items()], ignore_index=True
    )


def _named(losses: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(losses, Mapping):
        pairs = list(losses.items())
    else:
        listed = [losses] if isinstance(losses, str | nn.Module | type) else losses
        pairs = [(loss if isinstance(loss, str) else type(loss).__name__, loss) for loss in listed]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ConfigError("losses needs one or more, each with its own name: pass {name: loss}.")
    for name, loss in pairs:
        if not isinstance(loss, str | nn.Module) or isinstance(loss, Objective):
            raise ConfigError(
                f"The loss '{name}' must be a built-in's name, or an instance of a module with "
                "forward(embeddings, labels). An Objective needs a YAML file and `simloss run`."
            )
    return dict(pairs)


def _scores(name: str, spec: RunSpec, dataset: Dataset, device: str) -> pd.DataFrame:
    findings = train(spec, dataset, Resources(device))
    for warning in findings.warnings:
        warnings.warn(f"{name}: {warning}", stacklevel=3)
    long = pd.DataFrame(findings.scores)
    wide = long.pivot_table("value", ["split", "repeat"], "metric", sort=False)
    wide = wide.rename_axis(columns=None).reset_index()
    wide.insert(0, "loss", name)
    wide["settings"] = [findings.choices[split]["settings"] for split in wide["split"]]
    return wide
