"""A run of ordinary modules, trained in groups whose steps overlap on a GPU."""

import gc
import math
from collections import defaultdict
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from simloss.data.dataset import Dataset
from simloss.protocols.split import Split
from simloss.training.checkpoints import State
from simloss.training.contract import Member, Outcome, Resources
from simloss.training.epochs import EpochTrainer
from simloss.training.history import History
from simloss.training.modules import recording
from simloss.training.modules.fit import Fit
from simloss.training.predicting import forward, outcome_of, test_predictions
from simloss.training.setup import SplitSetup
from simloss.training.states import outcome_from_state, outcome_state

_LARGEST_GROUP = 16
_SMALL_INPUT = 3 * 64 * 64  # one network on larger images keeps a GPU busy by itself


class Group:
    """The `Learners` of some fits, whose steps one thread hands to their streams in turn."""

    def __init__(self, fits: list[Fit]) -> None:
        self.fits, self.setups = fits, [fit.setup for fit in fits]
        self.losses: list[nn.Module] = [fit.objective for fit in fits]

    def train(self, epoch: int, rate_factor: float) -> np.ndarray:
        sizes, *_ = [fit.start_epoch(epoch, rate_factor) for fit in self.fits]
        try:
            for size in sizes:
                for fit in self.fits:
                    fit.advance(size)
            for fit in self.fits:
                fit.plan_of(epoch + 1)  # drawn while a GPU is still at work
        finally:
            if self.setups[0].device.type == "cuda":
                torch.cuda.synchronize()  # after an error too, since the memory is then given back
        return np.array([fit.mean_loss() for fit in self.fits])

    def outputs(self, part: str) -> Tensor:
        return torch.stack([forward(fit.setup, fit.network, part)[0] for fit in self.fits])

    def keep(self, members: np.ndarray) -> None:
        for member in members:
            self.fits[member].keep()

    def state(self, rows: slice) -> State:
        return _as_one_member(self.fits[rows.start].state())

    def restore(self, rows: slice, state: State) -> None:
        self.fits[rows.start].restore({name: part[0] for name, part in state.items()})

    def result(self, rows: slice, history: History) -> State:
        """The outcome, which is far smaller to keep than the weights."""
        fit = self.fits[rows.start]
        last = None if history.kept_last[0] else test_predictions(fit.setup, fit.network)
        fit.network.load_state_dict(fit.best)
        outcome = outcome_of(fit.setup, fit.network, fit.objective, fit.candidate, history, last)
        return _as_one_member(outcome_state(outcome))


def _as_one_member(state: State) -> State:
    return {name: np.asarray(array)[None] for name, array in state.items()}


class ModuleTrainer(EpochTrainer):
    repeats_together = False

    def __init__(
        self,
        first: SplitSetup,
        dataset: Dataset,
        splits: list[Split],
        resources: Resources,
        warnings: list[str],
    ) -> None:
        super().__init__(first, len(splits), resources, warnings)
        self._splits = splits
        self._records = recording.available(first.device)
        if self._records and first.feed.resident is None:
            graphs = self.spec.model.inputs == "graph"
            self._go_eager("graphs differ in size" if graphs else "the images do not fit the GPU")
        overlap = self._records and math.prod(first.feed.input_shape) <= _SMALL_INPUT
        self._group_size = resources.group_size or (_LARGEST_GROUP if overlap else 1)

        @lru_cache(self._group_size)
        def setup(split: int) -> SplitSetup:
            return SplitSetup(first.spec, dataset, splits[split], first.device) if split else first

        self._setup = setup

    def groups(self, members: list[Member], at_most: int) -> list[list[Member]]:
        by_sizes: dict[tuple[int, ...], list[Member]] = defaultdict(list)
        for member in members:
            by_sizes[self._splits[member[0]].sizes].append(member)
        largest = min(at_most, self._group_size)
        return [
            [alike[place] for place in places]
            for alike in by_sizes.values()
            for places in np.array_split(range(len(alike)), math.ceil(len(alike) / largest))
        ]

    def smaller(self, group: list[Member]) -> list[list[Member]]:
        if len(group) == 1 and self._records:  # a graph holds a second copy of a step's memory
            self._go_eager("there is too little memory to record them")
            return [group]
        return super().smaller(group)

    def start(self, members: list[Member]) -> Group:
        if self._records:
            gc.collect()  # an earlier graph must not be freed in the middle of a capture
        return Group([self._fit_of(member) for member in members])

    def outcome_of(self, member: Member, result: State, history: History) -> Outcome:
        return outcome_from_state(result)

    def _fit_of(self, member: Member) -> Fit:
        split, repeat, candidate = member
        fit = Fit(self._setup(split), repeat, self.candidates[candidate])
        if not self._records:
            return fit
        try:
            recording.record(fit)
            return fit
        except recording.NotRecordableError as error:
            self._go_eager(str(error))
        gc.collect()
        return self._fit_of(member)

    def _go_eager(self, reason: str) -> None:
        self._records, self.eager = False, reason
