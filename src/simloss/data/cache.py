"""What the data folder remembers: files' checksums, and arrays that take long to make."""

import hashlib
import io
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from simloss.errors import DataError
from simloss.files import atomic_write
from simloss.locations import Locations

Arrays = dict[str, Any]

_HASH_EVERY_TIME_BYTES = 8 * 2**20


def digest(identity: object) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()


def file_hash(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        hasher = hashlib.new(algorithm, usedforsecurity=False)
        return hashlib.file_digest(stream, lambda: hasher).hexdigest()


def checksums(files: list[Path], locations: Locations) -> list[str]:
    """The files' SHA-256s; much data is read again only after one of the files has changed."""
    try:
        states = [
            (f.absolute(), (s := f.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for f in files
        ]
        if sum(state[1] for state in states) <= _HASH_EVERY_TIME_BYTES:
            return [*map(file_hash, files)]
        found = cached(
            locations.data / "checksums", states, lambda: {"hashes": [*map(file_hash, files)]}
        )
    except OSError as error:
        raise DataError(f"{error.filename} cannot be read: {error.strerror}.") from error
    return found["hashes"].tolist()


def checksum(path: Path, locations: Locations) -> str:
    return checksums([path], locations)[0]


def cached(folder: Path, identity: object, make: Callable[[], Arrays]) -> Arrays:
    """The arrays that `make` gave for this identity, made again if their file is damaged."""
    file = folder / f"{digest(identity)[:32]}.npz"
    # The file ends with its own hash, since a zip's CRCs leave its directory unchecked.
    stored = file.read_bytes() if file.is_file() else b""
    content = stored[:-32]
    if hashlib.sha256(content).digest() != stored[-32:]:
        np.savez(stream := io.BytesIO(), **make())
        content = stream.getvalue()
        with suppress(OSError), atomic_write(file) as scratch:  # a read-only cache is only slower
            scratch.write_bytes(content + hashlib.sha256(content).digest())
    return dict(np.load(io.BytesIO(content)))
