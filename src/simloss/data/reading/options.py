"""The options that settle what a file leaves open."""

import codecs
from collections.abc import Collection
from dataclasses import dataclass

from simloss.errors import ConfigError

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "whitespace": " "}


@dataclass(frozen=True)
class ReadOptions:
    """What is None is worked out from the file."""

    separator: str | None = None  # a name in SEPARATORS, or one character
    decimal: str | None = None  # point or comma
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 for a file without a header
    day_first: bool | None = None
    missing: Collection[str] = ()  # further spellings of a gap
    prefix: str = ""  # how the caller's user writes an option: "dataset.", "--" or nothing

    def __post_init__(self) -> None:
        if self.separator not in (None, *SEPARATORS) and len(str(self.separator)) != 1:
            raise self.refusal("separator", f"one character or one of {', '.join(SEPARATORS)}")
        if self.decimal not in (None, "point", "comma", ".", ","):
            raise self.refusal("decimal", "point or comma")
        if self.header_row is not None and not str(self.header_row).isdecimal():
            raise self.refusal("header_row", "a row's number, or 0 for no header")
        if self.day_first not in (None, True, False):
            raise self.refusal("day_first", "true or false")
        try:
            codecs.getincrementaldecoder(str(self.encoding or "utf-8"))
        except LookupError:
            raise self.refusal("encoding", "an encoding's name, such as utf-8 or cp1252") from None

    def spell(self, option: str, value: object) -> str:
        """An option as the user would type it."""
        return f"{self.prefix}{option.replace('_', '-') if self.prefix == '--' else option}={value}"

    def refusal(self, option: str, wanted: str) -> ConfigError:
        return ConfigError(f"{self.spell(option, getattr(self, option))} must be {wanted}.")
