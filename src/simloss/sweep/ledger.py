"""What sweeps have asked for, kept beside the results so that `simloss status` need not plan."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from simloss.errors import ConfigError, DataError, SimlossError
from simloss.files import atomic_write, safe_name
from simloss.locations import Locations
from simloss.store.run import Cell, DamagedRunError, Run
from simloss.store.store import Store
from simloss.sweep.fingerprint import code_digest, forget, yaml_digest
from simloss.training.numerics import NUMERICS_VERSION

if TYPE_CHECKING:
    from simloss.data.dataset import Source

STATES = ("done", "running", "failed", "stale", "missing")


@dataclass(frozen=True)
class Entry:
    cell: Cell
    asked: list[str]  # the dataset, model, loss and any condition, as the sweep named them
    key: str = ""
    problem: str = ""  # why no job could be planned
    corrupt: bool = False
    code: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    import_paths: list[str] = field(default_factory=list)
    numerics_version: int = NUMERICS_VERSION
    own_data: dict[str, str] = field(default_factory=dict)  # its `path`, `data` and `mirror`

    def state(self, store: Store) -> tuple[str, str]:
        """One of STATES, and the reason."""
        if self.problem:
            return "failed" if self.corrupt else "missing", self.problem
        if store.is_running(self.cell):
            return "running", ""
        failure = store.failure(self.cell)
        if failure and failure["key"] == self.key:
            return "failed", failure["cause"]
        try:
            run = store.get(self.cell, arrays=False)
        except DamagedRunError as error:
            return "failed", str(error)
        if run is None:
            return "missing", ""
        change = self.change(run)
        return ("stale", change) if change else ("done", "")

    def change(self, run: Run) -> str:
        """Why the run is not what this entry's sweep would give today; "" if it is."""
        if run.key != self.key:
            return "its config, data or code has changed"
        if self.numerics_version != NUMERICS_VERSION:
            return "simloss's shared numerics have changed"
        for target, planned in self.code.items():
            try:
                if code_digest(target, tuple(self.import_paths)) != planned:
                    return f"the code of {target} has changed"
            except ConfigError as error:
                return str(error)
        for file, planned in self.files.items():
            if yaml_digest(file) not in (planned, ""):  # "" is a file that has moved
                return f"{file} has changed"
        return self._data_change(run)

    def _data_change(self, run: Run) -> str:
        """The built-in data sets are pinned by their checksums, so only a user's can change."""
        dataset = run.config.get("dataset", {})
        path = self.own_data.get("path") or dataset.get("path")
        if not (Path(path).exists() if path else self.own_data):
            return ""  # data that has moved says nothing against its runs
        model = run.config["model"]
        request = [dataset | ({"path": path} if path else {}), model["inputs"], model["image_size"]]
        found = _locate(json.dumps([*request, self.own_data]))
        if isinstance(found, SimlossError):
            return f"its data can no longer be read: {found}"
        if found is None or found.origin != run.data["origin"]:
            return ""
        return f"{path or 'its data'} has changed" * (found.checksum != run.data["checksum"])


@cache
def _locate(request: str) -> "Source | SimlossError | None":
    from simloss.data.dataset import View, locate

    dataset, kind, image_size, folders = json.loads(request)
    given = {name: Path(folders[name]) for name in ("data", "mirror") if name in folders}
    locations = replace(Locations.from_environment(), offline=True, **given)
    try:
        return locate(dataset, View(kind, image_size), locations)
    except (DataError, ConfigError) as error:
        return error
    except (SimlossError, OSError, ImportError):
        return None  # it cannot be checked from here


def record(results: Path, name: str, entries: list[Entry]) -> None:
    path = results / "sweeps" / f"{safe_name(name)}.json"
    with FileLock(results / "locks" / f"{path.stem}.sweep.lock"):
        fresh = {entry.cell for entry in entries}
        asked = [entry.asked for entry in entries]
        kept = [
            entry
            for entry in _read(path)[1]
            if entry.cell not in fresh and not (entry.problem and entry.asked in asked)
        ]
        with atomic_write(path) as scratch:
            scratch.write_text(
                json.dumps({"name": name, "entries": list(map(asdict, kept + entries))})
            )


def sweeps(results: Path) -> Iterator[tuple[str, list[Entry]]]:
    forget()
    _locate.cache_clear()
    return map(_read, sorted((results / "sweeps").glob("*.json")))


def _read(path: Path) -> tuple[str, list[Entry]]:
    try:
        sweep = json.loads(path.read_text())
        return sweep["name"], [Entry(**e | {"cell": Cell(**e["cell"])}) for e in sweep["entries"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return path.stem, []  # repeating the sweep writes it again
