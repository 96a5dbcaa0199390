"""From a loss's YAML file to its LossSpec, and the values that it searches."""

from simloss.config.composing import Composed
from simloss.config.spec import LossSpec
from simloss.config.validation import validated
from simloss.errors import ConfigError

_OWN_KEYS = ("kind", "tasks", "knob", "coupling", "takes", "given", "views")
# The trainer applies these, so they are in the grid and never go to the loss's constructor.
TRAINING_KEYS = ("mixup", "l1")


def loss_spec(
    composed: Composed, target: str, explicit: frozenset[str]
) -> tuple[LossSpec, dict[str, object]]:
    arguments = dict(composed.config["loss"])
    own = {key: arguments.pop(key) for key in _OWN_KEYS}
    label, kind = arguments.pop("label", None), own["kind"]
    own |= {
        "name": composed.choices["loss"],
        "label": None if label is None else str(label),
        "target": target,
        "needs_features": arguments.pop("needs_features", kind == "objective"),
        "kind_stated": "kind" in composed.loss_keys or "loss.kind" in explicit,
        "coupling": own["coupling"] if kind == "similarity" else None,
        "knob": None if own["knob"] == "weight_decay" else own["knob"],
    }
    arguments.pop("_target_", None)
    search, named = _mapping(arguments, "search"), _mapping(arguments, "args")
    knob, states_weight = own["knob"], "weight" in composed.loss_keys
    training, search = _training_values(arguments, search)
    if knob is not None and not (isinstance(knob, str) and knob in arguments):
        raise ConfigError(f"The loss's knob is '{knob}', so give its values as `{knob}: [...]`.")
    if kind == "logits" and (states_weight or knob == "weight"):
        raise ConfigError(
            f"loss={own['name']} takes the place of cross-entropy, so it has no weight. For its "
            "constructor's `weight`, write `args: {weight: ...}`."
        )
    if kind == "objective" and states_weight and knob is None:
        raise ConfigError(
            f"loss={own['name']} has a `weight` that nothing reads. Add `knob: weight`."
        )
    if own["takes"] and kind != "logits":
        raise ConfigError(f"loss={own['name']} has `takes`, which needs `kind: logits`.")
    if kind == "similarity" and states_weight and knob not in (None, "weight"):
        search, knob = search | {knob: arguments.pop(knob)}, "weight"
    searched = training | search | ({knob: arguments.pop(knob)} if knob else {})
    arguments.pop("weight", None)
    _refuse_repeats(own["name"], [*search, *arguments, *named, *(own["given"] or {})])
    _refuse_repeats(own["name"], [*search, knob, "lr", "weight_decay"])
    own |= {"knob": knob, "search": list(search), "arguments": arguments | named}
    return validated(LossSpec, own, "loss"), {f"loss.{k}": v for k, v in searched.items()}


def _training_values(
    arguments: dict[str, object], search: dict[str, object]
) -> tuple[dict[str, object], dict[str, object]]:
    """Those of TRAINING_KEYS that are in use, and the rest of `search`. A plain key wins."""
    plain = {key: value for key in TRAINING_KEYS if (value := arguments.pop(key)) is not None}
    values = {key: search[key] for key in TRAINING_KEYS if key in search} | plain
    rest = {key: value for key, value in search.items() if key not in TRAINING_KEYS}
    return {key: value for key, value in values.items() if value != 0}, rest


def _mapping(arguments: dict[str, object], key: str) -> dict[str, object]:
    """A plain value under one of these keys is the constructor's."""
    given = arguments.get(key)
    if isinstance(given, list):
        raise ConfigError(f"loss.{key} must name each argument, as in `{key}: {{gamma: ...}}`.")
    if isinstance(given, dict | None):
        arguments.pop(key, None)
    return given if isinstance(given, dict) else {}


def _refuse_repeats(loss: str, names: list[str | None]) -> None:
    if name := next((name for name in names if names.count(name) > 1), None):
        raise ConfigError(
            f"loss={loss} has '{name}' twice. Keep it under `search`, under `args` or as a key of "
            "its own. To search an argument that is named like a setting of training, rename it."
        )
