"""A stack's samples and dropout masks, prepared for many steps at a time.

A stream is one split and repeat. Its candidates all read the same row of each array.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from simloss.training.plan import Mixing
from simloss.training.setup import SplitSetup
from simloss.training.stacked.dropout import Dropout
from simloss.training.stacked.layout import Layout
from simloss.training.stacked.vectors import LANES, rounded_up

BLOCK_ROWS = 256


@dataclass
class Block:
    inputs: Tensor  # (streams, samples, features)
    targets: Tensor  # (streams, samples)
    index: Tensor
    masks: np.ndarray  # (streams, units, samples or more); no units without dropout
    partners: Tensor | None = None
    shares: Tensor | None = None

    def batches(
        self, size: int, copies: int
    ) -> Iterator[tuple[int, Tensor, Tensor, Tensor, Mixing | None]]:
        """Each step's start and inputs, and for every member its targets, index and mixing."""
        targets, index = self.targets.repeat(copies, 1), self.index.repeat(copies, 1)
        for start in range(0, targets.shape[1], size):
            rows, mixing = slice(start, start + size), None
            inputs = self.inputs[:, rows]
            if self.partners is not None and self.shares is not None:
                partners, share = self.partners[:, rows], self.shares[:, start]
                inputs.copy_(Mixing(partners, share).inputs(inputs))
                mixing = Mixing(partners.repeat(copies, 1), share.repeat(copies))
            yield start, inputs, targets[:, rows].contiguous(), index[:, rows], mixing


class Blocks:
    def __init__(
        self, streams: list[tuple[SplitSetup, int]], layout: Layout, dropout: float
    ) -> None:
        self._streams = streams
        setups = list(dict.fromkeys(setup for setup, _ in streams))
        self._table = torch.cat([s.feed.resident for s in setups if s.feed.resident is not None])
        self._targets = torch.cat([setup.targets for setup in setups])
        self._index = torch.cat([setup.index for setup in setups])
        starts = np.arange(len(setups)) * len(setups[0].targets)
        self._starts = np.repeat(starts, len(streams) // len(setups))[:, None]
        places = [(setup.spec.seed, setup.split.index, repeat) for setup, repeat in streams]
        self._dropout = Dropout(dropout, places, layout.layers[:-1]) if dropout else None
        self._units = layout.units + LANES if dropout else 0
        self._reused: dict[int, Block] = {}  # by their number of samples
        self._parts: dict[str, Tensor] = {}

    def of_epoch(self, epoch: int, mixup: float) -> Iterator[Block]:
        plans = [setup.plan(repeat, epoch, mixup) for setup, repeat in self._streams]
        order = self._joined([plan.rows for plan in plans])
        if mixup:
            partners = torch.as_tensor(np.array([plan.partners for plan in plans]))
            shares = torch.as_tensor(np.array([plan.shares for plan in plans]))
        if self._dropout:
            self._dropout.start_epoch(epoch)
        length = max(BLOCK_ROWS // plans[0].batch_size, 1) * plans[0].batch_size
        for start in range(0, order.shape[1], length):
            places = slice(start, start + length)
            block = self._filled(order[:, places])
            if mixup:
                block.partners, block.shares = partners[:, places], shares[:, places]
            yield block

    def inputs_of(self, part: str) -> Tensor:
        """(streams, rows, features) of the `held_out` or the `test` rows."""
        if part not in self._parts:
            self._parts[part] = self._table[self._joined([s.parts[part] for s, _ in self._streams])]
        return self._parts[part]

    def _filled(self, rows: Tensor) -> Block:
        streams, samples = rows.shape
        if samples not in self._reused:
            self._reused[samples] = Block(
                self._table.new_empty(streams, samples, self._table.shape[1]),
                self._targets.new_empty(streams, samples),
                self._index.new_empty(streams, samples),
                torch.zeros(streams, self._units, rounded_up(samples, LANES) + LANES).numpy(),
            )
        block, flat = self._reused[samples], rows.flatten()
        torch.index_select(self._table, 0, flat, out=block.inputs.flatten(0, 1))
        torch.index_select(self._targets, 0, flat, out=block.targets.flatten())
        torch.index_select(self._index, 0, flat, out=block.index.flatten())
        if self._dropout:
            self._dropout.fill(block.masks, samples)
        return block

    def _joined(self, rows: list[np.ndarray]) -> Tensor:
        """Each stream's row numbers as places in the joined table."""
        return torch.as_tensor(np.stack(rows) + self._starts)
