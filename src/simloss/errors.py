"""Errors that the command line prints as a short message, without a traceback."""

import difflib
import importlib
from collections.abc import Collection, Iterable
from types import ModuleType


class SimlossError(Exception):
    """Something the user can put right; the message names the cause and the fix."""


class ConfigError(SimlossError, ValueError):
    """A setting is unknown or has a value that cannot work."""


class IncompatibleError(SimlossError):
    """The parts of a cell do not fit together, so a sweep skips it."""


class DataError(SimlossError, ValueError):
    """A data file is corrupt, malformed or ambiguous."""


class DataUnavailableError(SimlossError):
    """A data set cannot be had here; tables show it as missing."""


class DivergedError(SimlossError):
    """Training gave no finite result."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known word, or else all of them."""
    options = sorted(known)
    close = difflib.get_close_matches(word, options, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(options)}."


def check_known(names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise ConfigError(f"'{name}' is no {kind}. {suggest(name, filter(None, known))}")


def require(module: str, *, extra: str) -> ModuleType:
    """Import a module that only an extra provides, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SimlossError(
            f"{error.name} is not installed. It comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the simloss checkout.'
        ) from error
