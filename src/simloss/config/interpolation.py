"""Resolving a config's `${...}`, each once for all the cells of a sweep that agree on its inputs.

OmegaConf takes tens of milliseconds over a whole config. Here it is given one interpolation and
the few values that it names.
"""

import re
from collections.abc import Mapping
from functools import cache, reduce
from operator import getitem
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simloss.errors import SimlossError

Keys = tuple[str, ...]

_DOTTED_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*")
# A relative or a computed key could lead anywhere.
_UNFORESEEABLE = re.compile(r"\$\{\s*[.$]|oc\.(?!env:|select:\w)")


class Interpolations:
    def __init__(self) -> None:
        self._values: dict[str, object] = {}

    def resolve(self, config: Mapping[str, Any], node: Any, at: Keys) -> Any:
        """The node of `config` at these keys, resolved. Cells share it: never change it."""
        if "${" not in str(node):
            return node
        if isinstance(node, dict):
            return {key: self.resolve(config, value, (*at, key)) for key, value in node.items()}
        inputs = _inputs(config, at)
        if (identity := repr(inputs)) not in self._values:
            excerpt: Any = {}
            for keys, value in inputs.items():
                excerpt = with_value(excerpt, keys, value)
            self._values[identity] = _resolved(excerpt, at)
        return self._values[identity]


def lookup(config: Mapping[str, Any], keys: Keys) -> tuple[Keys, Any]:
    """As many of the keys as exist, and the value that they lead to."""
    node: Any = config
    for depth, key in enumerate(keys):
        if not isinstance(node, dict) or key not in node:
            return keys[:depth], node
        node = node[key]
    return keys, node


def with_value(node: Any, keys: Keys, value: object) -> Any:
    """A copy with one value set; the rest is shared with the original."""
    return node | {keys[0]: with_value(node.get(keys[0], {}), keys[1:], value)} if keys else value


def _resolved(config: dict[str, Any], at: Keys) -> object:
    try:
        found: Any = reduce(getitem, at, OmegaConf.create(config))
        return OmegaConf.to_container(found, resolve=True) if OmegaConf.is_config(found) else found
    except OmegaConfBaseException as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, SimlossError):  # raised by one of our resolvers
            cause = cause.__context__
        raise cause or error from None


def _inputs(config: Mapping[str, Any], at: Keys) -> dict[Keys, object]:
    inputs: dict[Keys, object] = {}
    waiting = [at]
    while waiting:
        keys, value = lookup(config, waiting.pop())
        if keys and keys not in inputs:
            inputs[keys] = value
            named = _named(str(value))
            waiting += [(key,) for key in config] if named is None else named
    return inputs


@cache
def _named(text: str) -> list[Keys] | None:
    if "${" not in text:
        return []
    if _UNFORESEEABLE.search(text):
        return None
    return [tuple(name.split(".")) for name in _DOTTED_NAME.findall(text)]
