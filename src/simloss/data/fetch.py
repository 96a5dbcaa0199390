"""Finding a data file in the cache, in the mirror or on the network, and checking it."""

import gzip
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field

from simloss.data.cache import checksum, file_hash
from simloss.data.download import download
from simloss.data.settings import OpenSettings
from simloss.errors import DataError, DataUnavailableError
from simloss.files import atomic_write
from simloss.locations import Locations

_DAMAGE = (EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error, ValueError)
_REMEDY = "Delete it or replace it with the original, and run again."


class Address(OpenSettings):
    url: str
    member: str | None = None  # the file's base name within an archive
    # Some public copies differ from the original in a way that can be undone exactly.
    repair: Literal["spaces_to_commas", "append_newline"] | None = None


class File(OpenSettings):
    path: str  # relative to the cache and to the mirror
    sha256: str | None = None  # of the file at `path`, unpacked and repaired
    md5: str | None = None  # of images whose publisher gives no SHA-256
    sources: list[Address] = Field(default=[])  # tried in order
    edition: str | None = Field(default=None, alias="copy")  # its files are used together


def fetch(file: File, locations: Locations) -> Path:
    """The checked file, which the caller must only read, since it may lie in the mirror."""
    # pooch's registry has one address a file and no mirror, and checks before unpacking.
    if found := find(file, locations):
        return found
    cached = locations.data / file.path
    failures: list[Exception] = []
    for source in [] if locations.offline else file.sources:
        try:
            with atomic_write(cached) as scratch:
                _obtain(source, scratch, cached.name, locations)
                if file.sha256 and file_hash(scratch) != file.sha256:
                    raise DataError(f"{source.url} sent a file with the wrong SHA-256")
            return cached
        except (DataUnavailableError, DataError) as failure:
            failures.append(failure)
    untried = "SIMLOSS_OFFLINE is set" if file.sources else "it has no download address"
    why = "; ".join(dict.fromkeys(map(str, failures))) or untried
    address = f" from {file.sources[0].url}" if file.sources else ""
    corrupt = any(isinstance(failure, DataError) for failure in failures)
    raise (DataError if corrupt else DataUnavailableError)(
        f"Cannot get {cached.name}: {why}. Get it{address} and put it at {cached}."
    )


def find(file: File, locations: Locations) -> Path | None:
    """The checked file if the cache or the mirror has it; never opens a connection."""
    for folder in filter(None, (locations.data, locations.mirror)):
        plain, packed = folder / file.path, folder / f"{file.path}.gz"
        if plain.is_file():
            _check(file, checksum(plain, locations), plain)
            return plain
        if packed.is_file():
            with atomic_write(locations.data / file.path) as scratch:
                try:
                    scratch.write_bytes(gzip.decompress(packed.read_bytes()))
                except _DAMAGE as error:
                    raise DataError(f"{packed} is corrupt ({error}). {_REMEDY}") from error
                _check(file, file_hash(scratch), packed)
            return locations.data / file.path
    return None


def unpack(archive: Path, locations: Locations) -> Path:
    """The cache folder that holds the whole content of a zip or tar file."""
    # pooch's Unzip and Untar write in place, so a killed or a second process sees half a folder.
    folder = locations.data / "unpacked" / checksum(archive, locations)[:24]
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".", suffix=".partial") as scratch:
        try:
            _extract(archive, Path(scratch, "content")).rename(folder)
        except _DAMAGE as error:
            raise DataError(f"{archive} is corrupt ({error}). {_REMEDY}") from error
        except OSError:
            if not folder.is_dir():  # otherwise another process finished first
                raise
    return folder


def _extract(archive: Path, folder: Path) -> Path:
    folder.mkdir()
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder)
        return folder
    # Before Python 3.11.4, neither tarfile nor pooch keeps a member from leaving the folder.
    with tarfile.open(archive) as tar:
        tar.extraction_filter = lambda member, path: member
        for member in filter(tarfile.TarInfo.isfile, tar):
            if not (folder / member.name).resolve().is_relative_to(folder.resolve()):
                raise ValueError(f"its member '{member.name}' points outside it")
            tar.extract(member, folder, set_attrs=False)
    return folder


def _obtain(source: Address, target: Path, name: str, locations: Locations) -> None:
    from unlzw3 import unlzw

    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".", suffix=".partial") as scratch:
        file = Path(scratch, PurePosixPath(urlsplit(source.url).path).name or name)
        download(source.url, file, locations)
        try:
            if source.member:
                members = sorted(_extract(file, file.with_name(".members")).rglob("*"))
                wanted = PurePosixPath(source.member).name
                file = next(path for path in members if path.name == wanted and path.is_file())
            decompress = {".gz": gzip.decompress, ".Z": unlzw}.get(file.suffix)
            if decompress and not name.endswith(file.suffix):
                file.write_bytes(decompress(file.read_bytes()))
        except (*_DAMAGE, StopIteration) as error:
            raise DataError(f"{source.url} sent a file that cannot be unpacked") from error
        shutil.move(file, target)
    if source.repair == "spaces_to_commas":
        target.write_bytes(target.read_bytes().replace(b" ", b","))
    elif source.repair == "append_newline":
        target.write_bytes(target.read_bytes() + b"\n")


def _check(file: File, digest: str, path: Path) -> None:
    if file.sha256 and digest != file.sha256:
        raise DataError(
            f"{path} is corrupt: its SHA-256 starts with {digest[:12]}, not {file.sha256[:12]}. "
            f"{_REMEDY}"
        )
