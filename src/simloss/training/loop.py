"""The training loop for every network that is not trained in a stack."""

import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from simloss.config.spec import Candidate, RunSpec, TrainerSpec
from simloss.data.dataset import Dataset
from simloss.losses import Batch, Objective
from simloss.models.network import Network
from simloss.protocols.split import Split
from simloss.protocols.streams import Stream
from simloss.training.building import seeded
from simloss.training.checkpoints import State
from simloss.training.contract import Member, Outcome, Resources
from simloss.training.epochs import EpochTrainer
from simloss.training.history import History
from simloss.training.setup import SplitSetup, cut
from simloss.training.states import outcome_from_state, outcome_state, section, tensors_state


def make_optimizer(
    parameters: list[nn.Parameter], trainer: TrainerSpec, candidate: Candidate
) -> torch.optim.Optimizer:
    rate, decay = candidate["lr"], candidate["weight_decay"]
    if trainer.optimizer == "sgd":
        return torch.optim.SGD(parameters, rate, trainer.momentum, weight_decay=decay)
    adam = torch.optim.AdamW if trainer.optimizer == "adamw" else torch.optim.Adam
    betas = (trainer.betas[0], trainer.betas[1])
    return adam(parameters, rate, betas, weight_decay=decay, fused=True)


@dataclass
class Learner:
    network: Network
    objective: Objective
    optimizer: torch.optim.Optimizer
    knob: float = 1.0
    bfloat16: bool = False
    clip_norm: float | None = None

    def step(self, inputs: Any, targets: Tensor, features: Tensor | None) -> Tensor:
        with torch.autocast(targets.device.type, torch.bfloat16, enabled=self.bfloat16):
            embeddings = self.network.encoder(inputs)
            loss = self.objective(
                Batch(embeddings, self.network.head, targets, features, self.knob)
            )
        self.optimizer.zero_grad()
        loss.backward()
        if self.clip_norm:
            nn.utils.clip_grad_norm_(self.optimizer.param_groups[0]["params"], self.clip_norm)
        self.optimizer.step()
        return loss.detach()


class _Fit:
    """The `Learners` of a single network."""

    def __init__(self, setup: SplitSetup, repeat: int, candidate: Candidate) -> None:
        self.setup, self.repeat, self.candidate = setup, repeat, candidate
        self.held_out_targets = setup.seen_targets[setup.held_out][None]
        network, objective = setup.initial(repeat, candidate)
        self.trained = nn.ModuleDict({"network": network, "objective": objective})
        optimizer = make_optimizer(list(self.trained.parameters()), setup.trainer, candidate)
        knob, bfloat16 = setup.knob(objective, candidate), setup.trainer.precision == "bfloat16"
        self.learner = Learner(
            network, objective, optimizer, knob, bfloat16, setup.trainer.clip_norm
        )
        self.best = copy.deepcopy(network.state_dict())

    def train(self, epoch: int, rate_factor: float) -> np.ndarray:
        setup, network = self.setup, self.learner.network
        self.learner.optimizer.param_groups[0]["lr"] = self.candidate["lr"] * rate_factor
        place = (setup.spec.seed, setup.split.index, self.repeat, epoch)
        batches = cut(setup.order(*place[2:]), setup.batch_size)
        if len(batches[-1]) == 1 and setup.batch_size > 1 and _normalises_batches(network):
            batches.pop()  # one row has no variance to normalise by
        rows = torch.as_tensor(np.concatenate(batches), device=setup.device)
        targets = setup.targets[rows].split([len(batch) for batch in batches])
        inputs = setup.feed.batches(batches, Stream.AUGMENT.generator(*place))
        network.train()
        with seeded(Stream.DROPOUT.seed(*place), setup.device):
            losses = [
                self.learner.step(samples, wanted, features)
                for (samples, features), wanted in zip(inputs, targets, strict=True)
            ]
        return np.array([torch.stack(losses).mean().item()])

    def held_out_predictions(self) -> np.ndarray:
        return self.setup.evaluate(self.learner.network, self.setup.held_out)[0][None]

    def keep(self, members: np.ndarray) -> None:
        self.best = copy.deepcopy(self.learner.network.state_dict())

    def result(self, history: History) -> State:
        """The outcome, which is far smaller to keep than the weights."""
        network, objective = self.learner.network, self.learner.objective
        network.load_state_dict(self.best)
        epoch, curves = int(history.kept[0]) + 1, history.curves(0)
        outcome = self.setup.outcome(network, objective, self.candidate, epoch, curves)
        return _as_one_member(outcome_state(outcome))

    def state(self) -> State:
        state = tensors_state("best", self.best)
        state |= tensors_state("trained", self.trained.state_dict())
        for index, moments in self.learner.optimizer.state_dict()["state"].items():
            state |= tensors_state(f"optimizer.{index}", moments)
        return _as_one_member(state)

    def restore(self, state: State) -> None:
        def tensors(prefix: str) -> dict[str, Tensor]:
            return {name: torch.tensor(rows)[0] for name, rows in section(state, prefix).items()}

        self.best = tensors("best")
        self.trained.load_state_dict(tensors("trained"))
        optimizer = self.learner.optimizer
        moments = {}
        for index, parameter in enumerate(self.trained.parameters()):
            # Fused optimisers read the moments in the memory layout of their parameter.
            moments[index] = {
                name: torch.empty_like(parameter).copy_(moment) if moment.ndim else moment
                for name, moment in tensors(f"optimizer.{index}").items()
            }
        saved = {index: found for index, found in moments.items() if found}
        optimizer.load_state_dict({**optimizer.state_dict(), "state": saved})


def _normalises_batches(network: nn.Module) -> bool:
    return any(isinstance(part, nn.modules.batchnorm._BatchNorm) for part in network.modules())


def _as_one_member(state: State) -> State:
    return {name: array[None] for name, array in state.items()}


class LoopTrainer(EpochTrainer):
    repeats_together = False

    def __init__(
        self,
        spec: RunSpec,
        dataset: Dataset,
        splits: list[Split],
        resources: Resources,
        warnings: list[str],
    ) -> None:
        super().__init__(spec, len(splits), resources, warnings)
        device = torch.device(resources.device)
        # One split's data at a time: images can fill a card.
        self._setup = lru_cache(1)(lambda split: SplitSetup(spec, dataset, splits[split], device))

    def groups(self, members: list[Member], at_most: int) -> list[list[Member]]:
        return [[member] for member in members]

    def start(self, members: list[Member]) -> _Fit:
        ((split, repeat, candidate),) = members
        return _Fit(self._setup(split), repeat, self.candidates[candidate])

    def outcome_of(self, member: Member, result: State, history: History) -> Outcome:
        return outcome_from_state(result)
