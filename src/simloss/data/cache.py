"""The array cache, and files' checksums.

An entry is a folder of .npy files. Its list of their SHA-256s is written last, so an entry that is
unfinished or damaged is made again.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from simloss.errors import DataError
from simloss.files import atomic_write
from simloss.locations import Locations

Arrays = dict[str, Any]

_LARGE_BYTES = 8 * 2**20  # larger arrays are memory-mapped, and larger files' hashes remembered
_HASHES = "sha256.json"


def cached(folder: Path, identity: object, make: Callable[[], Arrays]) -> Arrays:
    """The arrays that `make` gives, stored once for each `identity`. Large ones are read-only.

    In place of an array, `make` may give an iterator of its rows, which is streamed to the disk.
    """
    entry = folder / digest(identity)[:32]
    if not is_cached(folder, identity):
        try:
            entry.mkdir(parents=True, exist_ok=True)
            lock = FileLock(entry / ".lock").acquire()  # jobs that start together make it once
        except OSError:  # a read-only cache is only slower
            made = make().items()
            return {name: np.array(list(a) if isinstance(a, Iterator) else a) for name, a in made}
        with lock:
            if not is_cached(folder, identity):
                hashes = {name: _save(entry / f"{name}.npy", a) for name, a in make().items()}
                with atomic_write(entry / _HASHES) as scratch:
                    scratch.write_text(json.dumps(hashes))
    return {
        name: _load(entry / f"{name}.npy") for name in json.loads((entry / _HASHES).read_text())
    }


def is_cached(folder: Path, identity: object) -> bool:
    entry = folder / digest(identity)[:32]
    try:
        hashes = json.loads((entry / _HASHES).read_text())
        return _hashes([entry / f"{name}.npy" for name in hashes], entry) == [*hashes.values()]
    except (OSError, ValueError):
        return False


def digest(identity: object) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()


def checksum(path: Path, locations: Locations, algorithm: str = "sha256") -> str:
    return checksums([path], locations, algorithm)[0]


def checksums(files: list[Path], locations: Locations, algorithm: str = "sha256") -> list[str]:
    try:
        return _hashes(files, locations.data / "checksums", algorithm)
    except OSError as error:
        raise DataError(f"{error.filename} cannot be read: {error.strerror}.") from error


def file_hash(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        hasher = hashlib.new(algorithm, usedforsecurity=False)
        return hashlib.file_digest(stream, lambda: hasher).hexdigest()


def _hashes(files: list[Path], folder: Path, algorithm: str = "sha256") -> list[str]:
    """Much data is hashed again only after a file's size or times have changed."""
    states = [(f.absolute(), (s := f.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for f in files]
    hashes = (file_hash(file, algorithm) for file in files)
    if sum(state[1] for state in states) <= _LARGE_BYTES:
        return list(hashes)
    return cached(folder, [algorithm, states], lambda: {"hashes": list(hashes)})["hashes"].tolist()


def _save(file: Path, array: Any) -> str:
    with atomic_write(file) as scratch, scratch.open("wb") as stream:
        if isinstance(array, Iterator):
            first, count = next(array), 1
            np.save(stream, np.ascontiguousarray(first[None]))
            for row in array:
                stream.write(row.tobytes())
                count += 1
            stream.seek(0)  # NumPy leaves room in the header for the first axis to grow
            header = {"descr": first.dtype.str, "fortran_order": False}
            np.lib.format.write_array_header_1_0(stream, header | {"shape": (count, *first.shape)})
        else:
            np.save(stream, array, allow_pickle=False)
    return file_hash(file)


def _load(file: Path) -> np.ndarray:
    return np.load(file, mmap_mode="r" if file.stat().st_size > _LARGE_BYTES else None)
