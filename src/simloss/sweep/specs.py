"""From a composed config to the typed RunSpec, once."""

from dataclasses import asdict, dataclass
from typing import Any

from simloss.config.spec import LossSpec, ModelSpec, ProtocolSpec, RunSpec, Task, TrainerSpec
from simloss.data.dataset import View
from simloss.errors import ConfigError, IncompatibleError, suggest
from simloss.metrics import METRICS
from simloss.sweep.checks import check, typed
from simloss.sweep.composing import Composed

# What a data set's YAML says about it, or about where it is, without changing its content.
DESCRIPTIVE = ("title", "credit", "paper", "path", "files", "stand_in")
# Left out of a key at these values, so that runs stored without them keep their keys.
_UNUSED = (
    ("protocol.max_train_rows", None),
    ("trainer.schedule", "constant"),
    ("trainer.warmup_epochs", 0),
    ("trainer.clip_norm", None),
)


@dataclass(frozen=True)
class Budget:
    """Caps on what the protocol asks. A value given on the command line is not capped."""

    max_splits: int | None
    max_repeats: int | None
    max_epochs: int | None
    max_values: int | None  # of each searched setting
    small: bool  # whether to take the sizes under the model's `small`


def build_spec(composed: Composed, task: Task, explicit: frozenset[str] = frozenset()) -> RunSpec:
    """`explicit` has the keys that were set on the command line."""
    config = composed.config
    budget = typed(Budget, config["budget"], "budget.")
    model, model_grid = _model(composed, budget, explicit)
    estimates = model.trainer == "estimator"
    loss, loss_grid = _loss(composed, estimates=estimates)
    protocol, trainer = dict(config["protocol"]), dict(config["trainer"])
    searched = {f"trainer.{name}": trainer.pop(name) for name in ("lr", "weight_decay")}
    for section, values, name in (
        ("protocol", protocol, "splits"),
        ("protocol", protocol, "repeats"),
        ("trainer", trainer, "epochs"),
    ):
        check(f"{section}.{name}", values[name], int)
        if f"{section}.{name}" not in explicit:
            values[name] = min(values[name], getattr(budget, f"max_{name}") or values[name])
    if estimates:
        protocol["repeats"] = 1  # an estimator has no random start to repeat
    grid = {
        key.partition(".")[2]: _values(key, values, None if key in explicit else budget.max_values)
        for key, values in ((model_grid if estimates else searched) | loss_grid).items()
    }
    for key, hint in (("seed", int), ("keep_model", bool), ("study", str | None)):
        check(key, config[key], hint)
    return RunSpec(
        dataset=config["dataset"],
        model=model,
        loss=loss,
        protocol=_protocol({"name": composed.choices["protocol"], **protocol}),
        trainer=None if estimates else typed(TrainerSpec, trainer, "trainer."),
        grid=grid,
        metric=_metric(config["metric"], task, estimates=estimates),
        seed=config["seed"],
        keep_model=config["keep_model"],
        study=config["study"],
    )


def data_view(composed: Composed, explicit: frozenset[str]) -> View:
    """The form in which this cell wants its samples."""
    model, _ = _model(composed, typed(Budget, composed.config["budget"], "budget."), explicit)
    builds_s = composed.config["loss"]["knob"] not in ("weight", "weight_decay")
    return View(model.inputs, model.image_size, builds_s)


def check_fit(composed: Composed, task: Task) -> None:
    """Raise IncompatibleError, with the reason, if the parts make no sense together."""
    model, loss = composed.config["model"], composed.config["loss"]
    model_name, loss_name = composed.choices["model"], composed.choices["loss"]
    if task not in model["tasks"]:
        raise IncompatibleError(
            f"model={model_name} is for {' or '.join(model['tasks'])}, and the task is {task}. "
            "Choose another model."
        )
    if "losses" in model and loss_name not in model["losses"]:
        raise IncompatibleError(
            f"model={model_name} does not take loss={loss_name}. "
            f"Choose from: {', '.join(model['losses'])}."
        )
    if task not in loss["tasks"]:
        raise IncompatibleError(
            f"loss={loss_name} is for {' or '.join(loss['tasks'])}, and the task is {task}. "
            "Use loss=standard or a gl_ loss; a loss of your own lists its `tasks` in its YAML."
        )
    if loss.get("by_class") and (task == "regression" or model["trainer"] == "estimator"):
        raise IncompatibleError("loss.by_class=true is for networks that classify. Leave it out.")


