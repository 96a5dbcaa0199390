"""A planned run, as plain data that can cross to another process, and how it ended."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from simloss.config.options import Options
from simloss.config.spec import RunSpec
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
    overrides: list[str]
    import_paths: list[str]  # where a user's modules are

    @property
    def store(self) -> Store:
        return Store(self.locations.results)

    @property
    def checkpoint_folder(self) -> Path:
        return self.store.checkpoint_folder(self.key + "-kept" * self.spec.keep_model)

    @property
    def uses_gpu(self) -> bool:
        return self.spec.uses_gpu(self.options.device)

    def on(self, device: str) -> "Job":
        return replace(self, options=replace(self.options, device=device))

    def is_done(self) -> bool:
        """Whether the store has this run, undamaged."""
        try:
            run = self.store.get(self.cell, arrays=False)
        except DamagedRunError:
            return False
        if run is None or run.key != self.key:
            return False
        return run.config["keep_model"] or not self.spec.keep_model
