"""The members' objectives as one, which gives a value for each member."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor, nn

from simloss.losses import Batch, Objective
from simloss.losses.coupling import ModuleObjective
from simloss.models.cosine_head import cosine_logits
from simloss.training.randomness import seed_host

Mode = Literal["batched", "vmap", "looped"]

_VECTOR_LOOP = 32 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 16  # floats a turn


@dataclass(frozen=True)
class Heads:
    """Every member's head, as one function of (members, n, d) embeddings."""

    weight: Tensor  # (members, d, outputs)
    bias: Tensor  # (members, 1, outputs)
    cosine_scales: Tensor | None = None

    def __call__(self, embeddings: Tensor) -> Tensor:
        if embeddings.ndim > 3:
            return self(embeddings.flatten(0, -3)).unflatten(0, embeddings.shape[:-2])
        if self.cosine_scales is not None:
            return cosine_logits(embeddings, self.weight, self.cosine_scales)
        if self.weight.shape[-1] == 1:  # as a product, it would round differently in a stack of one
            return (embeddings * self.weight.mT).sum(-1, keepdim=True) + self.bias
        return torch.baddbmm(self.bias, embeddings, self.weight)

    def unbind(self) -> list[Callable[[Tensor], Tensor]]:
        if self.cosine_scales is not None:
            pairs = zip(self.weight, self.cosine_scales, strict=True)
            return [partial(cosine_logits, weight=w, scale=scale) for w, scale in pairs]
        pairs = zip(self.weight.mT, self.bias[:, 0], strict=True)
        return [partial(nn.functional.linear, weight=w, bias=bias) for w, bias in pairs]


class StackedObjective:
    def __init__(
        self, objectives: list[Objective], mode: Mode, weights: Tensor, shape: tuple[int, ...]
    ) -> None:
        """Takes over the objectives. Their parameters move into `weights`, (members, size)."""
        self.module, self._shape = objectives[0], shape
        self._shapes = [part.shape for part in trained_parameters(self.module)]
        self.looped: Looped | None = None
        if mode == "looped":
            by_member = zip(*map(trained_parameters, objectives), strict=True)
            self.parameters = [part for alike in by_member for part in alike]
            if isinstance(self.module, ModuleObjective):
                self.looped = Looped([each.get_submodule("loss") for each in objectives])
                self.module.loss = self.looped
            else:
                self.looped = Looped(objectives)
                self.module = _LoopedObjective(self.looped)
        else:
            states = [each.state_dict() for each in objectives]
            for name, own in self.module.state_dict(keep_vars=True).items():
                own.data = torch.stack([state[name] for state in states]).unflatten(0, shape)
            self.parameters = trained_parameters(self.module)
            if mode == "vmap":
                self.module.loss = Mapped(self.module.get_submodule("loss"))
        for part, view in zip(self.parameters, self.views(weights), strict=True):
            part.data = view.copy_(part.detach())

    def views(self, flat: Tensor) -> list[Tensor]:
        """A (members, size) buffer in the shapes of `parameters`."""
        sizes = [math.prod(shape) for shape in self._shapes]
        pieces = flat[:, : sum(sizes)].split(sizes, 1) if sizes else ()
        views = [p.view(*self._shape, *s) for p, s in zip(pieces, self._shapes, strict=True)]
        return views if self.looped is None else [own for view in views for own in view]

    def buffers(self, member: int) -> dict[str, Tensor]:
        """One member's own, which hold its loss's state."""
        if self.looped is not None:
            return dict(self.looped.modules_of_members[member].named_buffers())
        stacked, last = self.module.state_dict(), len(self._shape) - 1
        buffers = self.module.named_buffers()
        return {name: part.flatten(0, last)[member] for name, part in buffers if name in stacked}


def trained_parameters(module: nn.Module) -> list[nn.Parameter]:
    return [part for part in module.parameters() if part.requires_grad]


class Mapped(nn.Module):
    """A loss that knows nothing of stacks, mapped over one. Its own tensors are stacked already."""

    def __init__(self, loss: nn.Module) -> None:
        super().__init__()
        self.loss = loss
        self._state = dict(loss.state_dict(keep_vars=True))
        self._mapped = torch.vmap(self._one)

    def _one(self, given: list[Tensor], named: dict, state: dict, **shared: Tensor) -> Tensor:
        if not state:
            return self.loss(*given, **named, **shared)
        return torch.func.functional_call(self.loss, state, tuple(given), named | shared)

    def forward(self, inputs: Tensor, labels: Tensor, **asked: Tensor) -> Tensor:
        members, rows = labels.shape
        # torch rounds powers and sigmoids differently in the scalar tail of a vectorised loop.
        # Spare members fill that tail, so that no member's result depends on its place.
        spare = -members % (_VECTOR_LOOP // math.gcd(_VECTOR_LOOP, rows))

        def padded(part: Tensor) -> Tensor:
            return torch.cat([part, *[part[:1].detach()] * spare]) if spare else part

        named = {name: padded(part) for name, part in asked.items() if part.ndim}
        shared = {name: part for name, part in asked.items() if not part.ndim}
        state = {name: padded(part) for name, part in self._state.items()}
        values = self._mapped([padded(inputs), padded(labels)], named, state, **shared)
        return values[:members] if spare else values


class Looped(nn.Module):
    """Each member has its own module and random stream, so no split learns of another's rows."""

    def __init__(self, modules: Sequence[nn.Module]) -> None:
        super().__init__()
        self.modules_of_members = list(modules)
        self.seeds = [0] * len(modules)

    def forward(self, *given: Any, **asked: Tensor) -> Tensor:
        values = []
        for member, own in enumerate(zip(*given, strict=True)):
            seed_host(self.seeds[member])
            self.seeds[member] += 1
            named = {name: part[member] if part.ndim else part for name, part in asked.items()}
            values.append(self.modules_of_members[member](*own, **named))
        return torch.stack(values)


class _LoopedObjective(Objective):
    def __init__(self, looped: Looped) -> None:
        super().__init__()
        self.looped = looped

    def forward(self, batch: Batch) -> Tensor:
        names = ("embeddings", "head", "targets", "features", "knob", "index")
        members = zip(*(getattr(batch, name).unbind() for name in names), strict=True)
        return self.looped([replace(batch, **dict(zip(names, m, strict=True))) for m in members])
