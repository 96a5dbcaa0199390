"""A results folder: its runs, and the failures, locks and checkpoints beside them."""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from filelock import FileLock, Timeout

from simloss.errors import SimlossError
from simloss.files import atomic_write, safe_name
from simloss.store.run import Cell, DamagedRunError, Run, read_run, write_run


class Failure(TypedDict):
    cell: dict[str, str]
    key: str
    cause: str
    details: str


class Store:
    def __init__(self, root: Path | str) -> None:
        self.root = Path(root)

    def path(self, cell: Cell) -> Path:
        return self.root / "runs" / f"{cell.slug}.npz"

    def get(self, cell: Cell, *, arrays: bool = True) -> Run | None:
        try:
            return read_run(self.path(cell), arrays=arrays)
        except FileNotFoundError:
            return None

    def runs(self, *, arrays: bool = True) -> Iterator[Run]:
        """Every current run. A damaged file is named on stderr and passed over."""
        for path in sorted((self.root / "runs").glob("*.npz")):
            try:
                yield read_run(path, arrays=arrays)
            except DamagedRunError as error:
                print(f"warning: {error}", file=sys.stderr)

    def put(self, run: Run) -> None:
        """Make this its cell's current run, keeping one of another key under `superseded/`."""
        path = self.path(run.cell)
        try:
            earlier = self.get(run.cell, arrays=False)
        except DamagedRunError:
            earlier = None
        if earlier is not None and earlier.key != run.key:
            with atomic_write(self.root / "superseded" / f"{path.stem}-{earlier.key}.npz") as copy:
                shutil.copyfile(path, copy)
        write_run(run, path)
        self.clear_failure(run.cell)

    def remove_partial_files(self, cell: Cell) -> None:
        """Clear away what a killed writer left; call it only while holding the cell's lock."""
        for partial in (self.root / "runs").glob(f".{cell.slug}.npz.*.partial"):
            partial.unlink()

    def lock(self, cell: Cell) -> FileLock:
        """Held while the cell trains. The system releases it when its holder dies."""
        return FileLock(self._lock_path(cell))

    def is_running(self, cell: Cell) -> bool:
        if not self._lock_path(cell).exists():
            return False
        try:
            with self.lock(cell).acquire(blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # a read-only folder's locks cannot be tried
            return False

    def checkpoint_folder(self, key: str) -> Path:
        return self.root / "checkpoints" / key

    def record_failure(self, cell: Cell, key: str, cause: str, details: str = "") -> None:
        with atomic_write(self.failure_path(cell)) as scratch:
            record = Failure(cell=vars(cell), key=key, cause=cause, details=details)
            scratch.write_text(json.dumps(record, indent=1))

    def failure(self, cell: Cell) -> Failure | None:
        try:
            return json.loads(self.failure_path(cell).read_text())
        except (FileNotFoundError, ValueError):
            return None

    def failures(self) -> Iterator[Failure]:
        for path in sorted((self.root / "failures").glob("*.json")):
            with suppress(FileNotFoundError, ValueError):  # a running sweep may clear it
                yield json.loads(path.read_text())

    def tags(self) -> dict[str, set[Cell]]:
        """A tag stays with its cell when the cell is trained again."""
        return dict(map(_read_tag, sorted((self.root / "tags").glob("*.json"))))

    def add_tag(self, name: str, cells: Iterable[Cell]) -> None:
        stem = f"{safe_name(name)}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        path = self.root / "tags" / f"{stem}.json"
        with FileLock(self.root / "locks" / f"{stem}.tag.lock"):
            tagged = {*cells, *(_read_tag(path)[1] if path.exists() else ())}
            with atomic_write(path) as scratch:
                scratch.write_text(
                    json.dumps({"tag": name, "cells": list(map(vars, sorted(tagged)))})
                )

    def clear_failure(self, cell: Cell) -> None:
        self.failure_path(cell).unlink(missing_ok=True)

    def failure_path(self, cell: Cell) -> Path:
        return self.root / "failures" / f"{cell.slug}.json"

    def _lock_path(self, cell: Cell) -> Path:
        return self.root / "locks" / f"{cell.slug}.lock"


def _read_tag(path: Path) -> tuple[str, set[Cell]]:
    try:
        stored = json.loads(path.read_text())
        return stored["tag"], {Cell(**cell) for cell in stored["cells"]}
    except (ValueError, KeyError, TypeError) as error:
        raise SimlossError(
            f"{path} is damaged. Delete it, and repeat the tagged sweep: no run is lost."
        ) from error