def settings(spec: RunSpec) -> dict[str, Any]:
    """All that decides a result, under the keys by which a user sets it."""
    sections = {
        "dataset": {k: v for k, v in spec.dataset.items() if k not in DESCRIPTIVE},
        "model": {
            **spec.model.arguments,
            "_target_": spec.model.target,
            "trainer": spec.model.trainer,
            "image_size": spec.model.image_size,
        },
        "loss": {
            **spec.loss.arguments,
            "_target_": spec.loss.target,
            "coupling": spec.loss.coupling,
        },
        "protocol": asdict(spec.protocol),
        "trainer": asdict(spec.trainer) if spec.trainer else {},
    }
    for name, values in spec.grid.items():
        owner = (
            "trainer"
            if name in ("lr", "weight_decay")
            else "loss"
            if name == spec.loss.knob
            else "model"
        )
        sections[owner][name] = values[0] if len(values) == 1 else values
    flat = flatten({**sections, "metric": spec.metric, "seed": spec.seed, "study": spec.study})
    return {key: value for key, value in flat.items() if (key, value) not in _UNUSED}


def flatten(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, dict) and value
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def _model(
    composed: Composed, budget: Budget, explicit: frozenset[str]
) -> tuple[ModelSpec, dict[str, Any]]:
    arguments = dict(composed.config["model"])
    small = arguments.pop("small", {})
    if budget.small:
        arguments |= {key: value for key, value in small.items() if f"model.{key}" not in explicit}
    for described in ("training", "losses", "label", "title"):
        arguments.pop(described, None)
    own = {key: arguments.pop(key) for key in ("trainer", "inputs", "tasks", "image_size")}
    name, target = composed.choices["model"], _target("model", composed, arguments)
    searched = [
        k for k, v in arguments.items() if isinstance(v, list) and own["trainer"] == "estimator"
    ]
    grid = {f"model.{key}": arguments.pop(key) for key in searched}
    return typed(
        ModelSpec, {"name": name, "target": target, "arguments": arguments, **own}, "model."
    ), grid


def _loss(composed: Composed, *, estimates: bool) -> tuple[LossSpec, dict[str, Any]]:
    arguments = dict(composed.config["loss"])
    arguments.pop("label", None)
    own = {key: arguments.pop(key) for key in ("kind", "tasks", "knob", "coupling")}
    if own["kind"] != "similarity":
        own["coupling"] = None
    knob, grid = own["knob"], {}
    if knob != "weight_decay":
        if knob not in arguments:
            raise ConfigError(
                f"The loss's knob is '{knob}', so give its values as `{knob}: [...]`."
            )
        grid[f"loss.{knob}"] = arguments.pop(knob)
    arguments.pop("weight", None)
    target = _target("loss", composed, arguments, optional=estimates)
    values = {"name": composed.choices["loss"], "target": target, "arguments": arguments, **own}
    return typed(LossSpec, values, "loss."), grid


def _target(
    group: str, composed: Composed, arguments: dict[str, Any], *, optional: bool = False
) -> str:
    target = arguments.pop("_target_", None)
    if optional:
        return ""  # an estimator brings its own code for every loss that it takes
    if not target:
        raise ConfigError(f"{group}/{composed.choices[group]}.yaml needs `_target_: module.Class`.")
    return target


def _protocol(values: dict[str, Any]) -> ProtocolSpec:
    protocol = typed(ProtocolSpec, values, "protocol.")
    if protocol.test_fraction + protocol.validation_fraction >= 1:
        raise ConfigError(
            "protocol.test_fraction and protocol.validation_fraction leave no rows to train on: "
            "make their sum less than 1."
        )
    return protocol


def _values(key: str, values: Any, most: int | None) -> list[float]:
    values = values if isinstance(values, list) else [values]
    if not values:
        raise ConfigError(f"{key} needs at least one value.")
    for value in values:
        check(key, value, float)
    if most is not None and len(values) > most:
        values = [values[(2 * i + 1) * len(values) // (2 * most)] for i in range(most)]
    return [float(value) for value in values]


def _metric(asked: str | None, task: Task, *, estimates: bool) -> str:
    if asked is None:
        return "mse" if task == "regression" else "f1" if estimates else "accuracy"
    fitting = [m.name for m in METRICS.values() if task in m.tasks and not m.needs_probabilities]
    if asked not in fitting:
        raise ConfigError(f"metric={asked} does not score {task}. {suggest(str(asked), fitting)}")
    return asked
