"""MLPs that train together on a CPU: some candidates, each on some splits and all repeats."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import Candidate
from simloss.losses import Batch, Objective, OnLogits
from simloss.losses.coupling import ModuleObjective
from simloss.losses.kernels import KERNELS
from simloss.protocols.streams import Stream
from simloss.training.checkpoints import State
from simloss.training.history import History
from simloss.training.plan import Mixing
from simloss.training.randomness import seeded
from simloss.training.setup import SplitSetup
from simloss.training.stacked import steps
from simloss.training.stacked.blocks import Block, Blocks
from simloss.training.stacked.evaluation import Evaluation
from simloss.training.stacked.layout import Layout, row_length
from simloss.training.stacked.objectives import Heads, StackedObjective, trained_parameters
from simloss.training.stacked.passes import Members
from simloss.training.stacked.vectors import LANES, rounded_up
from simloss.training.stacked.written import compiled_for_batches
from simloss.training.states import load_into, section

_BUFFERS = ("weights", "mean", "variance", "best")
_PREDICTED_TOGETHER = 3 * LANES


class Stack:
    """Members are ordered (candidate, split, repeat). The splits' parts have equal sizes.

    Each member is one row of the buffers: its layers, and then its loss's own parameters.
    """

    def __init__(
        self,
        setups: list[SplitSetup],
        candidates: list[Candidate],
        objectives: list[Objective],
        evaluation: Evaluation,
    ) -> None:
        self.setup, self.evaluation = setups[0], evaluation
        self._streams = [(s, r) for s in setups for r in range(self.setup.spec.protocol.repeats)]
        self._copies, self._mixup = len(candidates), candidates[0].get("mixup", 0.0)
        self.setups = [setup for setup, _ in self._streams] * self._copies
        settings = [candidate for candidate in candidates for _ in self._streams]
        each = zip(self.setups, objectives, settings, strict=True)
        self._knobs = torch.tensor([s.knob(o, c) for s, o, c in each], dtype=torch.float32)
        self._load_weights(objectives)
        self._load_objectives(objectives)
        dropout = self.setup.spec.model.arguments.get("dropout", 0.0)
        self.blocks = Blocks(self._streams, self.layout, dropout)
        self._rates, decays, l1 = (
            np.array([each.get(name, 0.0) for each in settings], float)
            for name in ("lr", "weight_decay", "l1")
        )
        buffers = (self.weights.numpy(), self.mean.numpy(), self.variance.numpy())
        beta1, beta2 = map(float, self.setup.trainer.betas)
        self._members = Members(
            self.layout.layers,
            *buffers,
            self._rates.copy(),
            decays,
            l1,
            beta1,
            beta2,
            1 / (1 - dropout),
        )
        self._scratch = self._new_scratch()
        self._loss_sum = torch.zeros(len(self.setups))
        self.steps = 0

    def train(self, epoch: int, rate_factor: float) -> np.ndarray:
        self._members.rates[:] = self._rates * rate_factor
        self._loss_sum.zero_()
        if looped := self.objective.looped:
            places = [(s.spec.seed, s.split.index, repeat) for s, repeat in self._streams]
            looped.seeds = [Stream.LOSS.seed(*place, epoch) for place in places] * self._copies
        steps_before = self.steps
        with seeded(0):  # a looped loss seeds the default generator
            for block in self.blocks.of_epoch(epoch, self._mixup):
                if self.evaluation.written:
                    self._compiled_steps(block)
                else:
                    self._steps_around_autograd(block, torch.tensor(epoch))
        return self._loss_sum.numpy() / (self.steps - steps_before)

    @torch.no_grad()
    def outputs(self, part: str) -> Tensor:
        layers, inputs = self.layout.layers, self.blocks.inputs_of(part)
        depth = len(layers) - (self._heads.cosine_scales is not None)
        out = torch.empty(len(self.setups), inputs.shape[1], layers[depth - 1]["outputs"])
        activations = _aligned(self.layout.units, _PREDICTED_TOGETHER)
        steps.predict_all(self._members, inputs.numpy(), depth, activations, out.numpy())
        return out if depth == len(layers) else self._heads(out)

    def keep(self, members: np.ndarray) -> None:
        self.best.numpy()[members] = self.weights.numpy()[members]

    def state(self, rows: slice) -> State:
        members = range(rows.start, rows.stop)
        state = {name: getattr(self, name)[rows].numpy() for name in _BUFFERS}
        of_losses = [self.objective.buffers(member) for member in members]
        for name in of_losses[0]:
            state[f"loss.{name}"] = np.stack([own[name].detach() for own in of_losses])
        return state | {"steps": np.full(len(members), self.steps)}

    def restore(self, rows: slice, state: State) -> None:
        self.steps = int(state["steps"][0])
        for name in _BUFFERS:
            load_into(getattr(self, name)[rows], state[name])
        for name, saved in section(state, "loss").items():
            for member, own in enumerate(saved, rows.start):
                load_into(self.objective.buffers(member)[name], np.asarray(own))

    def result(self, rows: slice, history: History) -> State:
        return {"best": self.best[rows].numpy().copy(), "last": self.weights[rows].numpy().copy()}

    def _load_weights(self, objectives: list[Objective]) -> None:
        networks = [setup.network(repeat) for setup, repeat in self._streams]
        self.layout = layout = Layout(networks[0])
        own = sum(part.numel() for part in trained_parameters(objectives[0]))
        buffers = torch.zeros(5, len(self.setups), layout.weights + rounded_up(own, LANES))
        self.weights, self.mean, self.variance, self.best, self._gradients = buffers
        by_stream = self.weights.unflatten(0, (self._copies, -1)).unbind(1)
        for rows, network in zip(by_stream, networks, strict=True):
            for view, part in layout.pairs(rows, network):
                view.copy_(part)
        weight, bias = (view.detach().requires_grad_() for view in layout.views(self.weights)[-1])
        scales = [float(each.cosine_scale) for each in objectives if each.cosine_scale is not None]
        self._heads = Heads(weight, bias, torch.tensor(scales) if scales else None)

    def _load_objectives(self, objectives: list[Objective]) -> None:
        setup, mode = self.setup, self.evaluation.mode
        self._reads_features = not isinstance(objectives[0], ModuleObjective)
        # Where all steps see the same rows, a split's candidates and repeats share its features.
        whole = setup.batch_size == len(setup.split.train) * setup.trainer.passes
        self._memo: dict[str, Any] | None = None
        self._shape: tuple[int, ...] = (len(self.setups),)
        if whole and mode == "batched" and not self._mixup:
            self._memo = {}
            if objectives[0].needs_features:
                self._shape = (self._copies, -1, setup.spec.protocol.repeats)
        own = slice(self.layout.weights, None)
        self.objective = StackedObjective(objectives, mode, self.weights[:, own], self._shape)
        self.losses = self.objective.looped.modules_of_members if self.objective.looped else []
        self._gradient_views = [
            *self.layout.views(self._gradients)[-1],
            *self.objective.views(self._gradients[:, own]),
        ]

    def _new_scratch(self) -> steps.Scratch:
        units, batch = self.layout.units, row_length(self.setup.step_rows)
        written = self.evaluation.written
        pairs = batch if written and written.of_gram else 0
        return steps.Scratch(
            activations=_aligned(1 if written else len(self.setups), units, batch),
            gradients=_aligned(units, batch),
            by_sample=_aligned(batch, self.layout.layers["columns"].max()),
            pairs=_aligned(3, pairs, pairs),
            of_similarity=_aligned(units, pairs),
        )

    def _compiled_steps(self, block: Block) -> None:
        written, size = self.evaluation.written, self.setup.step_rows
        assert written is not None
        kernel = KERNELS.index(written.kernel) if written.of_gram else -1
        steps.train_steps(
            self._members,
            steps.Samples(block.inputs.numpy(), block.targets.float().numpy(), block.masks),
            size,
            self.steps,
            compiled_for_batches(written.of_outputs),
            compiled_for_batches(written.of_gram or written.of_outputs),
            steps.Similarity(kernel, float(written.gamma), self._knobs.numpy(), written.detached),
            self._scratch,
            self._loss_sum.numpy(),
        )
        self.steps += math.ceil(block.targets.shape[1] / size)

    def _steps_around_autograd(self, block: Block, epoch: Tensor) -> None:
        """A loss on logits gets them from the compiled head; any other gets torch's head."""
        layers, members, scratch = self.layout.layers, self._members, self._scratch
        on_logits = (
            isinstance(self.objective.module, OnLogits) and self._heads.cosine_scales is None
        )
        depth = len(layers) if on_logits else len(layers) - 1
        first_of_torch = self.layout.weights if on_logits else int(layers[-1]["start"])
        samples = steps.Samples(block.inputs.numpy(), _aligned(0, 0), block.masks)
        for start, inputs, targets, index, mixing in block.batches(
            self.setup.step_rows, self._copies
        ):
            self.steps += 1
            encoded = torch.empty(*targets.shape, int(layers[depth - 1]["outputs"]))
            steps.forward_all(members, depth, samples, start, scratch, encoded.numpy())
            head = _unchanged if on_logits else self._heads
            batch = Batch(encoded, head, targets, inputs, self._knobs, self._memo, index, epoch)
            if (upstream := self._differentiate(batch, mixing)) is not None:
                steps.learn_all(members, depth, self.steps, scratch, upstream.contiguous().numpy())
            steps.update_all(members, self.steps, self._gradients.numpy(), first_of_torch)

    def _differentiate(self, batch: Batch, mixing: Mixing | None) -> Tensor | None:
        """Add up the step's loss, fill in `_gradients`, and give the embeddings' gradient.

        The batch comes with a row of features for each stream, and of all else for each member.
        """
        embeddings, features, shape = batch.embeddings.requires_grad_(), batch.features, self._shape
        assert features is not None and batch.index is not None
        if len(shape) > 1:
            batch.embeddings = embeddings.unflatten(0, shape)
            batch.targets, batch.index = (
                t.unflatten(0, shape) for t in (batch.targets, batch.index)
            )
            batch.features = features.unflatten(0, (1, *shape[1:]))[:, :, :1]
            batch.knob = self._knobs.view(shape)[..., :1]
        else:
            batch.features = torch.cat([features] * self._copies) if self._reads_features else None
        loss = self.setup.loss(self.objective.module, batch, mixing)
        self._loss_sum += loss.detach().flatten()
        leaves = (embeddings, self._heads.weight, self._heads.bias, *self.objective.parameters)
        upstream, *found = torch.autograd.grad(
            loss, leaves, torch.ones_like(loss), allow_unused=True
        )
        for view, gradient in zip(self._gradient_views, found, strict=True):
            if gradient is None:
                view.zero_()
            else:
                view.copy_(gradient)
        return upstream


def _aligned(*shape: int) -> np.ndarray:
    return torch.zeros(shape).numpy()


def _unchanged(outputs: Tensor) -> Tensor:
    return outputs
