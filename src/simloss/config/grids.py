"""From the searched settings of a config to a run's grid."""

from collections.abc import Mapping
from typing import Any

from pydantic import FiniteFloat

from simloss.config.search import Grid, Range
from simloss.config.spec import LossSpec, NonNegative, Positive, ProtocolSpec
from simloss.config.validation import check, validated
from simloss.errors import ConfigError

_TYPES = {
    **dict.fromkeys(("trainer.lr", "loss.gamma_s", "model.C"), Positive),
    **dict.fromkeys(("trainer.weight_decay", "loss.weight", "loss.mixup", "loss.l1"), NonNegative),
}


def build_grid(
    searched: Mapping[str, Any],
    loss: LossSpec,
    protocol: ProtocolSpec,
    explicit: frozenset[str],
    max_values: int | None,
    usual: Mapping[str, Any],
) -> Grid:
    """`searched` has each dotted key's values, and `usual` the model's own recipe."""
    grid: Grid = {}
    for key, given in searched.items():
        name = key.partition(".")[2]
        if isinstance(given, dict):
            grid[name] = _range(key, given, protocol)
            continue
        own_knob = name == loss.knob and key not in _TYPES and loss.kind != "objective"
        values = _values(key, given, as_typed=own_knob or name in loss.search)
        if key in explicit:
            grid[name] = values
        elif protocol.holds_out:
            grid[name] = _thinned(values, max_values)
        else:
            grid[name] = [float(usual[name])] if usual.get(name) in values else _thinned(values, 1)
    if "l1" in grid:
        _replace_decay(grid, explicit)
    if not protocol.holds_out and (protocol.trials or any(len(v) > 1 for v in grid.values())):
        raise ConfigError(
            "protocol.validation_fraction=0 leaves no rows to choose a candidate on. Give each "
            "setting one value and no protocol.trials, or hold some rows out."
        )
    return grid


def _replace_decay(grid: Grid, explicit: frozenset[str]) -> None:
    """L1 takes the place of weight decay, and of its search, so the candidates stay as many."""
    decays, l1 = grid["weight_decay"], grid["l1"]
    if isinstance(l1, list) and len(l1) == 1 and not explicit & {"loss.l1", "trainer.weight_decay"}:
        grid["l1"] = [float(f"{l1[0] * f:.12g}") for f in _thinned([0.1, 1, 10], len(decays))]
    grid["weight_decay"] = [0.0]


def _range(key: str, given: dict[str, Any], protocol: ProtocolSpec) -> dict[str, Any]:
    span = validated(Range, given, key)
    for end in (span.low, span.high):
        check(Positive if span.log else _TYPES.get(key, FiniteFloat), end, f"The range of {key}")
    if span.low >= span.high:
        raise ConfigError(f"{key}.low must be below {key}.high.")
    if not protocol.trials:
        raise ConfigError(f"{key} is a range: add protocol.trials=12, or list its values.")
    return vars(span)


def _values(key: str, given: Any, *, as_typed: bool) -> list[Any]:
    """A constructor's values stay `as_typed`, since it may need a whole number or a name."""
    values = given if isinstance(given, list) else [given]
    if not values:
        raise ConfigError(f"{key} needs at least one value.")
    for value in values:
        if not (as_typed and isinstance(value, str | bool)):
            check(FiniteFloat if as_typed else _TYPES.get(key, FiniteFloat), value, key)
    return values if as_typed else [float(value) for value in values]


def _thinned(values: list[Any], most: int | None) -> list[Any]:
    if most is None or len(values) <= most:
        return values
    return [values[(2 * i + 1) * len(values) // (2 * most)] for i in range(most)]
