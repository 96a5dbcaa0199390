"""Saving a run's progress now and then, so that it can go on after an interruption."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from simloss.files import atomic_write

State = dict[str, np.ndarray]


class Checkpoints:
    """The states of a run's named pieces. Without a folder nothing is saved."""

    def __init__(self, folder: Path | None = None, *, seconds: float = 60.0) -> None:
        self.folder = folder
        self.seconds = seconds
        self._unsaved: dict[str, Callable[[], State]] = {}
        self._saved_at = self._started_at = time.monotonic()
        earlier = self.restore("clock")
        self._earlier_seconds = float(earlier["seconds"][0]) if earlier else 0.0

    @property
    def elapsed(self) -> float:
        """Seconds spent on the run, those before an interruption included."""
        return self._earlier_seconds + time.monotonic() - self._started_at

    def offer(self, piece: str, state: Callable[[], State]) -> None:
        """Note a piece's newest state; every noted state is written once the interval is over."""
        if self.folder is None:
            return
        self._unsaved[piece] = state
        if time.monotonic() - self._saved_at < self.seconds:
            return
        self._unsaved["clock"] = lambda: {"seconds": np.array([self.elapsed])}
        for name, get_state in self._unsaved.items():
            arrays = {key: np.asarray(value, order="C") for key, value in get_state().items()}
            with atomic_write(self.folder / f"{name}.safetensors") as scratch:
                scratch.write_bytes(save(arrays))
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def restore(self, piece: str) -> State | None:
        if self.folder is None:
            return None
        try:
            return load((self.folder / f"{piece}.safetensors").read_bytes())
        except (FileNotFoundError, SafetensorError):
            return None  # training the piece again gives the same result

    def discard(self) -> None:
        if self.folder is not None:
            shutil.rmtree(self.folder, ignore_errors=True)
