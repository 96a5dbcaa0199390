"""MLPs that train together: some candidates, each on some splits and all repeats."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import Candidate
from simloss.losses import Batch, Objective
from simloss.models.cosine_head import cosine_logits
from simloss.training.checkpoints import State
from simloss.training.history import History
from simloss.training.setup import SplitSetup
from simloss.training.stacked.dropout import Dropout
from simloss.training.stacked.layout import Layout
from simloss.training.stacked.objectives import Calling, StackedObjective
from simloss.training.stacked.vectors import LANES, rounded_up
from simloss.training.table_feed import TableFeed

BLOCK_ROWS = 256  # samples and masks are prepared for this many rows' steps at a time
_BUFFERS = ("weights", "mean", "variance", "best")


@dataclass
class Block:
    """Buffers for a run of steps, with a row for each (split, repeat); candidates share them."""

    inputs: Tensor  # (streams, samples, features)
    targets: Tensor  # (streams, samples)
    masks: Tensor  # (streams, units, samples or more); no units without dropout


class Stack(ABC):
    """Members are ordered (candidate, split, repeat). The splits' parts have equal sizes.

    Each member is one row of the buffers: its layers, and then its loss's own parameters.
    """

    def __init__(
        self,
        setups: list[SplitSetup],
        candidates: list[Candidate],
        objectives: list[Objective],
        calling: Calling,
    ) -> None:
        self.setup = first = setups[0]
        self._streams = [(s, r) for s in setups for r in range(first.spec.protocol.repeats)]
        self.members, self._copies = len(objectives), len(candidates)
        settings = [candidate for candidate in candidates for _ in self._streams]
        self.rates = np.array([candidate["lr"] for candidate in settings], float)
        self.decays = np.array([candidate["weight_decay"] for candidate in settings], float)
        each = zip(self._streams * self._copies, objectives, settings, strict=True)
        self.knobs = np.array([s.knob(objective, c) for (s, _), objective, c in each], np.float32)
        self.steps = 0
        self._load_data(setups)
        self._load_weights(objectives, calling)
        self.dropout_rate = first.spec.model.arguments.get("dropout", 0.0)
        places = [(first.spec.seed, s.split.index, repeat) for s, repeat in self._streams]
        self._dropout = Dropout(self.dropout_rate, places, self.layout.layers[:-1])
        self._places = places * self._copies
        self.loss_sum = torch.zeros(self.members, device=first.device)
        self._blocks: dict[int, tuple[Block, Callable[[], None]]] = {}

    @abstractmethod
    def steps_on(self, block: Block) -> Callable[[], None]:
        """The work of training on whatever the block holds when it is called."""

    @abstractmethod
    def set_rates(self, rates: np.ndarray) -> None: ...

    @abstractmethod
    def outputs(self, inputs: Tensor) -> Tensor:
        """(streams, n, features) to (members, n, outputs), without dropout."""

    def _load_data(self, setups: list[SplitSetup]) -> None:
        tables = [setup.feed.table for setup in setups if isinstance(setup.feed, TableFeed)]
        self._table = torch.cat(tables)
        self._targets = torch.cat([setup.targets for setup in setups])
        starts = np.arange(len(tables)) * len(tables[0])
        self._table_starts = np.repeat(starts, len(self._streams) // len(tables))[:, None]
        self._held_out = self._table[self._joined([s.held_out for s, _ in self._streams])]
        targets = [setup.seen_targets[setup.held_out] for setup, _ in self._streams]
        self.held_out_targets = np.stack(targets * self._copies)

    def _load_weights(self, objectives: list[Objective], calling: Calling) -> None:
        first = self.setup
        networks = [setup.network(repeat) for setup, repeat in self._streams]
        self.layout = layout = Layout(networks[0])
        own = sum(part.numel() for part in objectives[0].parameters() if part.requires_grad)
        size = layout.weights + rounded_up(own, LANES)
        buffers = torch.zeros(len(_BUFFERS), self.members, size, device=first.device)
        self.weights, self.mean, self.variance, self.best = buffers
        by_stream = self.weights.unflatten(0, (self._copies, -1)).unbind(1)
        for rows, network in zip(by_stream, networks, strict=True):
            for view, part in layout.pairs(rows, network):
                view.copy_(part)
        self._head = [view.detach().requires_grad_() for view in layout.views(self.weights)[-1]]
        scales = [float(each.cosine_scale) for each in objectives if each.cosine_scale is not None]
        self.cosine_scales = torch.tensor(scales, device=first.device) if scales else None
        # Where all steps see the same rows, a split's candidates and repeats share its features.
        self._memo: dict[str, Any] | None = None
        self._shape: tuple[int, ...] = (self.members,)
        if first.batch_size == len(first.split.train) * first.trainer.passes:
            self._memo = {}
            if objectives[0].needs_features:
                self._shape = (self._copies, -1, first.spec.protocol.repeats)
        knobs = torch.as_tensor(self.knobs, device=first.device).view(self._shape)
        self._knobs = knobs[..., :1] if knobs.ndim > 1 else knobs
        own_weights = self.weights[:, layout.weights :]
        self.objective = StackedObjective(objectives, calling, own_weights, self._shape)
        self.best.copy_(self.weights)

    def train(self, epoch: int, rate_factor: float) -> np.ndarray:
        first = self.setup
        order = self._joined([setup.order(repeat, epoch) for setup, repeat in self._streams])
        if self.dropout_rate:
            self._dropout.start_epoch(epoch, first.device)
        self.set_rates(self.rates * rate_factor)
        self.loss_sum.zero_()
        with self.objective.epoch(self._places, epoch, first.device):
            for rows in order.split(max(BLOCK_ROWS // first.batch_size, 1) * first.batch_size, 1):
                self._train_on(rows)
        return self.loss_sum.cpu().numpy() / math.ceil(order.shape[1] / first.batch_size)

    def _train_on(self, rows: Tensor) -> None:
        streams, samples = rows.shape
        if is_new := samples not in self._blocks:
            units = self.layout.units + LANES if self.dropout_rate else 0
            block = Block(
                self._table.new_empty(streams, samples, self._table.shape[1]),
                self._targets.new_empty(streams, samples),
                self._table.new_zeros(streams, units, rounded_up(samples, LANES) + LANES),
            )
            self._blocks[samples] = block, self.steps_on(block)
        block, take_steps = self._blocks[samples]
        if self._memo is None or is_new:  # with a memo, the block still holds these rows
            torch.index_select(self._table, 0, rows.flatten(), out=block.inputs.flatten(0, 1))
            torch.index_select(self._targets, 0, rows.flatten(), out=block.targets.flatten())
        if self.dropout_rate:
            self._dropout.fill(block.masks, samples)
        take_steps()
        self.steps += math.ceil(samples / self.setup.batch_size)

    def for_all_members(self, of_streams: Tensor) -> Tensor:
        return torch.cat([of_streams] * self._copies) if self._copies > 1 else of_streams

    def head(self, embeddings: Tensor) -> Tensor:
        weight, bias = self._head
        if embeddings.ndim > 3:
            return self.head(embeddings.flatten(0, -3)).unflatten(0, embeddings.shape[:-2])
        if self.cosine_scales is not None:
            return cosine_logits(embeddings, weight, self.cosine_scales)
        if weight.shape[-1] == 1:  # as a product, it would round differently in a stack of one
            return (embeddings * weight.mT).sum(-1, keepdim=True) + bias
        return torch.baddbmm(bias, embeddings, weight)

    def gradient_views(self, gradients: Tensor) -> list[Tensor]:
        """Where the gradients of the head and of the loss's parameters go in (members, weights)."""
        own = self.objective.views(gradients[:, self.layout.weights :])
        return [*self.layout.views(gradients)[-1], *own]

    def differentiate(
        self,
        embeddings: Tensor,
        head: Callable[[Tensor], Tensor],
        inputs: Tensor,
        targets: Tensor,
        gradients: list[Tensor],
    ) -> Tensor | None:
        """Add up the step's loss, fill in `gradient_views`, and give the embeddings' gradient."""
        batch = Batch(embeddings.requires_grad_(), head, self.for_all_members(targets))
        batch.knob, batch.memo = self._knobs, self._memo
        if len(self._shape) > 1:
            batch.embeddings = embeddings.unflatten(0, self._shape)
            batch.targets = batch.targets.unflatten(0, self._shape)
            batch.features = inputs.unflatten(0, (1, *self._shape[1:]))[:, :, :1]
        elif self.objective.reads_features:
            batch.features = self.for_all_members(inputs)
        loss = self.objective(batch)
        self.loss_sum += loss.detach().flatten()
        leaves = (embeddings, *self._head, *self.objective.parameters)
        upstream, *found = torch.autograd.grad(
            loss, leaves, torch.ones_like(loss), allow_unused=True
        )
        for view, gradient in zip(gradients, found, strict=True):
            if gradient is None:
                view.zero_()
            else:
                view.copy_(gradient)
        return upstream

    @torch.no_grad()
    def held_out_predictions(self) -> np.ndarray:
        outputs = self.outputs(self._held_out).cpu()
        if self.setup.classifies:
            return self.setup.for_metric(outputs)
        by_stream = zip(
            self._streams, outputs.unflatten(0, (self._copies, -1)).unbind(1), strict=True
        )
        # Each split has scaled its targets in its own way.
        return np.concatenate(np.stack([s.for_metric(values) for (s, _), values in by_stream], 1))

    def _joined(self, rows: list[np.ndarray]) -> Tensor:
        """Each stream's row numbers as places in the joined table."""
        return torch.as_tensor(np.stack(rows) + self._table_starts, device=self.setup.device)

    def keep(self, members: np.ndarray) -> None:
        rows = torch.as_tensor(members, device=self.best.device)
        self.best.index_copy_(0, rows, self.weights.index_select(0, rows))

    def state(self) -> State:
        buffers = {name: getattr(self, name).cpu().numpy() for name in _BUFFERS}
        return {"steps": np.full(self.members, self.steps), **buffers}

    def restore(self, state: State) -> None:
        self.steps = int(state["steps"][0])
        for name in _BUFFERS:
            getattr(self, name).copy_(torch.tensor(state[name]))

    def result(self, history: History) -> State:
        self._blocks.clear()  # they refer back to the stack, and would keep its memory
        return {"best": self.best.cpu().numpy().copy()}
