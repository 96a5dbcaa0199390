"""Dropout masks from each unit's own stream, drawn for many steps at once."""

import numpy as np
import torch
from torch import Tensor

from simloss.protocols.streams import Stream

_LEVELS = 2**16


class Dropout:
    """A unit is one (split, repeat); its candidates share its masks."""

    def __init__(
        self, rate: float, seed: int, units: list[tuple[int, int]], device: torch.device
    ) -> None:
        self._rate, self._seed, self._units, self._device = rate, seed, units, device

    def start_epoch(self, epoch: int) -> None:
        places = [(self._seed, *unit, epoch) for unit in self._units]
        if self._device.type == "cpu":
            self._bits = [Stream.DROPOUT.generator(*place).bit_generator for place in places]
        else:
            self._generators = [
                torch.Generator(self._device).manual_seed(Stream.DROPOUT.seed(*place))
                for place in places
            ]

    def fill(self, masks: Tensor) -> None:
        """Write 0 or 1 / (1 - rate) into (units, ...)."""
        scale = 1 / (1 - self._rate)
        if self._device.type != "cpu":
            for mask, generator in zip(masks, self._generators, strict=True):
                mask.bernoulli_(1 - self._rate, generator=generator)
            masks.mul_(scale)
            return
        # Sixteen raw bits a decision are several times cheaper than torch's Bernoulli draws.
        threshold = np.uint16(min(round(self._rate * _LEVELS), _LEVELS - 1))
        for mask, bits in zip(masks.flatten(1).numpy(), self._bits, strict=True):
            draws = bits.random_raw(-(-mask.size // 4)).view(np.uint16)[: mask.size]
            np.multiply(draws >= threshold, np.float32(scale), out=mask)
