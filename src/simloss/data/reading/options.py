"""The options that settle what a file leaves open, and what its columns mean."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt

from simloss.config.spec import Task
from simloss.data.settings import Settings, Word, Words

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "whitespace": " "}


class ReadOptions(Settings):
    """What is None is worked out from the file."""

    separator: str | None = Field(default=None, pattern=f"^({'|'.join(SEPARATORS)}|.)$")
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

    def spell(self, option: str, value: object) -> str:
        """An option as the user would type it."""
        return f"{self.prefix}{option.replace('_', '-') if self.prefix == '--' else option}={value}"


class TableOptions(ReadOptions):
    """Those of dataset=table."""

    target: Word
    noisy_target: Word | None = None
    task: Task | None = None
    positive: Word | None = None
    drop: Words = Field(default=[])
    keep: Words = Field(default=[])
    categorical: Words = Field(default=[])
    drop_small_classes: bool = False
    match_case: bool = False
    group: Word | None = None
    time: Word | None = None
    split: Word | None = None
    text: Word | None = None
    extractor: Word | None = None

    @property
    def roles(self) -> dict[str, str]:
        """The options that give one column a role, with the names that they were given."""
        roles = ("target", "noisy_target", "text", "group", "time", "split")
        return {role: name for role in roles if (name := getattr(self, role)) is not None}
