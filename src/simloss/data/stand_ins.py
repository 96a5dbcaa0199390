"""Substitutes for files that cannot be had: copies in installed packages, and generated data."""

import importlib.util
import io
import itertools
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from simloss.data.dataset import Config
from simloss.data.fetch import File, fetch
from simloss.data.settings import OpenSettings
from simloss.errors import DataUnavailableError
from simloss.locations import Locations

Counts = dict[str, int | list[int]]  # of rows, features and each class


class StandIn(OpenSettings):
    generator: Literal["tic_tac_toe", "waveform", "ringnorm"] | None = None
    packaged: str | None = None  # package/folder/file
    file: File | None = None
    note: str = "A copy whose bytes differ from the original's."
    recipe: Config = Field(default={})  # the steps that differ from the original's
    expect: Counts | None = None

    def content(self, locations: Locations) -> bytes:
        """Nothing where the stand-in cannot be had either."""
        if self.generator:
            return GENERATORS[self.generator]()
        with suppress(DataUnavailableError, FileNotFoundError):
            if self.file:
                return fetch(self.file, locations).read_bytes()
            package, _, member = str(self.packaged).partition("/")
            if found := importlib.util.find_spec(package):  # without importing it
                return (Path(str(found.origin)).parent / member).read_bytes()
        return b""


def tic_tac_toe() -> bytes:
    """Every board on which a game that x began can end; positive where x has won."""
    lines = [slice(0, 3), slice(3, 6), slice(6, 9), slice(0, 9, 4), slice(2, 7, 2)]
    lines += [slice(column, 9, 3) for column in range(3)]
    won, others = [], []
    for squares in itertools.product("xob", repeat=9):
        board = "".join(squares)
        lead = board.count("x") - board.count("o")
        threes = {board[line] for line in lines}
        if "xxx" in threes:
            if lead == 1 and "ooo" not in threes:
                won.append(f"{','.join(board)},positive\n")
        elif lead == 0 if "ooo" in threes else lead == 1 and "b" not in board:
            others.append(("ooo" not in threes, f"{','.join(board)},negative\n"))
    draws_last = [row for _, row in sorted(others, key=lambda other: other[0])]
    return "".join(won + draws_last).encode()


def waveform() -> bytes:
    """Breiman's waveforms: each class mixes two of three triangular waves, plus unit noise."""
    random = np.random.RandomState(0)
    labels = random.permutation(np.repeat([0, 1, 2], [1657, 1647, 1696]))
    waves = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
    first, second = waves[np.array([[0, 1], [0, 2], [1, 2]])[labels].T]
    share = random.uniform(size=(len(labels), 1))
    signal = share * first + (1 - share) * second
    return _text(signal + random.normal(size=signal.shape), labels, "%.2f", ",")


def ringnorm() -> bytes:
    """Ringnorm as DELVE has it: N(0, 4I) against N(a, I), a = 2 / sqrt(20) in each dimension."""
    random = np.random.RandomState(0)
    labels = random.permutation(np.repeat([0, 1], [3664, 3736]))
    noise = random.normal(size=(len(labels), 20))
    features = np.where(labels[:, None] == 0, 2 * noise, noise + 2 / np.sqrt(20))
    return _text(features, labels, "%.4f", " ")


def _text(features: np.ndarray, labels: np.ndarray, number: str, separator: str) -> bytes:
    stream = io.BytesIO()
    formats = [number] * features.shape[1] + ["%d"]
    np.savetxt(stream, np.column_stack([features, labels]), formats, separator)
    return stream.getvalue()


GENERATORS = {"tic_tac_toe": tic_tac_toe, "waveform": waveform, "ringnorm": ringnorm}
