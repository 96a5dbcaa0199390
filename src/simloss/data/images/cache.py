"""Labels and decoded arrays, written once under names made from their content."""

import glob
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
from filelock import FileLock
from tqdm import tqdm

from simloss.data.cache import file_hash
from simloss.data.images.collection import Collection, Labels
from simloss.files import atomic_write
from simloss.locations import Locations


def names(prefix: str, locations: Locations) -> list[str]:
    """The cached arrays whose names start with `prefix`."""
    return sorted(file.stem for file in _folder(locations).glob(f"{glob.escape(prefix)}*.npy"))


def labels(name: str, read: Callable[[], Collection], locations: Locations) -> Labels:
    file = _folder(locations) / f"{name}.json"
    _provide(file, lambda scratch: scratch.write_text(json.dumps(asdict(read().labels))))
    return Labels(**json.loads(file.read_text()))


def array(name: str, count: int, rows: Iterator[np.ndarray], locations: Locations) -> np.ndarray:
    """The memory-mapped array; if it is new or damaged, `rows` are written to it one at a time."""
    file = _folder(locations) / f"{name}.npy"
    _provide(file, lambda scratch: _write(scratch, count, rows))
    return np.load(file, mmap_mode="r")


def _provide(file: Path, write: Callable[[Path], object]) -> None:
    if _is_whole(file):
        return
    # Jobs that start together wait for the first, since extracting features takes minutes.
    with FileLock(file.with_name(f".{file.name}.lock")):
        if not _is_whole(file):
            with atomic_write(file) as scratch:
                write(scratch)
            _record_hash(file)


def _is_whole(file: Path) -> bool:
    if not file.is_file():
        return False
    if _hash_file(file).is_file():
        return _hash_file(file).read_bytes() == file_hash(file).encode()
    # A file that came without a hash, as from release 0.1.0, is trusted if it can be read.
    try:
        np.load(file, mmap_mode="r") if file.suffix == ".npy" else json.loads(file.read_text())
    except (ValueError, EOFError):
        return False
    with suppress(OSError):  # the folder may be read-only
        _record_hash(file)
    return True


def _record_hash(file: Path) -> None:
    with atomic_write(_hash_file(file)) as scratch:
        scratch.write_text(file_hash(file))


def _hash_file(file: Path) -> Path:
    return file.with_name(f"{file.name}.sha256")


def _write(file: Path, count: int, rows: Iterator[np.ndarray]) -> None:
    shown = tqdm(rows, "Preparing images", count, leave=False, disable=None, delay=2)
    with file.open("wb") as stream:
        for index, row in enumerate(shown):
            if index == 0:
                header = {"descr": row.dtype.str, "fortran_order": False}
                np.lib.format.write_array_header_1_0(
                    stream, header | {"shape": (count, *row.shape)}
                )
            stream.write(row.tobytes())


def _folder(locations: Locations) -> Path:
    return locations.data / "images" / "decoded"
