"""What sweeps have asked for, kept beside the results so that `simloss status` need not plan."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from simloss.files import atomic_write, safe_name
from simloss.locations import project_folder
from simloss.store.run import Cell
from simloss.training.numerics import NUMERICS_VERSION


@dataclass(frozen=True)
class Entry:
    cell: Cell
    asked: list[str]  # the data set, model, loss and any condition, as the sweep named them
    key: str = ""
    problem: str = ""  # why no job could be planned; beside a key, why the job was skipped
    corrupt: bool = False
    code: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    import_paths: list[str] = field(default_factory=list)
    numerics_version: int = NUMERICS_VERSION
    own_data: dict[str, str] = field(default_factory=dict)  # its `path`, `data` and `mirror`
    # Only where no job was planned: such a cell lacks its variant, so the store cannot tag it.
    tags: list[str] = field(default_factory=list)

    def moved(self, old: Path, new: Path) -> "Entry":
        """For a project that was moved or copied with its results: its own files count."""

        def place(name: str) -> str:
            if not Path(name).is_relative_to(old):
                return name
            now = new / Path(name).relative_to(old)
            return str(now) if now.exists() else name

        return replace(
            self,
            code={place(target): digest for target, digest in self.code.items()},
            files={place(file): digest for file, digest in self.files.items()},
            import_paths=[*dict.fromkeys([*map(place, self.import_paths), *self.import_paths])],
            own_data={name: place(path) for name, path in self.own_data.items()},
        )


def record(results: Path, name: str, entries: list[Entry]) -> None:
    path = results / "sweeps" / f"{safe_name(name)}.json"
    with FileLock(results / "locks" / f"{path.stem}.sweep.lock"):
        fresh = {entry.cell: entry for entry in entries}
        asked = [entry.asked for entry in entries]
        kept = [
            entry
            for entry in _read(path)[1]
            if entry.cell not in fresh and not (entry.problem and entry.asked in asked)
        ]
        rows = [asdict(entry) for entry in (*kept, *fresh.values())]
        sweep = {"name": name, "project": str(project_folder(results)), "entries": rows}
        with atomic_write(path) as scratch:
            scratch.write_text(json.dumps(sweep))


def sweeps(results: Path) -> Iterator[tuple[str, list[Entry]]]:
    return map(_read, sorted((results / "sweeps").glob("*.json")))


def _read(path: Path) -> tuple[str, list[Entry]]:
    try:
        sweep = json.loads(path.read_text())
        entries = [Entry(**entry | {"cell": Cell(**entry["cell"])}) for entry in sweep["entries"]]
        name, project = sweep["name"], project_folder(path.parents[1])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return path.stem, []  # repeating the sweep writes it again
    old = Path(sweep.get("project", project))
    return name, entries if old == project else [entry.moved(old, project) for entry in entries]
