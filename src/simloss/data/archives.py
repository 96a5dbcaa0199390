"""Unpacking zip, tar, gzip and Unix compress files."""

import gzip
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from simloss.errors import DataError

COMPRESSED = (".gz", ".Z")
_DAMAGE = (EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error, ValueError)


def decompress(packed: Path, target: Path) -> None:
    """Write the content of a .gz or .Z file to `target`."""
    with _explaining_damage(packed):
        if packed.suffix == ".Z":
            from unlzw3 import unlzw

            target.write_bytes(unlzw(packed.read_bytes()))
        else:
            with gzip.open(packed) as stream:
                _save(stream, target)


def extract_member(archive: Path, target: Path) -> None:
    """Write the archive's first file whose base name is that of `target`."""
    with _explaining_damage(archive):
        for name, stream in _files(archive):
            if name.name == target.name:
                _save(stream, target)
                return
    raise DataError(f"{archive} does not hold {target.name}.")


def extract_all(archive: Path, folder: Path) -> None:
    """Write the archive's plain files under `folder`; links and devices are left out."""
    with _explaining_damage(archive):
        for name, stream in _files(archive):
            target = folder / name
            if not target.resolve().is_relative_to(folder.resolve()):
                raise DataError(f"{archive} is refused: its member '{name}' points outside it.")
            target.parent.mkdir(parents=True, exist_ok=True)
            _save(stream, target)


def _files(archive: Path) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield PurePosixPath(member.name), stream
        return
    with zipfile.ZipFile(archive) as zipped:
        for entry in zipped.infolist():
            if not entry.is_dir():
                with zipped.open(entry) as stream:
                    yield PurePosixPath(entry.filename), stream


def _save(stream: IO[bytes] | gzip.GzipFile, target: Path) -> None:
    with target.open("wb") as written:
        shutil.copyfileobj(stream, written)


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except _DAMAGE as error:
        raise DataError(
            f"{path} is corrupt ({error}). Delete it or replace it with the original, "
            "and run again."
        ) from error
