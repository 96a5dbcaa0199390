"""Dropout masks from each (split, repeat)'s own stream, drawn for many steps at once."""

import numpy as np

from simloss.protocols.streams import Stream
from simloss.training.stacked.vectors import LANES, compiled, rounded_up, transpose

_LEVELS = 2**16
_DRAWN_TOGETHER = 8  # a layer draws for a multiple of this many units


class Dropout:
    def __init__(
        self, rate: float, places: list[tuple[int, int, int]], hidden_layers: np.ndarray
    ) -> None:
        """A place is a (seed, split, repeat)."""
        self._rate, self._places, self._layers = rate, places, hidden_layers
        self._widths = np.array([rounded_up(w, _DRAWN_TOGETHER) for w in hidden_layers["outputs"]])

    def start_epoch(self, epoch: int) -> None:
        self._bits = [Stream.DROPOUT.generator(*p, epoch).bit_generator for p in self._places]

    def fill(self, masks: np.ndarray, samples: int) -> None:
        """Write 0 or 1 / (1 - rate) into (streams, units, samples or more)."""
        scale = 1 / (1 - self._rate)
        # Sixteen raw bits a decision are several times cheaper than torch's Bernoulli draws.
        threshold = np.uint16(min(round(self._rate * _LEVELS), _LEVELS - 1))
        count, first_units = samples * int(self._widths.sum()) // 4, self._layers["first_output"]
        for mask, bits in zip(masks, self._bits, strict=True):
            draws = bits.random_raw(count).view(np.uint16)
            _decide(draws, samples, self._widths, first_units, threshold, np.float32(scale), mask)


@compiled
def _decide(
    draws: np.ndarray,
    samples: int,
    widths: np.ndarray,
    first_units: np.ndarray,
    threshold: int,
    scale: float,
    mask: np.ndarray,
) -> None:
    """The draws come layer by layer, and in a layer sample by sample."""
    for layer, width in enumerate(widths):
        decided = np.empty(LANES * width, np.float32)
        target = mask[first_units[layer] :]
        for start in range(0, samples, LANES):
            few = min(LANES, samples - start)
            for index in range(few * width):
                decided[index] = scale if draws[index] >= threshold else np.float32(0)
            transpose(decided.reshape(LANES, width), few, width, target, start)
            draws = draws[few * width :]
