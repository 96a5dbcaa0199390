"""The types from which each provider builds the settings that it reads from a data set's YAML."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from simloss.config.validation import parsed
from simloss.data.words import tidy

_SEVERAL = (list, tuple, set, frozenset)

# Hydra turns a name such as 2024 or true into a number or a truth value.
Word = Annotated[str, BeforeValidator(tidy)]
Words = Annotated[
    list[Word], BeforeValidator(lambda given: given if isinstance(given, _SEVERAL) else [given])
]
UserPath = Annotated[Path, BeforeValidator(lambda text: Path(str(text)).expanduser())]


class Settings(BaseModel):
    """null stands for a field's default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    def of(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """`prefix` is what the user writes before a key, such as "dataset." or "--"."""
        return parsed(cls, values, prefix)

    @model_validator(mode="before")
    @classmethod
    def _given(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        return {name: value for name, value in values.items() if value is not None}


class OpenSettings(Settings):
    """Some of a YAML's keys; the rest, such as its title and credit, are for other readers."""

    model_config = ConfigDict(extra="ignore")


class WithoutSplitColumns(OpenSettings):
    """Refuses dataset.group, time and split, which only dataset=table and dataset=uci obey."""

    group: None = None
    time: None = None
    split: None = None
