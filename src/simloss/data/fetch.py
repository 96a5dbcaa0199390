"""Finding a data file in the cache, in the mirror or on the network, and checking it."""

import ftplib
import gzip
import shutil
import sys
import tarfile
import tempfile
import time
import zipfile
import zlib
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field

from simloss.data.cache import checksum, file_hash
from simloss.data.settings import OpenSettings
from simloss.errors import DataError, DataUnavailableError
from simloss.files import atomic_write, safe_name
from simloss.locations import Locations

ATTEMPTS = 3
PAUSE_SECONDS, CONNECT_SECONDS, STALL_SECONDS = 0.5, 4.0, 30.0
SILENT_HOSTS = "silent-hosts"  # in the data folder, so that a sweep's workers do not each wait
_SKIP_SILENT_SECONDS = 300
_DAMAGE = (EOFError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error, ValueError)
_REMEDY = "Delete it or replace it with the original, and run again."


class Address(OpenSettings):
    url: str
    member: str | None = None  # the file's base name within an archive
    # Some public copies differ from the original in a way that can be undone exactly.
    repair: Literal["spaces_to_commas", "append_newline"] | None = None


class File(OpenSettings):
    path: str  # relative to the cache and to the mirror
    sha256: str | None = None  # or its start; of the file at `path`, unpacked and repaired
    md5: str | None = None  # where the publisher gives no SHA-256
    sources: list[Address] = Field(default=[])  # tried in order
    edition: str | None = Field(default=None, alias="copy")  # its files are used together

    @property
    def algorithm(self) -> str:
        return "md5" if self.md5 else "sha256"

    def matches(self, digest: str) -> bool:
        return digest.startswith(self.md5 or self.sha256 or "")


def fetch(file: File, locations: Locations) -> Path:
    """The checked file, which the caller must only read, since it may lie in the mirror."""
    if found := find(file, locations):
        return found
    target = locations.data / file.path
    failures: list[Exception] = []
    for source in [] if locations.offline else file.sources:
        try:
            with atomic_write(target) as scratch, _scratch_folder(target) as folder:
                name = Path(urlsplit(source.url).path).name or target.name
                download = _download(source.url, Path(folder, name), locations)
                shutil.move(_restored(download, source, target.name), scratch)
                if not file.matches(file_hash(scratch, file.algorithm)):
                    raise DataError(f"{source.url} sent a file with the wrong {file.algorithm}")
            return target
        except (DataUnavailableError, DataError) as failure:
            failures.append(failure)
    untried = "SIMLOSS_OFFLINE is set" if file.sources else "it has no download address"
    why = "; ".join(dict.fromkeys(map(str, failures))) or untried
    address = f" from {file.sources[0].url}" if file.sources else ""
    corrupt = any(isinstance(failure, DataError) for failure in failures)
    raise (DataError if corrupt else DataUnavailableError)(
        f"Cannot get {target.name}: {why}. Get it{address} and put it at {target}."
    )


def find(file: File, locations: Locations) -> Path | None:
    """The checked file if the cache or the mirror has it; never opens a connection."""
    for folder in filter(None, (locations.data, locations.mirror)):
        plain, packed = folder / file.path, folder / f"{file.path}.gz"
        if plain.is_file():
            if not file.matches(checksum(plain, locations, file.algorithm)):
                raise DataError(f"{plain} is corrupt (wrong {file.algorithm}). {_REMEDY}")
            return plain
        if packed.is_file():
            try:
                with atomic_write(locations.data / file.path) as scratch:
                    scratch.write_bytes(gzip.decompress(packed.read_bytes()))
                    if not file.matches(file_hash(scratch, file.algorithm)):
                        raise ValueError(f"wrong {file.algorithm}")
            except _DAMAGE as error:
                raise DataError(f"{packed} is corrupt ({error}). {_REMEDY}") from error
            return locations.data / file.path
    return None


def unpack(archive: Path, locations: Locations) -> Path:
    """The cache folder that holds the whole content of a zip or tar file."""
    # pooch's Unzip and Untar write in place, so a killed or a second process sees half a folder.
    folder = locations.data / "unpacked" / checksum(archive, locations)[:24]
    if not folder.is_dir():
        with _scratch_folder(folder) as scratch:
            try:
                _extract(archive, Path(scratch, "content")).rename(folder)
            except _DAMAGE as error:
                raise DataError(f"{archive} is corrupt ({error}). {_REMEDY}") from error
            except OSError:
                if not folder.is_dir():  # otherwise another process finished first
                    raise
    return folder


def _download(url: str, target: Path, locations: Locations) -> Path:
    import pooch
    import requests

    host = urlsplit(url).netloc
    silent = locations.data / SILENT_HOSTS / safe_name(host)
    if silent.is_file() and time.time() - silent.stat().st_mtime < _SKIP_SILENT_SECONDS:
        raise DataUnavailableError(f"{host} did not answer in time")
    timeout = CONNECT_SECONDS, STALL_SECONDS
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=timeout)
    if url.startswith("ftp:"):
        downloader = pooch.FTPDownloader(timeout=CONNECT_SECONDS)
    # pooch's own retries would also repeat a 404, and wait again for a silent host.
    for attempt in range(ATTEMPTS):
        time.sleep(attempt * PAUSE_SECONDS)
        try:
            downloader(url, str(target), None)
            return target
        except requests.exceptions.ChunkedEncodingError:
            why = "broke off the transfer"
        except requests.HTTPError as error:
            why = f"answered with HTTP {error.response.status_code}"
            if error.response.status_code < 500:
                break
        except (requests.Timeout, TimeoutError):
            why = "did not answer in time"
            silent.parent.mkdir(exist_ok=True)
            silent.touch()
            break
        except ftplib.all_errors as error:  # OSError among them, and so the rest of requests'
            why = f"cannot be read ({getattr(error, 'strerror', None) or type(error).__name__})"
            break
    raise DataUnavailableError(f"{host} {why}")


def _restored(file: Path, source: Address, name: str) -> Path:
    """The wanted file, out of whatever wrapping its source gave it."""
    from unlzw3 import unlzw

    try:
        if source.member:
            members = _extract(file, file.with_name(".members"))
            file = min(members.rglob(Path(source.member).name))
        decompress = {".gz": gzip.decompress, ".Z": unlzw}.get(file.suffix)
        if decompress and not name.endswith(file.suffix):
            file.write_bytes(decompress(file.read_bytes()))
    except _DAMAGE as error:
        raise DataError(f"{source.url} sent a file that cannot be unpacked") from error
    if source.repair == "spaces_to_commas":
        file.write_bytes(file.read_bytes().replace(b" ", b","))
    elif source.repair == "append_newline":
        file.write_bytes(file.read_bytes() + b"\n")
    return file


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


def _scratch_folder(beside: Path) -> tempfile.TemporaryDirectory[str]:
    beside.parent.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=beside.parent, prefix=".", suffix=".partial")
