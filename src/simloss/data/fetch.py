"""Finding a data file in the cache, in the mirror or on the network, and checking it."""

import ftplib
import gzip
import hashlib
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field

from simloss.data.cache import cached, checksums
from simloss.data.settings import OpenSettings
from simloss.errors import DataError, DataUnavailableError, require
from simloss.files import atomic_write
from simloss.locations import Locations

CONNECT_SECONDS, STALL_SECONDS = 4.0, 30.0
_ATTEMPTS = 3
_DAMAGE = (EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error, ValueError)
_silent_hosts: set[str] = set()  # a process waits for each only once


class Address(OpenSettings):
    url: str
    member: str | None = None  # the file's name within an archive
    repair: Literal["spaces_to_commas"] | None = None  # makes a public copy equal the original


class File(OpenSettings):
    path: str  # relative to the cache and to the mirror
    sha256: str = ""  # or its start; of the file at `path`, unpacked and repaired
    md5: str = ""  # where the publisher gives no SHA-256
    sources: list[Address] = Field(default=[])  # tried in order
    edition: str | None = Field(default=None, alias="copy")  # its files are used together

    @property
    def algorithm(self) -> str:
        return "md5" if self.md5 else "sha256"

    def check(self, digest: str) -> None:
        if not digest.startswith(self.md5 or self.sha256):
            raise ValueError(f"wrong {self.algorithm}")


def fetch(file: File, locations: Locations) -> Path:
    """The checked file, which the caller must only read, since it may lie in the mirror."""
    if found := find(file, locations):
        return found
    target = locations.data / file.path
    failures: list[Exception] = []
    for source in [] if locations.offline else file.sources * _ATTEMPTS:
        try:
            with _refusing_damage(source.url):
                return store(_download(source, target.name), file, locations)
        except (DataUnavailableError, DataError) as failure:
            failures.append(failure)
    untried = "SIMLOSS_OFFLINE is set." if file.sources else "it has no download address."
    why = " ".join(dict.fromkeys(map(str, failures))) or untried
    address = f" from {file.sources[0].url}" if file.sources else ""
    corrupt = any(isinstance(failure, DataError) for failure in failures)
    raise (DataError if corrupt else DataUnavailableError)(
        f"Cannot get {target.name}: {why} Get it{address} and put it at {target}."
    )


def find(file: File, locations: Locations) -> Path | None:
    """The checked file if the cache or the mirror has it; never opens a connection."""
    for folder in filter(None, (locations.data, locations.mirror)):
        plain, packed = folder / file.path, folder / f"{file.path}.gz"
        if plain.is_file():
            (digest,) = checksums([plain], locations, file.algorithm)
            with _refusing_damage(plain):
                file.check(digest)
            return plain
        if packed.is_file():
            with _refusing_damage(packed):
                return store(gzip.decompress(packed.read_bytes()), file, locations)
    return None


def unpack(archive: Path, locations: Locations) -> Path:
    """The cache folder that holds the content of a zip or tar file."""
    folder = locations.data / "unpacked" / checksums([archive], locations)[0][:32]
    # The entry marks the folder as whole. pooch's Unzip lets a second process see half of it.
    with _refusing_damage(archive):
        cached(folder, "files", lambda: {"name": _extract(archive, folder / "files").name})
    return folder / "files"


@cache
def from_hub(repository: str, patterns: tuple[str, ...], offline: bool, extra: str) -> Path:
    """The folder with those files of a Hugging Face model that match the patterns."""
    download = require("huggingface_hub", extra=extra).snapshot_download
    try:
        return Path(download(repository, allow_patterns=list(patterns), local_files_only=offline))
    except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
        why = "SIMLOSS_OFFLINE is set" if offline else type(error).__name__
        raise DataUnavailableError(
            f"Cannot get https://huggingface.co/{repository}: {why}. Check the model's name."
        ) from error


@contextmanager
def _refusing_damage(origin: object) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DataError(f"{origin} is corrupt ({error}), and must be replaced.") from error


def store(content: bytes, file: File, locations: Locations) -> Path:
    file.check(hashlib.new(file.algorithm, content, usedforsecurity=False).hexdigest())
    with atomic_write(locations.data / file.path) as scratch:
        scratch.write_bytes(content)
    return locations.data / file.path


def _download(source: Address, name: str) -> bytes:
    """The file `name`, out of whatever wrapping its source gives it."""
    import pooch
    import requests
    from unlzw3 import unlzw

    url, timeout = urlsplit(source.url), (CONNECT_SECONDS, STALL_SECONDS)
    if url.netloc in _silent_hosts:
        raise DataUnavailableError(f"{url.netloc} did not answer in time.")
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=timeout)
    if url.scheme == "ftp":
        downloader = pooch.FTPDownloader(timeout=CONNECT_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, Path(url.path).name or name)
        try:
            downloader(source.url, str(file), None)
        except ftplib.all_errors as error:  # OSError among them, and so all of requests'
            if isinstance(error, requests.Timeout | TimeoutError):
                _silent_hosts.add(url.netloc)
            why = error if isinstance(error, requests.HTTPError) else type(error).__name__
            raise DataUnavailableError(f"{url.netloc} failed ({why}).") from error
        if source.member:
            file = min(_extract(file, Path(folder, ".members")).rglob(Path(source.member).name))
        content = file.read_bytes()
    if file.suffix in (".gz", ".Z") and not name.endswith(file.suffix):
        content = unlzw(content) if file.suffix == ".Z" else gzip.decompress(content)
    return content.replace(b" ", b",") if source.repair else content


def _extract(archive: Path, folder: Path) -> Path:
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
