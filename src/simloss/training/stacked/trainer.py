"""A run of MLPs, trained stack by stack."""

import itertools
from collections.abc import Hashable

import torch

from simloss.training.checkpoints import State
from simloss.training.contract import Member, Outcome, Resources
from simloss.training.epochs import EpochTrainer
from simloss.training.history import History
from simloss.training.memory import similarity_bytes, usable_bytes
from simloss.training.setup import SplitSetup
from simloss.training.stacked.calling import choose_calling, settings_of
from simloss.training.stacked.chunks import plan_chunks
from simloss.training.stacked.compiled_stack import CompiledStack
from simloss.training.stacked.layout import Layout
from simloss.training.stacked.objectives import Calling
from simloss.training.stacked.stack import BLOCK_ROWS, Stack
from simloss.training.stacked.torch_stack import TorchStack

# On a CPU a larger stack no longer saves time: it falls out of the cache.
_CACHE_BYTES = 24 * 2**20


class StackedTrainer(EpochTrainer):
    repeats_together = True

    def __init__(self, setups: list[SplitSetup], resources: Resources, warnings: list[str]) -> None:
        super().__init__(setups[0].spec, len(setups), resources, warnings)
        self._setups = setups
        self._layout = Layout(setups[0].network(repeat=0))
        self._kinds: dict[tuple[int, int], tuple[Calling | None, Hashable]] = {}
        self._plan_calls()

    @property
    def can_train(self) -> bool:
        return all(calling for calling, _ in self._kinds.values())

    def _plan_calls(self) -> None:
        """How each (split, candidate) calls its loss, and whose module it can share."""
        repeats, callings = range(self.spec.protocol.repeats), {}
        for number, candidate in enumerate(self.candidates):
            settings = [
                tuple(settings_of(setup.objective(repeat, candidate)) for repeat in repeats)
                for setup in self._setups
            ]
            if (key := settings[0]) not in callings:
                alike = len(set(itertools.chain(*settings))) == 1
                callings[key] = choose_calling(self._setups[0], candidate, alike=alike)
            calling = callings[key]
            shares = calling and calling.how != "one by one"
            for split, own in enumerate(settings):
                self._kinds[split, number] = calling, own if shares else None

    def groups(self, members: list[Member], at_most: int) -> list[list[Member]]:
        # Splits of different sizes go to different stacks, so that no batch needs a mask.
        sizes = [(len(setup.split.train), len(setup.held_out)) for setup in self._setups]
        largest = min(at_most, self._largest_stack())
        return plan_chunks(members, largest, lambda s, c: (sizes[s], self._kinds[s, c]))

    def start(self, members: list[Member]) -> Stack:
        splits, _, candidates = (list(dict.fromkeys(part)) for part in zip(*members, strict=True))
        calling, _ = self._kinds[splits[0], candidates[0]]
        assert calling is not None
        compiles = self._setups[0].device.type == "cpu" and not self.trainer.clip_norm
        return (CompiledStack if compiles else TorchStack)(
            [self._setups[split] for split in splits],
            [self.candidates[candidate] for candidate in candidates],
            [self._setups[s].objective(r, self.candidates[c]) for s, r, c in members],
            calling,
        )

    def outcome_of(self, member: Member, result: State, history: History) -> Outcome:
        split, repeat, candidate = member
        setup, settings = self._setups[split], self.candidates[candidate]
        network, objective = setup.initial(repeat, settings)
        for kept, part in self._layout.pairs(torch.tensor(result["best"]), network):
            part.copy_(kept)
        epoch = int(history.kept[0]) + 1
        return setup.outcome(network, objective, settings, epoch, history.curves(0))

    def _largest_stack(self) -> int:
        """How many members fit into the memory, and on a CPU into its cache."""
        setup, weights, units = self._setups[0], self._layout.weights, self._layout.units
        each_step = 4 * (4 * weights + 2 * setup.batch_size * units)
        if setup.objective(repeat=0).needs_features:
            each_step += similarity_bytes(setup.batch_size) // 4 // self.spec.protocol.repeats
        table = len(setup.targets) * setup.feed.input_shape[0]
        in_all = 4 * each_step + 4 * (2 * table + 16 * BLOCK_ROWS * units)
        largest = usable_bytes(setup.device, self.resources.memory_mb) // in_all
        if setup.device.type == "cpu":
            largest = min(largest, _CACHE_BYTES // each_step)
        return max(largest, 1)
