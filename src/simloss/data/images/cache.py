"""Labels and decoded arrays, written once under names made from their content."""

import glob
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
from filelock import FileLock
from tqdm import tqdm

from simloss.data.images.collection import Collection, Labels
from simloss.errors import DataError
from simloss.files import atomic_write
from simloss.locations import Locations


def names(prefix: str, locations: Locations) -> list[str]:
    """The cached arrays whose names start with `prefix`."""
    return sorted(file.stem for file in _folder(locations).glob(f"{glob.escape(prefix)}*.npy"))


def labels(name: str, read: Callable[[], Collection], locations: Locations) -> Labels:
    file = _folder(locations) / f"{name}.json"
    if not file.is_file():
        content = json.dumps(asdict(read().labels))
        with atomic_write(file) as scratch:
            scratch.write_text(content)
    try:
        return Labels(**json.loads(file.read_text()))
    except ValueError as error:
        raise _damaged(file) from error


def array(name: str, count: int, rows: Iterator[np.ndarray], locations: Locations) -> np.ndarray:
    """The memory-mapped array; if it is new, `rows` are written to it one at a time."""
    file = _folder(locations) / f"{name}.npy"
    if not file.is_file():
        # Jobs that start together wait for the first, since extracting features takes minutes.
        with FileLock(file.with_name(f".{name}.lock")):
            if not file.is_file():
                _write(file, count, rows)
    try:
        return np.load(file, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise _damaged(file) from error


def _write(file: Path, count: int, rows: Iterator[np.ndarray]) -> None:
    shown = tqdm(rows, "Preparing images", count, leave=False, disable=None, delay=2)
    with atomic_write(file) as scratch, scratch.open("wb") as stream:
        for index, row in enumerate(shown):
            if index == 0:
                header = {"descr": row.dtype.str, "fortran_order": False}
                np.lib.format.write_array_header_1_0(
                    stream, header | {"shape": (count, *row.shape)}
                )
            stream.write(row.tobytes())


def _folder(locations: Locations) -> Path:
    return locations.data / "images" / "decoded"


def _damaged(file: Path) -> DataError:
    return DataError(f"The cache file {file} is damaged. Delete it, and run again.")
