"""Finding a data file in the cache, in the mirror or on the network, and checking it.

A file is described by a plain mapping, as it stands in a data set's YAML:

    path: tabular/yeast/yeast.data     # relative to the cache and to the mirror
    sha256: 7cf6...                    # of the file at `path`; null where none is known
    sources:                           # tried in order
      - {url: https://.../yeast.zip, member: yeast.data}
      - {url: https://.../yeast.txt, repair: spaces_to_commas}
"""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from simloss.data import archives
from simloss.data.download import DownloadError, download
from simloss.errors import ConfigError, DataError, DataUnavailableError, suggest
from simloss.files import atomic_write
from simloss.locations import Locations

# Some public copies differ from the original in a way that can be undone exactly.
REPAIRS: dict[str, Callable[[bytes], bytes]] = {
    "spaces_to_commas": lambda content: content.replace(b" ", b","),
    "append_newline": lambda content: content + b"\n",
}
_HASH_EVERY_TIME_BYTES = 8 * 2**20


def fetch(file: dict[str, Any], locations: Locations) -> Path:
    """The checked file, which the caller must only read, since it may lie in the mirror."""
    cached = locations.data / file["path"]
    found = find(file, locations)
    if found is not None:
        return found
    sources = file.get("sources") or []
    if locations.offline or not sources:
        why = "SIMLOSS_OFFLINE is set" if sources else "it has no download address"
        raise DataUnavailableError(_unavailable(file, why, cached))
    failures: list[Exception] = []
    for source in sources:
        try:
            with atomic_write(cached) as scratch:
                _obtain(source, scratch, cached.name, locations)
                if file.get("sha256") and _sha256(scratch) != file["sha256"]:
                    raise DataError(f"{source['url']} sent a file with the wrong SHA-256")
            return cached
        except (DownloadError, DataError) as failure:
            failures.append(failure)
    why = "; ".join(dict.fromkeys(str(failure).rstrip(".") for failure in failures))
    if any(isinstance(failure, DataError) for failure in failures):
        raise DataError(_unavailable(file, why, cached))
    raise DataUnavailableError(_unavailable(file, why, cached))


def find(file: dict[str, Any], locations: Locations) -> Path | None:
    """The checked file if the cache or the mirror has it; never opens a connection."""
    cached = locations.data / file["path"]
    folders = [folder for folder in (locations.data, locations.mirror) if folder is not None]
    for folder in folders:
        plain, packed = folder / file["path"], folder / f"{file['path']}.gz"
        if plain.is_file():
            _check(file, checksum(plain, locations), plain)
            return plain
        if packed.is_file():
            with atomic_write(cached) as scratch:
                archives.decompress(packed, scratch)
                _check(file, _sha256(scratch), packed)
            return cached
    return None


def checksum(path: Path, locations: Locations) -> str:
    """A file's SHA-256, remembered for a large file until that file changes."""
    status = path.stat()
    if status.st_size <= _HASH_EVERY_TIME_BYTES:
        return _sha256(path)
    identity = f"{path.absolute()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    memo = locations.data / "checksums" / hashlib.sha256(identity.encode()).hexdigest()[:32]
    if memo.is_file():
        return memo.read_text()
    digest = _sha256(path)
    with suppress(OSError), atomic_write(memo) as scratch:  # a read-only cache is only slower
        scratch.write_text(digest)
    return digest


def unpack(archive: Path, locations: Locations) -> Path:
    """The cache folder that holds the whole content of a zip or tar file."""
    folder = locations.data / "unpacked" / checksum(archive, locations)[:24]
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".", suffix=".partial") as scratch:
        content = Path(scratch) / "content"
        content.mkdir()
        archives.extract_all(archive, content)
        try:
            content.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another process finished first
                raise
    return folder


def _obtain(source: dict[str, Any], target: Path, name: str, locations: Locations) -> None:
    repair = source.get("repair")
    if repair and repair not in REPAIRS:
        raise ConfigError(f"There is no repair step '{repair}'. {suggest(repair, REPAIRS)}")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".", suffix=".partial") as scratch:
        current = Path(scratch) / (PurePosixPath(urlsplit(source["url"]).path).name or name)
        download(source["url"], current, locations)
        try:
            if source.get("member"):
                member = Path(scratch) / "member" / PurePosixPath(source["member"]).name
                member.parent.mkdir()
                archives.extract_member(current, member)
                current = member
            if current.suffix in archives.COMPRESSED and current.suffix != Path(name).suffix:
                archives.decompress(current, target)
            else:
                shutil.move(current, target)
        except DataError as error:
            raise DataError(f"{source['url']} sent a file that cannot be unpacked") from error
    if repair:
        target.write_bytes(REPAIRS[repair](target.read_bytes()))


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _check(file: dict[str, Any], digest: str, path: Path) -> None:
    if file.get("sha256") and digest != file["sha256"]:
        raise DataError(
            f"{path} is corrupt: its SHA-256 starts with {digest[:12]}, not "
            f"{file['sha256'][:12]}. Delete it or replace it with the original, and run again."
        )


def _unavailable(file: dict[str, Any], why: str, cached: Path) -> str:
    address = f" from {file['sources'][0]['url']}" if file.get("sources") else ""
    return f"Cannot get {cached.name}: {why}. Get it{address} and put it at {cached}."
