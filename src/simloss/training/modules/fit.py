"""One network with its loss and optimiser, and a training step that never waits for the host."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from simloss.config.spec import Candidate, TrainerSpec
from simloss.losses import Batch
from simloss.protocols.streams import Stream
from simloss.training.checkpoints import State
from simloss.training.devices import to_device
from simloss.training.guards import is_built_in, own_module
from simloss.training.plan import Mixing
from simloss.training.randomness import RandomStream
from simloss.training.setup import SplitSetup
from simloss.training.states import load_into, section, tensors_state


class Fit:
    """All that changes between steps lies in tensors that stay in place, as a CUDA graph needs."""

    def __init__(self, setup: SplitSetup, repeat: int, candidate: Candidate) -> None:
        self.setup, self.repeat, self.candidate = setup, repeat, candidate
        device, on_gpu = setup.device, setup.device.type == "cuda"
        self.network, self.objective = setup.initial(repeat, candidate)
        self.trained = nn.ModuleDict({"network": self.network, "objective": self.objective})
        self.best = {name: part.clone() for name, part in self.network.state_dict().items()}
        self.dropout_draws, self.loss_draws = RandomStream(device), RandomStream(device)
        self.stream = torch.cuda.Stream(device) if on_gpu else None
        self.replay: Callable[[], None] | None = None  # a recorded step on a whole batch
        encoder = self.network.encoder
        self._encode = torch.compile(encoder, dynamic=False) if setup.trainer.compile else encoder
        self._knob = setup.knob(self.objective, candidate)
        self._loss_may_draw = not is_built_in(own_module(self.objective))
        self._parameters = list(self.trained.parameters())
        rate = torch.tensor(candidate["lr"], device=device) if on_gpu else candidate["lr"]
        self._optimizer = _optimizer(self._parameters, setup.trainer, rate, candidate)
        self.plan_of = lru_cache(1)(partial(setup.plan, repeat, mixup=candidate.get("mixup", 0.0)))
        self._plan: dict[str, Tensor] = {}
        self._streamed: Iterator[Any] = iter(())
        self._offsets = torch.arange(setup.step_rows, device=device)
        self._cursor = torch.zeros((), dtype=torch.long, device=device)
        self._epoch = torch.zeros_like(self._cursor)
        self._loss_sum = torch.zeros((), device=device)

    def on_stream(self) -> AbstractContextManager[Any]:
        return nullcontext() if self.stream is None else torch.cuda.stream(self.stream)

    def start_epoch(self, epoch: int, rate_factor: float) -> list[int]:
        """Put the epoch's plan on the device, and give the size of each batch."""
        setup, place = (
            self.setup,
            (self.setup.spec.seed, self.setup.split.index, self.repeat, epoch),
        )
        plan = self.plan_of(epoch)
        self.dropout_draws.seed(Stream.DROPOUT.seed(*place))
        self.loss_draws.seed(Stream.LOSS.seed(*place))
        if setup.feed.resident is None:
            self._streamed = setup.feed.stream(plan.batches)
        self.network.train()
        if self.stream is not None:
            self.stream.wait_stream(torch.cuda.current_stream())
        with self.on_stream():
            for name, array in vars(plan).items():
                if isinstance(array, np.ndarray):
                    drawn = to_device(array, setup.device)
                    self._plan.setdefault(name, drawn).copy_(drawn)
            self._cursor.zero_()
            self._loss_sum.zero_()
            self._epoch.fill_(epoch)
            self._set_rate(self.candidate["lr"] * rate_factor)
        return [len(batch) for batch in plan.batches]

    def advance(self, size: int) -> None:
        """Take the epoch's next step, which has `size` rows."""
        with self.on_stream():
            if self.replay is not None and size == self.setup.step_rows:
                self.replay()
            else:
                with self.dropout_draws.active():
                    self.step(size)

    def step(self, size: int) -> None:
        setup, feed = self.setup, self.setup.feed
        places = self._cursor + self._offsets[:size]
        self._cursor += size
        plan = {name: part[places] for name, part in self._plan.items()}
        rows = plan["rows"]
        samples = next(self._streamed) if feed.resident is None else feed.resident[rows]
        inputs, features = feed.prepare(samples, plan.get("changes"))
        mixing = Mixing(plan["partners"], plan["shares"][0]) if "partners" in plan else None
        if mixing is not None and features is not None:
            inputs, features = mixing.inputs(inputs), mixing.inputs(features)

        self._optimizer.zero_grad()
        encode = self._encode if size == setup.step_rows else self.network.encoder
        with setup.autocast():
            embeddings = encode(inputs).float()
        batch = Batch(embeddings, self.network.head, setup.targets[rows], features, self._knob)
        batch.index, batch.epoch = setup.index[rows], self._epoch
        # A loss's own draws must not shift the dropout masks.
        with self.loss_draws.active() if self._loss_may_draw else nullcontext():
            loss = setup.loss(self.objective, batch, mixing)
        loss.backward()
        if l1 := self.candidate.get("l1"):
            _add_l1_gradient(self.network, l1)
        if setup.trainer.clip_norm:
            nn.utils.clip_grad_norm_(self._parameters, setup.trainer.clip_norm)
        self._optimizer.step()
        self._loss_sum += loss.detach()

    def mean_loss(self) -> float:
        """Of the epoch so far. It waits for the steps to finish."""
        with self.on_stream():
            steps = math.ceil(self._cursor.item() / self.setup.step_rows)
            return self._loss_sum.item() / steps

    def keep(self) -> None:
        for name, part in self.network.state_dict().items():
            self.best[name].copy_(part)

    def state(self) -> State:
        state = tensors_state("best", self.best) | tensors_state("trained", self._tensors())
        for number, parameter in enumerate(self._parameters):
            state |= tensors_state(f"optimizer.{number}", self._optimizer.state.get(parameter, {}))
        return state

    @torch.no_grad()
    def restore(self, state: State) -> None:
        """In place. Moments that `state` lacks become zero, as before the first step."""
        for prefix, tensors in (("best", self.best), ("trained", self._tensors())):
            for name, saved in section(state, prefix).items():
                load_into(tensors[name], saved)
        for number, parameter in enumerate(self._parameters):
            moments = self._optimizer.state.get(parameter, {})
            for moment in moments.values():
                moment.zero_()
            for name, saved in section(state, f"optimizer.{number}").items():
                # Fused optimisers read the moments in the memory layout of their parameter.
                like = self._loss_sum if name == "step" else parameter
                moments = self._optimizer.state[parameter]
                load_into(moments.setdefault(name, torch.empty_like(like)), saved)

    def _tensors(self) -> dict[str, Tensor]:
        return dict(self.trained.named_parameters()) | dict(self.trained.named_buffers())

    def _set_rate(self, rate: float) -> None:
        (group,) = self._optimizer.param_groups
        group["lr"] = group["lr"].fill_(rate) if isinstance(group["lr"], Tensor) else rate


def _optimizer(
    parameters: list[nn.Parameter], trainer: TrainerSpec, rate: Tensor | float, candidate: Candidate
) -> torch.optim.Optimizer:
    decay, on_gpu = candidate["weight_decay"], isinstance(rate, Tensor)
    if trainer.optimizer == "sgd":
        momentum, nesterov = trainer.momentum, trainer.nesterov
        sgd = torch.optim.SGD(
            parameters, rate, momentum, weight_decay=decay, nesterov=nesterov, fused=on_gpu or None
        )
        # The fused step wants a buffer for all parameters or none, and a gradient may come late.
        for parameter in parameters if momentum else ():
            sgd.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)
        return sgd
    adam = torch.optim.AdamW if trainer.optimizer == "adamw" else torch.optim.Adam
    betas = (trainer.betas[0], trainer.betas[1])
    return adam(parameters, rate, betas, weight_decay=decay, fused=True, capturable=on_gpu)


@torch.no_grad()
def _add_l1_gradient(network: nn.Module, strength: float) -> None:
    trained = {part: part.grad for part in network.parameters() if part.grad is not None}
    torch._foreach_add_(list(trained.values()), torch._foreach_sign(list(trained)), alpha=strength)
