"""Downloading one address with pooch, without waiting twice for a silent host."""

import errno
import ftplib
import multiprocessing.pool
import shutil
import socket
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from simloss.errors import DataUnavailableError
from simloss.files import safe_name
from simloss.locations import Locations

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.5
ANSWER_SECONDS = 4.0
STALL_SECONDS = 30.0
REMEMBER_SILENCE_SECONDS = 300.0


def download(url: str, target: Path, locations: Locations) -> None:
    """Write what `url` sends to `target`, which a failure may leave incomplete."""
    host = urlsplit(url).netloc
    # On disk, so that a sweep's workers do not each wait again.
    silence = locations.data / "silent-hosts" / safe_name(host)
    if not silence.is_file() or time.time() - silence.stat().st_mtime > REMEMBER_SILENCE_SECONDS:
        try:
            _expect_answer(url)
            return _transfer(url, target)
        except (TimeoutError, multiprocessing.TimeoutError):
            silence.parent.mkdir(parents=True, exist_ok=True)
            silence.touch()
    raise DataUnavailableError(f"{host} did not answer in time")


def forget_silent_hosts(locations: Locations) -> None:
    """Let the next download try every host again."""
    shutil.rmtree(locations.data / "silent-hosts", ignore_errors=True)


def _expect_answer(url: str) -> None:
    """Ask from a thread, as a socket's time-out covers neither the look-up nor all addresses."""
    import requests

    address = urlsplit(url)
    ask: Callable[[], Any] = partial(requests.head, url, timeout=STALL_SECONDS)
    if address.scheme == "ftp":
        server = (address.hostname, address.port or 21)
        ask = partial(socket.create_connection, server, STALL_SECONDS)
    try:
        with multiprocessing.pool.ThreadPool(1) as pool:
            pool.apply_async(ask).get(ANSWER_SECONDS).close()
    except requests.exceptions.SSLError as error:
        raise DataUnavailableError(f"{address.netloc} has an invalid TLS certificate") from error
    except OSError as error:
        raise DataUnavailableError(f"{address.netloc} cannot be reached") from error


def _transfer(url: str, target: Path) -> None:
    """pooch's own retries would also pause for a 404 and wait again for a stalled host."""
    import pooch
    import requests

    address = urlsplit(url)
    options = {"timeout": STALL_SECONDS, "progressbar": sys.stderr.isatty()}
    downloader = pooch.HTTPDownloader(**options)
    if address.scheme == "ftp":
        downloader = pooch.FTPDownloader(address.port or 21, **options)
        url = f"ftp://{address.hostname}{address.path}"
    for attempt in range(ATTEMPTS):
        time.sleep(FIRST_PAUSE_SECONDS * (2**attempt - 1))
        try:
            return downloader(url, str(target), None)
        except requests.HTTPError as error:
            status = error.response.status_code
            why = f"answered with HTTP {status}"
            if status < 500 and status not in (408, 429):
                break
        except (requests.Timeout, TimeoutError) as error:
            raise TimeoutError from error
        except ftplib.all_errors as error:  # OSError among them, and so those of requests
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise
            why = "broke off the transfer"
    raise DataUnavailableError(f"{address.netloc} {why}")
