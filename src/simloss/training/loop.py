"""The training loop for every network that is not trained in a stack."""

import copy
import itertools
from dataclasses import dataclass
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
from simloss.training.contract import Outcome, Resources, Search
from simloss.training.history import History
from simloss.training.setup import SplitSetup, cut
from simloss.training.states import outcome_from_state, outcome_state, section, tensors_state


def make_optimizer(
    parameters: list[nn.Parameter], trainer: TrainerSpec, candidate: Candidate
) -> torch.optim.Optimizer:
    shared: dict[str, Any] = {"lr": candidate["lr"], "weight_decay": candidate["weight_decay"]}
    if trainer.optimizer == "sgd":
        return torch.optim.SGD(parameters, momentum=trainer.momentum, **shared)
    adam = torch.optim.AdamW if trainer.optimizer == "adamw" else torch.optim.Adam
    return adam(parameters, betas=(trainer.betas[0], trainer.betas[1]), fused=True, **shared)


@dataclass
class Learner:
    network: Network
    objective: Objective
    optimizer: torch.optim.Optimizer
    knob: float = 1.0
    bfloat16: bool = False

    def step(self, inputs: Any, targets: Tensor, features: Tensor | None) -> Tensor:
        with torch.autocast(targets.device.type, torch.bfloat16, enabled=self.bfloat16):
            embeddings = self.network.encoder(inputs)
            loss = self.objective(
                Batch(embeddings, self.network.head, targets, features, self.knob)
            )
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.detach()


class _Fit:
    """One network, from its initial weights to its outcome."""

    def __init__(self, setup: SplitSetup, repeat: int, candidate: Candidate) -> None:
        self.setup, self.repeat, self.candidate = setup, repeat, candidate
        network, objective = setup.initial(repeat)
        self.trained = nn.ModuleDict({"network": network, "objective": objective})
        optimizer = make_optimizer(list(self.trained.parameters()), setup.trainer, candidate)
        knob, bfloat16 = setup.knob(objective, candidate), setup.trainer.precision == "bfloat16"
        self.learner = Learner(network, objective, optimizer, knob, bfloat16)
        self.history = History(setup.spec, members=1)
        self.best = copy.deepcopy(network.state_dict())

    def epoch(self) -> None:
        setup, network = self.setup, self.learner.network
        place = (setup.spec.seed, setup.split.index, self.repeat, self.history.done)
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
        predictions, _ = setup.evaluate(network, setup.held_out)
        loss = np.array([torch.stack(losses).mean().item()])
        if self.history.record(loss, setup.dataset.targets[setup.held_out], predictions)[0]:
            self.best = copy.deepcopy(network.state_dict())

    def outcome(self) -> Outcome:
        network, history = self.learner.network, self.history
        network.load_state_dict(self.best)
        epoch = int(history.kept[0]) + 1
        objective = self.learner.objective
        return self.setup.outcome(network, objective, self.candidate, epoch, history.curves(0))

    def state(self) -> State:
        state = self.history.state() | tensors_state("best", self.best)
        state |= tensors_state("trained", self.trained.state_dict())
        for index, moments in self.learner.optimizer.state_dict()["state"].items():
            state |= tensors_state(f"optimizer.{index}", moments)
        return state

    def restore(self, state: State) -> None:
        def tensors(prefix: str) -> dict[str, Tensor]:
            return {name: torch.tensor(array) for name, array in section(state, prefix).items()}

        self.history.restore(state)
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


class LoopTrainer:
    def __init__(
        self, spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
    ) -> None:
        self.spec, self.dataset, self.splits, self.resources = spec, dataset, splits, resources
        self._scores = np.full((len(splits), spec.protocol.repeats, len(spec.candidates)), np.nan)
        self._outcomes: dict[tuple[int, int, int], Outcome] = {}

    def search(self) -> Search:
        _, repeats, candidates = self._scores.shape
        for split in self.splits:
            setup = SplitSetup(self.spec, self.dataset, split, torch.device(self.resources.device))
            for repeat, candidate in itertools.product(range(repeats), range(candidates)):
                member = (split.index, repeat, candidate)
                state = self._train(setup, member)
                self._scores[member] = state["score"]
                self._outcomes[member] = outcome_from_state(state)
        return Search(self._scores)

    def outcome(self, split: int, repeat: int, candidate: int) -> Outcome:
        return self._outcomes[split, repeat, candidate]

    def _train(self, setup: SplitSetup, member: tuple[int, int, int]) -> State:
        """A fit's score and outcome, which are far smaller to keep than its weights."""
        checkpoints, piece = self.resources.checkpoints, "fit-{}-{}-{}".format(*member)
        saved = checkpoints.restore(piece)
        if saved and "score" in saved:
            return saved
        fit = _Fit(setup, member[1], self.spec.candidates[member[2]])
        if saved:
            fit.restore(saved)
        while not fit.history.finished:
            fit.epoch()
            checkpoints.offer(piece, fit.state)
            done = len(self._outcomes) + fit.history.done / fit.history.epochs
            self.resources.progress(done / self._scores.size)
        final = {"score": np.asarray(fit.history.scores[0]), **outcome_state(fit.outcome())}
        checkpoints.offer(piece, lambda: final)
        return final
