"""Turning a section of a config into a dataclass, with an error for each way that can go wrong."""

import dataclasses
import math
import types
import typing
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeVar

from simloss.errors import ConfigError, suggest

T = TypeVar("T")

Rule = tuple[Callable[[Any], bool], str]
_POSITIVE: Rule = (lambda value: value > 0, "above 0")
_NOT_NEGATIVE: Rule = (lambda value: value >= 0, "0 or more")
_FRACTION: Rule = (lambda value: 0 < value < 1, "between 0 and 1")
_RULES: dict[str, Rule] = {
    **dict.fromkeys(("splits", "repeats", "max_rows", "epochs", "batch_size", "passes"), _POSITIVE),
    **dict.fromkeys(("jobs_per_device", "workers", "memory_mb", "image_size"), _POSITIVE),
    **dict.fromkeys(("max_splits", "max_repeats", "max_epochs", "max_values"), _POSITIVE),
    **dict.fromkeys(("lr", "gamma_s", "C"), _POSITIVE),
    **dict.fromkeys(("weight", "weight_decay", "seed", "momentum"), _NOT_NEGATIVE),
    **dict.fromkeys(("test_fraction", "validation_fraction"), _FRACTION),
    "inner_folds": (lambda value: value == 0 or value > 1, "0, or 2 or more"),
    "betas": (lambda b: len(b) == 2 and all(0 <= v < 1 for v in b), "two numbers below 1"),
    "devices": (lambda cards: bool(cards) and min(cards) >= 0, "a list of cards, such as [0,1]"),
    "isolation": (lambda value: value in ("process", "thread"), "process or thread"),
    "device": (
        lambda name: name in ("auto", "cpu", "cuda") or name.removeprefix("cuda:").isdigit(),
        "auto, cpu, cuda or cuda:N",
    ),
}
_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_hints = cache(typing.get_type_hints)


def typed(kind: type[T], values: dict[str, Any], section: str) -> T:
    """`section` is the start of the keys in messages, such as "trainer."."""
    hints = _hints(kind)  # type: ignore[arg-type]
    for name, value in values.items():
        if name not in hints:
            raise unknown_key(section + name, [section + known for known in hints])
        check(section + name, value, hints[name])
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        has_default = {field.default, field.default_factory} != {dataclasses.MISSING}
        if field.name not in values and not has_default:
            raise ConfigError(f"The setting {section}{field.name} is missing: add it.")
    return kind(**values)


def check(key: str, value: Any, hint: Any) -> None:
    if not _fits(value, hint):
        raise ConfigError(f"{key} must be {_describe(hint)}, not {value!r}.")
    rule = _RULES.get(key.rpartition(".")[2])
    if rule and value is not None and not rule[0](value):
        raise ConfigError(f"{key} must be {rule[1]}, not {value!r}.")


def unknown_key(key: str, known: list[str]) -> ConfigError:
    return ConfigError(f"There is no setting '{key}'. {suggest(key, known)}")


def _fits(value: Any, hint: Any) -> bool:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return value in arguments
    if origin in (types.UnionType, typing.Union):
        return any(_fits(value, option) for option in arguments)
    if origin is list:
        return isinstance(value, list) and all(_fits(item, arguments[0]) for item in value)
    if hint is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is (origin or hint)


def _describe(hint: Any) -> str:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return " or ".join(arguments)
    if origin in (types.UnionType, typing.Union):
        return ", or ".join(map(_describe, arguments))
    if origin is list:
        return f"a list in brackets, each {_describe(arguments[0])}"
    return _NAMES.get(hint, "null" if hint is type(None) else "a mapping")
