"""The epochs of one stack: some candidates, each on some splits and all repeats."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import Candidate
from simloss.losses import Batch, Coupled
from simloss.protocols.streams import Stream
from simloss.training.building import seeded
from simloss.training.checkpoints import State
from simloss.training.history import History
from simloss.training.setup import SplitSetup
from simloss.training.stacked.dropout import Dropout
from simloss.training.stacked.mlp import StackedMLP, padded
from simloss.training.stacked.per_member import PerMember
from simloss.training.stacked.replay import Replay
from simloss.training.table_feed import TableFeed

BLOCK_ROWS = 256  # samples and masks are prepared for this many rows' steps at a time


@dataclass
class _Block:
    """Buffers for a run of steps, each (units, rows, ...), and the work that reads them."""

    inputs: Tensor
    targets: Tensor
    masks: Tensor
    run: Callable[[], None]


class Stack:
    """Members are ordered (candidate, split, repeat). The splits' parts have equal sizes."""

    def __init__(self, setups: list[SplitSetup], candidates: list[Candidate]) -> None:
        first = setups[0]
        spec, repeats = first.spec, range(first.spec.protocol.repeats)
        self._first, self._setups, self._copies = first, setups, len(candidates)
        self._units = [(setup, repeat) for setup in setups for repeat in repeats]
        initial = [setup.initial(repeat) for setup, repeat in self._units]
        self.objective, self._per_member = initial[0][1], None
        if isinstance(self.objective, Coupled) and not self.objective.stackable:
            self._per_member = PerMember(self.objective.loss, len(initial) * self._copies)
            self.objective = Coupled(self._per_member, spec.loss.coupling or "joint")
        self._dropout_rate = spec.model.arguments.get("dropout", 0.0)
        networks = [network for network, _ in initial]
        members = [candidate for candidate in candidates for _ in self._units]
        self.model = StackedMLP(
            networks * self._copies, members, self._dropout_rate, first.trainer.betas
        )
        self.best = self.model.adam.parameters.clone()
        places = [(setup.split.index, repeat) for setup, repeat in self._units]
        self._dropout = Dropout(self._dropout_rate, spec.seed, places, first.device)
        self._load_data()
        self._arrange_members(candidates)
        self._loss_sum = torch.zeros(self._shape, device=first.device)
        self._blocks: dict[int, _Block] = {}

    def _load_data(self) -> None:
        tables = [s.feed.table for s in self._setups if isinstance(s.feed, TableFeed)]
        self._table = padded(torch.cat(tables))
        self._targets = torch.cat([setup.targets for setup in self._setups])
        starts = np.arange(len(tables)) * len(tables[0])
        self._unit_starts = np.repeat(starts, len(self._units) // len(tables))[:, None]
        held_out = np.stack([setup.held_out for setup, _ in self._units])
        self._held_out_inputs = self._table[self._on_device(held_out)]
        targets = [setup.seen_targets[setup.held_out] for setup, _ in self._units]
        self.held_out_targets = np.stack(targets * self._copies)

    def _arrange_members(self, candidates: list[Candidate]) -> None:
        """Where all steps see the same rows, lay the members out so that repeats share their S."""
        first = self._first
        knobs = [[setup.knob(self.objective, c) for setup in self._setups] for c in candidates]
        self._knob = torch.tensor(knobs, dtype=torch.float32, device=first.device).unsqueeze(-1)
        self._shape: tuple[int, ...] = (*self._knob.shape[:2], first.spec.protocol.repeats)
        self._memo: dict[str, Any] | None = {}
        if first.batch_size < len(first.split.train) * first.trainer.passes:
            self._knob = self._knob.expand(self._shape).flatten()
            self._shape, self._memo = (self.model.members,), None

    def train(self, epoch: int, rate_factor: float) -> np.ndarray:
        first = self._first
        order = self._on_device(np.stack([s.order(repeat, epoch) for s, repeat in self._units]))
        if self._dropout_rate:
            self._dropout.start_epoch(epoch)
        self._loss_sum.zero_()
        if self._per_member:
            places = [(first.spec.seed, s.split.index, repeat, epoch) for s, repeat in self._units]
            self._per_member.seeds = [Stream.LOSS.seed(*place) for place in places] * self._copies
        with seeded(0, first.device) if self._per_member else nullcontext():
            for rows in order.split(max(BLOCK_ROWS // first.batch_size, 1) * first.batch_size, 1):
                self._train_on(rows)
        return self._loss_sum.flatten().cpu().numpy() / -(-order.shape[1] // first.batch_size)

    def keep(self, members: np.ndarray) -> None:
        views, rows = self.model.adam.views, torch.as_tensor(members, device=self.best.device)
        for best, current in zip(views(self.best), views(self.model.adam.parameters), strict=True):
            best[rows] = current[rows]

    def _train_on(self, rows: Tensor) -> None:
        if rows.shape[1] not in self._blocks:
            self._blocks[rows.shape[1]] = self._new_block(*rows.shape)
        block = self._blocks[rows.shape[1]]
        torch.index_select(self._table, 0, rows.flatten(), out=block.inputs.flatten(0, 1))
        torch.index_select(self._targets, 0, rows.flatten(), out=block.targets.flatten())
        if self._dropout_rate:
            self._dropout.fill(block.masks)
        block.run()

    def _new_block(self, units: int, rows: int) -> _Block:
        size, widths = self._first.batch_size, self.model.widths if self._dropout_rate else []
        inputs = self._table.new_empty(units, rows, self._table.shape[1])
        targets = self._targets.new_empty(units, rows)
        masks = self._table.new_empty(units, rows * sum(widths))
        layers = [
            mask.unflatten(1, (rows, -1)).split(size, 1)
            for mask in (masks.split([rows * width for width in widths], 1) if widths else ())
        ]
        steps = list(zip(inputs.split(size, 1), targets.split(size, 1), *layers, strict=True))

        def work() -> None:
            for step in steps:
                self._step(*step)

        replayable = inputs.is_cuda and not self._per_member
        return _Block(inputs, targets, masks, Replay(work) if replayable else work)

    def _step(self, inputs: Tensor, targets: Tensor, *masks: Tensor) -> None:
        model = self.model
        outputs = model.encode(inputs, masks)
        embeddings = model.embeddings(outputs[-1].requires_grad_())
        features, targets = outputs[0], model.for_all_members(targets)
        if self._memo is not None:
            embeddings, targets = (t.unflatten(0, self._shape) for t in (embeddings, targets))
            features = features.unflatten(0, self._shape)[:1, :, :1]
        loss = self.objective(
            Batch(embeddings, model.head, targets, features, self._knob, self._memo)
        )
        model.learn(loss, outputs)
        self._loss_sum += loss.detach()

    @torch.no_grad()
    def held_out_predictions(self) -> np.ndarray:
        pieces = self._held_out_inputs.split(BLOCK_ROWS * (1 if self.best.is_cpu else 16), 1)
        encoded = (self.model.encode(piece)[-1] for piece in pieces)
        outputs = torch.cat([self.model.head(self.model.embeddings(last)) for last in encoded], 1)
        by_unit = outputs.cpu().unflatten(0, (self._copies, -1)).unbind(1)
        pairs = zip(self._units, by_unit, strict=True)
        return np.concatenate(np.stack([s.for_metric(outputs) for (s, _), outputs in pairs], 1))

    def _on_device(self, rows: np.ndarray) -> Tensor:
        """(units, n) row numbers as places in the joined table."""
        return torch.as_tensor(rows + self._unit_starts, device=self._first.device)

    def _buffers(self) -> dict[str, Tensor]:
        adam = self.model.adam
        flat = {"best": self.best, "now": adam.parameters, "mean": adam.mean, "var": adam.variance}
        return {
            f"{name}.{number}": part
            for name, buffer in flat.items()
            for number, part in enumerate(adam.views(buffer))
        }

    def state(self) -> State:
        steps = np.full(self.model.members, int(self.model.adam.steps))
        return {"steps": steps} | {name: t.cpu().numpy() for name, t in self._buffers().items()}

    def restore(self, state: State) -> None:
        self.model.adam.steps.fill_(int(state["steps"][0]))
        for name, buffer in self._buffers().items():
            buffer.copy_(torch.tensor(state[name]))

    def result(self, history: History) -> State:
        self._blocks.clear()  # they refer back to the stack, and would keep its memory
        return {name: part for name, part in self.state().items() if name.startswith("best.")}
