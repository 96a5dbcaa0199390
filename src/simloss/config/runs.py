"""From a composed config to the typed RunSpec, once."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from simloss.config.composing import Composed
from simloss.config.conditions import condition_of
from simloss.config.grids import build_grid
from simloss.config.losses import loss_spec
from simloss.config.own_metrics import metric_specs
from simloss.config.spec import AugmentSpec, ModelSpec, ProtocolSpec, RunSpec, Task, TrainerSpec
from simloss.config.validation import check, validated
from simloss.errors import ConfigError, IncompatibleError, suggest
from simloss.metrics import METRICS

STANDARD_LOSS = {"classification": "ce", "regression": "mse"}


@dataclass(frozen=True)
class Budget:
    """Caps on what the protocol asks. A value given on the command line is not capped."""

    max_splits: PositiveInt | None
    max_repeats: PositiveInt | None
    max_epochs: PositiveInt | None
    max_values: PositiveInt | None  # of each searched setting
    small: bool  # whether to take the sizes under the model's `small`


def build_spec(
    composed: Composed,
    task: Task,
    explicit: frozenset[str] = frozenset(),
    *,
    fixed_parts: bool = False,
) -> RunSpec:
    """`explicit` has the keys that were set on the command line."""
    config = composed.config
    budget = validated(Budget, config["budget"], "budget")

    def capped(key: str, value: int, most: int | None) -> int:
        return value if most is None or key in explicit else min(value, most)

    model, searched = model_spec(composed, explicit)
    # An estimator brings its own code for every loss that it takes.
    target = "" if is_estimator(composed) else _target("loss", composed)
    loss, loss_searched = loss_spec(composed, target, explicit)
    protocol = _protocol(composed, explicit)
    trainer, repeats = None, 1  # an estimator has no random start to repeat
    if model.trainer != "estimator":
        values = dict(config["trainer"])
        searched = {f"trainer.{name}": values.pop(name) for name in ("lr", "weight_decay")}
        trainer = _trainer(values)
        epochs = capped("trainer.epochs", trainer.epochs, budget.max_epochs)
        warmup_epochs = _warmup(trainer, config["model"]["training"], explicit)
        warmup_epochs = warmup_epochs * epochs // trainer.epochs  # its share of a budget
        trainer = replace(trainer, epochs=epochs, warmup_epochs=warmup_epochs)
        repeats = capped("protocol.repeats", protocol.repeats, budget.max_repeats)
    splits = capped("protocol.splits", protocol.splits, budget.max_splits)
    if fixed_parts or config["dataset"].get("split") is not None:
        # The rows have their parts, so more trainings on them are repeats and no more splits.
        multiplies = trainer is not None and "protocol.repeats" not in explicit
        splits, repeats = 1, repeats * splits if multiplies else repeats
    trials = protocol.trials and capped("protocol.trials", protocol.trials, budget.max_values)
    protocol = replace(protocol, splits=splits, repeats=repeats, trials=trials)
    grid = build_grid(
        searched | loss_searched,
        loss,
        protocol,
        explicit,
        budget.max_values,
        usual=config["model"]["training"],
    )
    for key in ("seed", "keep_model", "study"):
        check(RunSpec.__annotations__[key], config[key], key)
    metrics = metric_specs(config["metrics"], task)
    return RunSpec(
        dataset=dataset_config(composed),
        model=model,
        loss=loss,
        protocol=protocol,
        trainer=trainer,
        grid=grid,
        metric=_metric(config["metric"], task, model, [*metrics]),
        seed=config["seed"],
        keep_model=config["keep_model"],
        study=config["study"],
        condition=condition_of(composed.choices["condition"], config["condition"]),
        metrics=metrics,
    )


def _protocol(composed: Composed, explicit: frozenset[str]) -> ProtocolSpec:
    values = {"name": composed.choices["protocol"], **composed.config["protocol"]}
    protocol = validated(ProtocolSpec, values, "protocol")
    drawn = protocol.scheme != "official"
    if drawn and protocol.test_fraction + protocol.validation_fraction >= 1:
        raise ConfigError(
            "protocol.test_fraction and protocol.validation_fraction leave no rows to train on: "
            "make their sum less than 1."
        )
    if "protocol.shuffle" in explicit and not protocol.shuffle and protocol.scheme != "folds":
        raise ConfigError(
            "protocol.shuffle=false cuts folds in file order, so it needs protocol.scheme=folds. "
            "For a split by time, name dataset.time."
        )
    if not protocol.holds_out and (protocol.epoch == "best" or is_estimator(composed)):
        raise ConfigError(
            "protocol.validation_fraction=0 leaves no rows to choose on. It is for networks, with "
            "protocol.epoch=last."
        )
    return protocol


def _trainer(values: dict[str, Any]) -> TrainerSpec:
    trainer = validated(TrainerSpec, values, "trainer")
    check(AugmentSpec, trainer.augment, "trainer.augment")
    if trainer.nesterov and trainer.optimizer == "sgd" and not trainer.momentum:
        raise ConfigError("trainer.nesterov needs a trainer.momentum above 0, such as 0.9.")
    return trainer


def _warmup(trainer: TrainerSpec, recipe: dict[str, Any], explicit: frozenset[str]) -> int:
    """A model's own warm-up keeps its share of a shorter training."""
    warmup = trainer.warmup_epochs
    if "trainer.warmup_epochs" not in explicit and warmup == recipe["warmup_epochs"]:
        warmup = min(warmup, warmup * trainer.epochs // recipe["epochs"])
    if warmup >= trainer.epochs:
        raise ConfigError(
            f"trainer.warmup_epochs must be below trainer.epochs, which is {trainer.epochs}, "
            f"not {warmup}."
        )
    return warmup


def model_spec(composed: Composed, explicit: frozenset[str]) -> tuple[ModelSpec, dict[str, Any]]:
    """The model, and the lists that an estimator searches."""
    arguments = dict(composed.config["model"])
    small = arguments.pop("small", {})
    if composed.config["budget"]["small"]:
        arguments |= {key: value for key, value in small.items() if f"model.{key}" not in explicit}
    for described in ("training", "losses", "label", "title"):
        arguments.pop(described, None)
    own = {key: arguments.pop(key) for key in ("trainer", "inputs", "tasks", "image_size")}
    own |= {"name": composed.choices["model"], "target": _target("model", composed)}
    del arguments["_target_"]
    lists = [key for key, value in arguments.items() if isinstance(value, list)]
    searched = {f"model.{k}": arguments.pop(k) for k in lists if own["trainer"] == "estimator"}
    return validated(ModelSpec, own | {"arguments": arguments}, "model"), searched


def dataset_config(composed: Composed) -> dict[str, Any]:
    """With one spelling for each file. A link keeps its own name."""
    config = composed.config["dataset"]
    if config.get("path") in (None, "", "???"):
        return dict(config)
    path = Path(str(config["path"])).expanduser().absolute()
    whole = path.resolve() if path.name == ".." else path.parent.resolve() / path.name
    return {**config, "path": str(whole)}


def dataset_name(composed: Composed) -> str:
    dataset, option = composed.config["dataset"], composed.choices["dataset"]
    needed = {"provider": "???", "inputs": "???"} | dataset
    if unset := [f"dataset.{key}" for key, value in needed.items() if value == "???"]:
        raise ConfigError(f"dataset={option} needs {' and '.join(unset)}.")
    if dataset.get("name"):
        return str(dataset["name"])
    if dataset.get("path"):
        return Path(str(dataset["path"])).absolute().stem
    return f"{option}_{dataset['id']}" if "id" in dataset else option


def is_estimator(composed: Composed) -> bool:
    return composed.config["model"]["trainer"] == "estimator"


def check_fit(composed: Composed, task: Task) -> None:
    """Raise IncompatibleError, with the reason, if the parts make no sense together."""
    model, loss = composed.config["model"], composed.config["loss"]
    model_name, loss_name = composed.choices["model"], composed.choices["loss"]
    for group in ("model", "loss"):
        if task not in (tasks := composed.config[group]["tasks"]):
            part = f"{group}={composed.choices[group]}"
            raise IncompatibleError(
                f"{part} is for {' or '.join(tasks)}, and the task is {task}. Choose another, or "
                "list the `tasks` in its file if it is yours."
            )
    if "losses" in model and loss_name not in model["losses"]:
        raise IncompatibleError(
            f"model={model_name} does not take loss={loss_name}. "
            f"Choose from: {', '.join(model['losses'])}."
        )
    search = loss["search"] if isinstance(loss["search"], dict) else {}
    mixes = loss["mixup"] or "mixup" in search
    if is_estimator(composed) and (mixes or loss["l1"] or loss["views"] != 1):
        raise IncompatibleError("loss.mixup, loss.l1 and loss.views are for networks.")
    if mixes and model["inputs"] == "graph":
        raise IncompatibleError(f"loss={loss_name} mixes its inputs, and graphs cannot be mixed.")
    if loss.get("by_class") and (task == "regression" or is_estimator(composed)):
        raise IncompatibleError("loss.by_class=true is for networks that classify. Leave it out.")


def _target(group: str, composed: Composed) -> str:
    if not (target := composed.config[group].get("_target_")):
        raise ConfigError(f"{group}/{composed.choices[group]}.yaml needs `_target_: module.Class`.")
    return target


def _metric(asked: str | None, task: Task, model: ModelSpec, own: list[str]) -> str:
    if asked is None:
        return (
            "mse" if task == "regression" else "f1" if model.trainer == "estimator" else "accuracy"
        )
    fitting = [m.name for m in METRICS.values() if task in m.tasks] + own
    if asked not in fitting:
        raise ConfigError(
            f"metric={asked} cannot choose settings for {task}. {suggest(str(asked), fitting)} "
            f"Your own is metrics/NAME.yaml in a --config-dir folder, with `tasks: [{task}]`."
        )
    return asked
