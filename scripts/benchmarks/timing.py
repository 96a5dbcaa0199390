"""Timing several works side by side on a machine whose speed drifts."""

import time
from collections.abc import Callable, Sequence

import numpy as np


def take_turns(works: Sequence[Callable[..., object]], rounds: Sequence[tuple]) -> np.ndarray:
    """CPU seconds, (rounds, works). A round is the works' arguments; each goes first in turn."""
    seconds = np.zeros((len(rounds), len(works)))
    for turn, arguments in enumerate(rounds):
        for index in np.roll(np.arange(len(works)), turn):
            started = time.process_time()
            works[index](*arguments)
            seconds[turn, index] = time.process_time() - started
    return seconds
