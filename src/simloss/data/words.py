"""Comparing names and labels regardless of how they were typed."""

import re
import unicodedata
from collections.abc import Iterable

from simloss.errors import ConfigError, suggest

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\u200b\ufeff]")


def tidy(cell: object) -> str:
    """A cell as text with single spaces and composed accents; 3.0 becomes 3."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else str(float(cell))
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", str(cell))).split())


def key(cell: object, *, match_case: bool = False) -> str:
    """What is left of a word without its case, character width, final full stop or final .0."""
    text = unicodedata.normalize("NFKC", tidy(cell))
    text = re.sub(r"^(-?\d+)\.0+$", r"\1", text).rstrip(".") or text
    return text if match_case else text.casefold()


def matching(name: object, names: Iterable[str]) -> list[str]:
    """The name itself if it is there, or else those that differ from it only in typing."""
    known = list(names)
    return [str(name)] if str(name) in known else [n for n in known if key(n) == key(name)]


def find_column(name: object, names: Iterable[str]) -> str:
    if len(found := matching(name, names)) != 1:
        raise ConfigError(f"There is no column '{name}'. {suggest(str(name), names)[:300]}")
    return found[0]


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Sorts column_2 before column_10."""
    parts = re.split(r"([0-9]{1,18})", key(name))
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], name
