"""The types from which each provider builds the settings that it reads from a data set's YAML."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    field_validator,
    model_validator,
)

from simloss.config.validation import in_plain_words
from simloss.data.words import tidy
from simloss.errors import ConfigError, suggest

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
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise ConfigError(_first_mistake(error, prefix)) from None

    @model_validator(mode="before")
    @classmethod
    def _given(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in values:
            if name not in known and cls.model_config["extra"] == "forbid":
                raise ValueError(f"has no option {name}. {suggest(str(name), known)}")
        return {name: value for name, value in values.items() if value is not None}


class OpenSettings(Settings):
    """Some of a YAML's keys; the rest, such as its title and credit, are for other readers."""

    model_config = ConfigDict(extra="ignore")


class WithoutSplitColumns(OpenSettings):
    """Of a provider that would otherwise ignore dataset.group, dataset.time or dataset.split."""

    group: None = None
    time: None = None
    split: None = None

    @field_validator("group", "time", "split", mode="before")
    @classmethod
    def _refuse(cls, column: object) -> None:
        raise ValueError("works only with dataset=table and dataset=uci")


def _first_mistake(error: ValidationError, prefix: str) -> str:
    mistake = error.errors()[0]
    key = prefix + ".".join(map(str, mistake["loc"]))
    key = key.replace("_", "-") if prefix == "--" else key.rstrip(".")
    if mistake["type"] == "missing":
        return f"The data set needs {key}=..."
    if isinstance(mistake["input"], Mapping) and mistake["type"] == "value_error":
        return f"{key or 'A table'} {mistake['ctx']['error']}"
    rule = in_plain_words(mistake["msg"]).partition(", unable")[0]
    choices = re.findall(r"'(.*?)'", mistake.get("ctx", {}).get("expected", ""))
    advice = suggest(str(mistake["input"]), choices)
    return f"{key}={mistake['input']} {rule}.{f' {advice}' if advice.endswith('?') else ''}"
