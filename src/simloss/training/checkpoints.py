"""Saving a run's progress now and then, so that it can go on after an interruption."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from simloss.files import atomic_write

State = dict[str, np.ndarray]


class Checkpoints:
    """The states of a run's named pieces. Without a folder nothing is saved."""

    def __init__(
        self,
        folder: Path | None = None,
        *,
        seconds: float = 60.0,
        cpu_clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self.folder = folder
        self.seconds = seconds
        self._unsaved: dict[str, Callable[[], State]] = {}
        self._saved_at = self._started_at = time.monotonic()
        earlier = self.restore("clock") or {}
        self._earlier_seconds = float(earlier.get("seconds", [0])[0])
        self._cpu_clock = cpu_clock
        self._cpu_origin = cpu_clock() - float(earlier.get("cpu_seconds", [0])[0])

    @property
    def elapsed(self) -> float:
        """Seconds spent on the run, those before an interruption included."""
        return self._earlier_seconds + time.monotonic() - self._started_at

    @property
    def cpu_seconds(self) -> float:
        return self._cpu_clock() - self._cpu_origin

    def offer(self, pieces: Mapping[str, Callable[[], State]]) -> None:
        """Save a checkpoint at most every `seconds`."""
        if self.folder is None:
            return
        self._unsaved |= pieces
        if time.monotonic() - self._saved_at >= self.seconds:
            self.flush()

    def flush(self) -> None:
        """Save the newest state of every piece that was offered."""
        if self.folder is None:
            return
        self._unsaved["clock"] = lambda: {
            "seconds": np.array([self.elapsed]),
            "cpu_seconds": np.array([self.cpu_seconds]),
        }
        for name, get_state in self._unsaved.items():
            arrays = {key: np.asarray(value, order="C") for key, value in get_state().items()}
            with atomic_write(self.folder / f"{name}.safetensors") as scratch:
                scratch.write_bytes(save({**arrays, "checksum": _checksum(arrays)}))
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def withdraw(self, pieces: Iterable[str]) -> None:
        """Forget offers that are not written yet."""
        for name in pieces:
            self._unsaved.pop(name, None)

    def restore(self, piece: str) -> State | None:
        """None for a missing or damaged piece: training it again gives the same result."""
        if self.folder is None:
            return None
        try:
            state = load((self.folder / f"{piece}.safetensors").read_bytes())
        except (FileNotFoundError, SafetensorError, KeyError):  # KeyError: a type unknown to NumPy
            return None
        return state if np.array_equal(state.pop("checksum", []), _checksum(state)) else None

    def discard(self) -> None:
        if self.folder is not None:
            shutil.rmtree(self.folder, ignore_errors=True)


def _checksum(state: State) -> np.ndarray:
    return np.frombuffer(hashlib.sha256(save(state)).digest(), np.uint8)
