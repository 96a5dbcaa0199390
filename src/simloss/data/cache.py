"""The cache of slow results, and files' checksums.

An entry is a folder of .npy files and an index with their SHA-256s. The index is written last, so
an entry that is unfinished or damaged is made again.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from simloss.errors import DataError
from simloss.files import atomic_write
from simloss.locations import Locations

Entry = dict[str, Any]  # arrays, and values that JSON can hold

_LARGE_BYTES = 8 * 2**20  # larger arrays are memory-mapped, and larger files' hashes remembered


def cached(folder: Path, identity: object, make: Callable[[], Entry]) -> Entry:
    """What `make` gives, stored once for each `identity`. Large arrays are read-only.

    In place of an array, `make` may give an iterator of its rows, which is streamed to the disk.
    """
    entry = folder / digest(identity)[:32]
    if found := _read(entry):
        return found
    with FileLock(entry / ".lock"):  # jobs that start together make it once
        if not _read(entry):
            values = make()
            arrays = [name for name in values if isinstance(values[name], np.ndarray | Iterator)]
            hashes = {name: _save(entry / f"{name}.npy", values.pop(name)) for name in arrays}
            with atomic_write(entry / "index.json") as scratch:
                scratch.write_text(json.dumps([values, hashes]))
    return _read(entry)


def digest(identity: object) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()


def checksums(files: list[Path], locations: Locations, algorithm: str = "sha256") -> list[str]:
    try:
        return _hashes(files, locations.data / "checksums", algorithm)
    except OSError as error:
        raise DataError(f"{error.filename} cannot be used: {error.strerror}.") from error


def _hashes(files: list[Path], folder: Path, algorithm: str = "sha256") -> list[str]:
    """Much data is hashed again only after a file's size or times have changed."""
    states = [(f.absolute(), (s := f.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for f in files]
    hashes = (_hash(file, algorithm) for file in files)
    if sum(state[1] for state in states) <= _LARGE_BYTES:
        return list(hashes)
    return cached(folder, [algorithm, states], lambda: {"hashes": list(hashes)})["hashes"]


def _hash(file: Path, algorithm: str = "sha256") -> str:
    with file.open("rb") as stream:
        hasher = hashlib.new(algorithm, usedforsecurity=False)
        return hashlib.file_digest(stream, lambda: hasher).hexdigest()


def _read(entry: Path) -> Entry:
    """Nothing, unless the entry is whole."""
    with suppress(OSError, ValueError):
        values, hashes = json.loads((entry / "index.json").read_text())
        files = [entry / f"{name}.npy" for name in hashes]
        if _hashes(files, entry) == list(hashes.values()):
            for file in files:
                values[file.stem] = np.load(
                    file, "r" if file.stat().st_size > _LARGE_BYTES else None
                )
            return values
    return {}


def _save(file: Path, array: Any) -> str:
    with atomic_write(file) as scratch, scratch.open("wb") as stream:
        if isinstance(array, Iterator):
            first = next(array)
            np.save(stream, np.ascontiguousarray(first[None]))
            count = 1 + sum(stream.write(row.tobytes()) for row in array) // first.nbytes
            stream.seek(0)  # NumPy leaves room in the header for the first axis to grow
            header = {"descr": first.dtype.str, "fortran_order": False}
            np.lib.format.write_array_header_1_0(stream, header | {"shape": (count, *first.shape)})
        else:
            np.save(stream, array, allow_pickle=False)
    return _hash(file)
