"""pydantic checks each section of a config; this words what it finds."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import AfterValidator, TypeAdapter, ValidationError

from simloss.errors import ConfigError, suggest

T = TypeVar("T")

_PLAIN_WORDS = {
    "Input should be": "must be",
    "Value error, ": "",
    "valid integer": "whole number",
    "valid number": "number",
    "a valid boolean": "true or false",
    "a valid string": "text",
    "a valid array": "a list in brackets",
    "an object": "a mapping",
    "greater than or equal to": "at least",
    "greater than": "above",
    "'": "",
}


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def validated(kind: type[T], values: Mapping[str, Any], section: str = "") -> T:
    """The dataclass keeps the values as they were typed, since a variant spells them."""
    check(kind, values, section)
    return kind(**values)


def check(kind: Any, value: object, key: str) -> None:
    try:
        # Strict JSON refuses "3" and true for a number, yet takes a mapping for a dataclass.
        adapter(kind).validate_json(json.dumps(value, default=repr), strict=True, extra="forbid")
    except ValidationError as error:
        fault = error.errors()[0]
        prefix = f"{key}." if key else ""
        if dataclasses.is_dataclass(kind) and fault["loc"]:
            key = f"{prefix}{fault['loc'][0]}"
            known = [prefix + field.name for field in dataclasses.fields(kind)]
            if key not in known:
                raise unknown_key(key, known) from None
        if fault["type"] == "missing":
            raise ConfigError(f"The setting {key} is missing: add it.") from None
        rule = in_plain_words(fault["msg"])
        raise ConfigError(f"{key} {rule}, not {fault['input']!r}.") from None


def in_plain_words(message: str) -> str:
    for theirs, ours in _PLAIN_WORDS.items():
        message = message.replace(theirs, ours)
    return message


def must_be(description: str, holds: Callable[[Any], object]) -> AfterValidator:
    """A rule for an `Annotated` type."""

    def rule(value: T) -> T:
        if not holds(value):
            raise ValueError(f"must be {description}")
        return value

    return AfterValidator(rule)


def unknown_key(key: str, known: list[str]) -> ConfigError:
    return ConfigError(f"There is no setting '{key}'. {suggest(key, known)}")
