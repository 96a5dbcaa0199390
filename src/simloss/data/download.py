"""Downloading one address, with time-outs and retries, and without waiting twice for a host."""

import ftplib
import shutil
import socket
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

from simloss.files import safe_name
from simloss.locations import Locations

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.5
ANSWER_SECONDS = 4.0
STALL_SECONDS = 30.0
REMEMBER_SILENCE_SECONDS = 300.0
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}


class DownloadError(Exception):
    """An address gave no file; the message says why in a few words."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


def download(url: str, target: Path, locations: Locations) -> None:
    """Write what `url` sends to `target`, which may be left incomplete by a DownloadError."""
    import requests

    if locations.offline:
        raise DownloadError("SIMLOSS_OFFLINE is set")
    host = urlsplit(url).netloc
    _expect_answer(url, locations)
    for attempt in range(ATTEMPTS):
        time.sleep(FIRST_PAUSE_SECONDS * (2**attempt - 1))
        try:
            return _transfer(url, target)
        except requests.HTTPError as error:
            status = error.response.status_code
            failure = DownloadError(f"{host} answered with HTTP {status}", status)
            if status not in _WORTH_RETRYING:
                break
        except (requests.Timeout, TimeoutError):
            raise _note_silence(host, locations) from None
        except (requests.RequestException, ftplib.Error, EOFError, ConnectionError):
            failure = DownloadError(f"{host} broke off the transfer")
    raise failure


def forget_silent_hosts(locations: Locations) -> None:
    """Let the next download try every host again."""
    shutil.rmtree(locations.data / "silent-hosts", ignore_errors=True)


def _transfer(url: str, target: Path) -> None:
    import pooch
    from tqdm import tqdm

    with tqdm(
        total=1, desc=target.name, unit="B", unit_scale=True, leave=False, disable=None
    ) as bar:
        if url.startswith("ftp:"):
            downloader = pooch.FTPDownloader(timeout=STALL_SECONDS, progressbar=not bar.disable)
        else:
            downloader = pooch.HTTPDownloader(timeout=STALL_SECONDS, progressbar=bar)
        downloader(url, str(target), None)


def _expect_answer(url: str, locations: Locations) -> None:
    """Fail fast where a host cannot be reached.

    The knock runs in a thread, since a socket's time-out covers neither the name look-up nor the
    sum over a host's addresses.
    """
    host = urlsplit(url).netloc
    note = _silence_note(host, locations)
    if note.is_file() and time.time() - note.stat().st_mtime < REMEMBER_SILENCE_SECONDS:
        raise DownloadError(f"{host} did not answer in time")
    problems: list[str] = []
    knock = threading.Thread(target=_knock, args=(url, problems), daemon=True)
    knock.start()
    knock.join(ANSWER_SECONDS)
    if knock.is_alive():
        raise _note_silence(host, locations)
    if problems:
        raise DownloadError(f"{host} {problems[0]}")


def _knock(url: str, problems: list[str]) -> None:
    import requests

    address = urlsplit(url)
    try:
        if address.scheme == "ftp":
            socket.create_connection((address.hostname, address.port or 21), STALL_SECONDS).close()
        else:
            requests.head(url, timeout=STALL_SECONDS)
    except requests.exceptions.SSLError:
        problems.append("has a TLS certificate that cannot be verified")
    except OSError:
        problems.append("cannot be reached")


def _silence_note(host: str, locations: Locations) -> Path:
    return locations.data / "silent-hosts" / safe_name(host)


def _note_silence(host: str, locations: Locations) -> DownloadError:
    # On disk, so that a sweep's workers do not each wait again.
    note = _silence_note(host, locations)
    note.parent.mkdir(parents=True, exist_ok=True)
    note.touch()
    return DownloadError(f"{host} did not answer in time")
