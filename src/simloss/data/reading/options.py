"""The options that settle what a file leaves open."""

import codecs
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator

from simloss.data.settings import Settings, Word, Words

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "whitespace": " "}


class ReadOptions(Settings):
    """What is None is worked out from the file."""

    separator: str | None = None  # a name in SEPARATORS, or one character
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None
    sheet: Word | None = None
    header_row: NonNegativeInt | None = None  # counted from 1; 0 for a file without a header
    day_first: bool | None = None
    missing: Words = Field(default=[])  # further spellings of a gap
    prefix: str = ""  # how the caller's user writes an option: "dataset.", "--" or nothing

    @classmethod
    def of(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        return super().of({"prefix": prefix, **values}, values.get("prefix", prefix))

    @field_validator("decimal", mode="before")
    @classmethod
    def _name_the_mark(cls, mark: object) -> object:
        return {".": "point", ",": "comma"}.get(str(mark), mark)

    @field_validator("separator")
    @classmethod
    def _is_separator(cls, separator: str) -> str:
        if separator not in SEPARATORS and len(separator) != 1:
            raise ValueError(f"must be one character or one of {', '.join(SEPARATORS)}")
        return separator

    @field_validator("encoding")
    @classmethod
    def _is_encoding(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("must be an encoding's name, such as utf-8 or cp1252") from None

    def spell(self, option: str, value: object) -> str:
        """An option as the user would type it."""
        return f"{self.prefix}{option.replace('_', '-') if self.prefix == '--' else option}={value}"
