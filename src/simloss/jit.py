"""numba's compiler, with a cache that follows edits and needs no writable install."""

import hashlib
import inspect
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from platformdirs import user_cache_path

Function = Callable[..., Any]

_digests: dict[str, str] = {}  # of each module that has compiled functions


def jit(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit(**options)`, kept on disk. Say so on stderr when it has to compile."""

    def decorate(function: Function) -> Function:
        folder = str(cache_folder() / _digest(function))
        config: Any = numba.config  # its settings are made at run time
        usual, config.CACHE_DIR = config.CACHE_DIR, folder
        try:
            return numba.njit(cache=True, **options)(function)
        finally:
            config.CACHE_DIR = usual

    return decorate


@cache
def cache_folder() -> Path:
    """numba's cache is a pickle, so among temporary files only a private folder will do."""
    wanted = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("simloss") / "numba")
    with suppress(OSError):
        wanted.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=wanted).close()
        return wanted
    user = os.getuid() if os.name == "posix" else 0
    private = Path(tempfile.gettempdir(), f"simloss-numba-{user}")
    private.mkdir(0o700, exist_ok=True)
    found = private.lstat()
    if os.name == "posix" and (found.st_uid != user or found.st_mode & 0o077):
        raise PermissionError(
            f"{wanted} cannot be written, and {private} is not yours alone. "
            "Set NUMBA_CACHE_DIR to a folder of your own."
        )
    return private


def _digest(function: Function) -> str:
    """numba notices an edit to a function's own file, but not to a file that it calls into.

    A constant imported from a module without compiled functions is not covered: pass it in.
    """
    module = function.__module__
    if module not in _digests:
        imported = {
            value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "")
            for value in function.__globals__.values()
        }
        callees = "".join(sorted(_digests[name] for name in imported & _digests.keys()))
        source = Path(inspect.getfile(function)).read_bytes()
        _digests[module] = hashlib.sha256(source + callees.encode()).hexdigest()[:16]
    return _digests[module]


class _Announcer(event.Listener):
    """numba sends this event only for what is not in the cache."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__ in _digests:
            self.said = True
            print(
                f"Compiling for this machine, which takes up to half a minute. "
                f"The result is kept in {cache_folder()}.",
                file=sys.stderr,
            )

    def on_end(self, ended: event.Event) -> None:
        pass


class _CompilerClock(threading.local, event.Listener):
    """This thread's CPU time in numba's compiler or its cache, whose calls nest."""

    depth, seconds = 0, 0.0

    def on_start(self, started: event.Event) -> None:
        self.seconds -= time.thread_time() * (self.depth == 0)
        self.depth += 1

    def on_end(self, ended: event.Event) -> None:
        self.depth -= 1
        self.seconds += time.thread_time() * (self.depth == 0)


def thread_seconds() -> float:
    """This thread's CPU time, less what it took to compile or to load compiled code."""
    return time.thread_time() - _compiler_clock.seconds


_compiler_clock = _CompilerClock()
event.register("numba:compiler_lock", _compiler_clock)
event.register("numba:compile", _Announcer())
