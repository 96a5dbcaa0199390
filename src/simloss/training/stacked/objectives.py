"""The members' objectives as one, which gives a value for each member."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from simloss.losses import Batch, Coupled, Objective, OnLogits
from simloss.losses.coupling import one_number
from simloss.losses.gradients import WrittenGradient
from simloss.protocols.streams import Stream
from simloss.training.building import seeded

_VECTOR_LOOP = 32 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 16  # floats a turn


@dataclass(frozen=True)
class Calling:
    """How a stack calls its loss. It is decided once for a run, so that chunks change nothing."""

    how: Literal["at once", "vmap", "one by one"]
    written: WrittenGradient | None = None

    @property
    def replayable(self) -> bool:
        return self.how == "at once"


class StackedObjective:
    def __init__(
        self, objectives: list[Objective], calling: Calling, weights: Tensor, shape: tuple[int, ...]
    ) -> None:
        """Takes over the objectives. Their parameters move into `weights`, (members, size)."""
        self.module, self.calling = objectives[0], calling
        self._shapes = [(*shape, *part.shape) for part in _trained(self.module)]
        self._sizes = [part.numel() for part in _trained(self.module)]
        stack_state(objectives, shape)
        for part, view in zip(_trained(self.module), self.views(weights), strict=True):
            part.data = view.copy_(part.detach())
        self.parameters = _trained(self.module)
        wraps_module = isinstance(self.module, Coupled | OnLogits)
        self.reads_features = not wraps_module
        if calling.how != "at once":
            losses = [objective.get_submodule("loss") for objective in objectives]
            self.module.loss = Mapped(losses[0]) if calling.how == "vmap" else OneByOne(losses)
            self.module.stackable = True

    def __call__(self, batch: Batch) -> Tensor:
        return self.module(batch)

    def views(self, flat: Tensor) -> list[Tensor]:
        """A (members, size) buffer in the shapes of the parameters."""
        pieces = flat[:, : sum(self._sizes)].split(self._sizes, 1) if self._sizes else ()
        return [piece.view(shape) for piece, shape in zip(pieces, self._shapes, strict=True)]

    @contextmanager
    def epoch(
        self, places: list[tuple[int, int, int]], epoch: int, device: torch.device
    ) -> Iterator[None]:
        """A loss that is called one by one may draw random numbers, from its member's stream."""
        loss = getattr(self.module, "loss", None)
        if not isinstance(loss, OneByOne):
            yield
            return
        loss.seeds = [Stream.LOSS.seed(*place, epoch) for place in places]
        with seeded(0, device):
            yield


def _trained(module: nn.Module) -> list[nn.Parameter]:
    return [part for part in module.parameters() if part.requires_grad]


def stack_state(modules: Sequence[nn.Module], shape: tuple[int, ...]) -> None:
    """Give the first module all the modules' parameters and buffers, along leading dimensions."""
    states = [module.state_dict() for module in modules]
    for name, own in modules[0].state_dict(keep_vars=True).items():
        own.data = torch.stack([state[name] for state in states]).unflatten(0, shape)


class Mapped(nn.Module):
    """A loss that knows nothing of stacks, mapped over one. Its own tensors are stacked already."""

    def __init__(self, loss: nn.Module) -> None:
        super().__init__()
        self.loss = loss
        self._state = dict(loss.state_dict(keep_vars=True))
        self._mapped = torch.vmap(self._one)

    def _one(self, inputs: Tensor, labels: Tensor, *state: Tensor) -> Tensor:
        if not state:
            return one_number(self.loss, inputs, labels)
        own = dict(zip(self._state, state, strict=True))
        return torch.func.functional_call(self.loss, own, (inputs, labels)).reshape(())

    def forward(self, inputs: Tensor, labels: Tensor) -> Tensor:
        arguments = [inputs, labels, *self._state.values()]
        members, rows = labels.shape
        # torch rounds powers and sigmoids differently in the scalar tail of a vectorised loop.
        # Spare members fill that tail, so that no member's result depends on its place.
        if spare := -members % (_VECTOR_LOOP // math.gcd(_VECTOR_LOOP, rows)):
            arguments = [torch.cat([part, *[part[:1].detach()] * spare]) for part in arguments]
            return self._mapped(*arguments)[:members]
        return self._mapped(*arguments)


class OneByOne(nn.Module):
    """Each member has its own copy and random stream, so no split learns of another's rows."""

    def __init__(self, losses: list[nn.Module]) -> None:
        super().__init__()
        self._losses = losses
        self.seeds = [0] * len(losses)

    def forward(self, inputs: Tensor, labels: Tensor) -> Tensor:
        device = inputs.device
        generator = torch.cuda.default_generators[device.index] if inputs.is_cuda else None
        values = []
        for loss, seed, *member in zip(self._losses, self.seeds, inputs, labels, strict=True):
            (generator or torch.default_generator).manual_seed(seed)
            values.append(one_number(loss, *member))
        self.seeds = [seed + 1 for seed in self.seeds]
        return torch.stack(values)
