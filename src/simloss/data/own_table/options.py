"""The options of dataset=table."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from simloss.config.spec import Task
from simloss.data.reading.options import ReadOptions
from simloss.data.reading.words import tidy


@dataclass(frozen=True)
class TableOptions(ReadOptions):
    """How to read a file, and what its columns mean."""

    target: str = "target"
    task: Task | None = None
    positive: str | None = None
    drop: Collection[str] = ()
    categorical: Collection[str] = ()
    drop_small_classes: bool = False
    match_case: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.task not in (None, "classification", "regression"):
            raise self.refusal("task", "classification or regression")
        for switch in ("drop_small_classes", "match_case"):
            if getattr(self, switch) not in (True, False):
                raise self.refusal(switch, "true or false")

    @classmethod
    def from_config(cls, config: dict[str, Any], prefix: str = "dataset.") -> "TableOptions":
        names = [option.name for option in fields(cls)]
        given = {name: config[name] for name in names if config.get(name) is not None}
        given["prefix"] = prefix
        for name in {"drop", "categorical", "missing"} & set(given):
            words = given[name] if isinstance(given[name], list | tuple) else [given[name]]
            given[name] = [tidy(word) for word in words]
        return cls(**given)
