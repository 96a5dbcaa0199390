"""The flags that settle how a user's table is read."""

import argparse
from typing import Any

_TEXT = ("separator", "decimal", "encoding", "sheet")


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how to read the file, where it leaves that open").add_argument
    for option in _TEXT:
        add(f"--{option}")
    add("--header-row", type=int)
    add("--day-first", metavar="true|false")
    add("--missing", action="append", default=[], metavar="WORD", help="a word that marks a gap")


def reading_options(options: argparse.Namespace) -> dict[str, Any]:
    names = (*_TEXT, "header_row", "day_first", "missing")
    return {"prefix": "--", **{name: getattr(options, name) for name in names}}
