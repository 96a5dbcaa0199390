"""A planned run, as plain data that can cross to another process."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from simloss.config.options import Options
from simloss.config.spec import RunSpec
from simloss.config.validation import adapter
from simloss.data.dataset import Source, View
from simloss.locations import Locations
from simloss.store.run import Cell, DamagedRunError
from simloss.store.store import Store


@dataclass(frozen=True)
class Job:
    cell: Cell
    key: str
    spec: RunSpec
    source: Source
    view: View
    locations: Locations
    options: Options
    code: dict[str, str]  # each target's digest when the key was made
    overrides: list[str] = field(default_factory=list)
    import_paths: list[str] = field(default_factory=list)  # where a user's modules are
    system_paths: list[str] = field(default_factory=list)  # `sys.path` when the key was made

    @property
    def store(self) -> Store:
        return Store(self.locations.results)

    @property
    def checkpoint_folder(self) -> Path:
        return self.store.checkpoint_folder(self.key + "-kept" * self.spec.keep_model)

    def is_done(self) -> bool:
        """Whether the store has this run; raises DamagedRunError for a file that cannot be read."""
        run = self.store.get(self.cell, arrays=False)
        if run is None or run.key != self.key:
            return False
        return run.config["keep_model"] or not self.spec.keep_model

    def is_whole_and_done(self) -> bool:
        try:
            return self.is_done()
        except DamagedRunError:
            return False

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_json(cls, text: str) -> "Job":
        return adapter(Job).validate_json(text)
