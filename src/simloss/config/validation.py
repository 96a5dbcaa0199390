"""Validating settings with pydantic, and the one place that rewrites its errors."""

import dataclasses
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import AfterValidator, TypeAdapter, ValidationError

from simloss.errors import ConfigError, suggest

T = TypeVar("T")

_PLAIN_WORDS = {
    r"^(Input|String|List|Dictionary) should": "must",
    r"^Value error, |, unable to .*|, got a .*| after validation.*| or instance of .*": "",
    "valid integer": "whole number",
    "valid number": "number",
    "a valid boolean": "true or false",
    "a valid string": "text",
    "a valid (array|list)": "a list in brackets",
    "an object|a valid dictionary": "a mapping",
    "greater than or equal to": "at least",
    "greater than": "above",
}


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def parsed(kind: type[T], values: object, prefix: str = "") -> T:
    """Build a pydantic model or a dataclass, or raise ConfigError for the first mistake.

    `prefix` is what the user writes before a key, such as "dataset." or "--".
    """
    try:
        return adapter(kind).validate_python(values)
    except ValidationError as error:
        raise _rewritten(error, kind, values, prefix) from None


def validated(kind: type[T], values: Mapping[str, Any], section: str = "") -> T:
    """Build a dataclass without converting the values, since a variant spells them as typed."""
    check(kind, values, section)
    return kind(**values)


def check(kind: Any, value: object, key: str) -> None:
    try:
        # Strict JSON refuses "3" and true for a number, yet takes a mapping for a dataclass.
        adapter(kind).validate_json(json.dumps(value, default=repr), strict=True, extra="forbid")
    except ValidationError as error:
        raise _rewritten(error, kind, value, f"{key}." if key else "") from None


def must_be(description: str, holds: Callable[[Any], object]) -> AfterValidator:
    """A rule for an `Annotated` type."""

    def rule(value: T) -> T:
        with suppress(ValueError):
            if holds(value):
                return value
        raise ValueError(f"must be {description}")

    return AfterValidator(rule)


def unknown_key(key: str, known: list[str]) -> ConfigError:
    return ConfigError(f"There is no setting '{key}'. {suggest(key, known)}")


def _rewritten(error: ValidationError, kind: Any, values: object, prefix: str) -> ConfigError:
    unknown = ("extra_forbidden", "unexpected_keyword_argument")
    # A misspelt key is also a missing one, and the misspelling is the cause.
    fault = min(error.errors(), key=lambda each: each["type"] not in unknown)
    location, given = fault["loc"], fault["input"]

    def key(*path: object) -> str:
        text = (prefix + ".".join(map(str, path))).rstrip(".")
        return text.replace("_", "-") if prefix == "--" else text

    if fault["type"] in (*unknown, "missing"):
        parent = _typed_path(values, location[:-1])
        if fault["type"] == "missing":
            return ConfigError(f"The setting {key(*parent, location[-1])} is missing: add it.")
        known = [key(*parent, name) for name in _keys(kind, location[:-1])]
        return unknown_key(key(*parent, location[-1]), known)
    name, rule = key(*_typed_path(values, location)) or "It", fault["msg"]
    for theirs, ours in _PLAIN_WORDS.items():
        rule = re.sub(theirs, ours, rule)
    if fault["type"] == "literal_error":
        rule = rule.replace("'", "")
    if isinstance(given, Mapping) or not rule.startswith("must be"):
        return ConfigError(f"{name} {rule.rstrip('.')}.")
    return ConfigError(f"{name} {rule}, not {given!r}.")


def _typed_path(node: Any, location: Sequence[int | str]) -> list[int | str]:
    """An error's location without pydantic's names for union members. Lists count from 1."""
    path: list[int | str] = []
    for part in location:
        if isinstance(node, Mapping) and (keys := [k for k in node if str(k) == str(part)]):
            node = node[keys[0]]
            path.append(part)
        elif isinstance(node, list) and isinstance(part, int) and part < len(node):
            node = node[part]
            path.append(part + 1)
    return path


def _keys(kind: Any, location: Sequence[int | str]) -> list[str]:
    """The keys that the mapping at this location may have."""
    if hasattr(kind, "model_fields"):
        types = {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
    elif dataclasses.is_dataclass(kind):
        types = {field.name: field.type for field in dataclasses.fields(kind)}
    else:  # a list, a mapping or a union
        return [name for inner in get_args(kind) for name in _keys(inner, location)]
    for depth, part in enumerate(location, 1):
        if part in types:
            return _keys(types[part], location[depth:])
    return list(types)
