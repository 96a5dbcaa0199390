"""A planned run, as plain data that can cross to another process, and how it ended."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from simloss.config.options import Options
from simloss.config.spec import RunSpec
from simloss.config.validation import adapter
from simloss.data.dataset import Source, View
from simloss.locations import Locations
from simloss.store.run import Cell, DamagedRunError
from simloss.store.store import Store


@dataclass(frozen=True)
class JobStatus:
    # skipped: the data turned out not to fit the cell. locked: another sweep is training it.
    # stopped: the sweep ended first, and the job can go on from its checkpoint.
    state: Literal["done", "failed", "skipped", "locked", "stopped"]
    cause: str = ""


@dataclass(frozen=True)
class Job:
    cell: Cell
    key: str
    spec: RunSpec
    source: Source
    view: View
    locations: Locations
    options: Options
    code: dict[str, str]  # the digests that went into the key: see `fingerprint`
    overrides: list[str] = field(default_factory=list)
    import_paths: list[str] = field(default_factory=list)  # where a user's modules are

    @property
    def store(self) -> Store:
        return Store(self.locations.results)

    @property
    def checkpoint_folder(self) -> Path:
        return self.store.checkpoint_folder(self.key + "-kept" * self.spec.keep_model)

    @property
    def uses_gpu(self) -> bool:
        """Under device=auto only image networks do: the others are faster on the cores."""
        if self.spec.trainer is None or self.options.device == "cpu":
            return False
        return self.options.device != "auto" or self.spec.model.inputs == "image"

    def with_options(self, **changes: Any) -> "Job":
        return replace(self, options=replace(self.options, **changes))

    def is_done(self) -> bool:
        """Whether the store has this run, undamaged."""
        try:
            run = self.store.get(self.cell, arrays=False)
        except DamagedRunError:
            return False
        if run is None or run.key != self.key:
            return False
        return run.config["keep_model"] or not self.spec.keep_model

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_json(cls, text: str) -> "Job":
        return adapter(Job).validate_json(text)
