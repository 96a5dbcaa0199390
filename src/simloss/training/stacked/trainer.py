"""A run of MLPs, trained stack by stack."""

import torch

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.protocols.split import Split
from simloss.training.checkpoints import State
from simloss.training.contract import Member, Outcome, Resources
from simloss.training.epochs import EpochTrainer
from simloss.training.history import History
from simloss.training.memory import similarity_bytes, usable_bytes
from simloss.training.setup import SplitSetup
from simloss.training.stacked.chunks import plan_chunks
from simloss.training.stacked.mlp import flatten
from simloss.training.stacked.stack import BLOCK_ROWS, Stack

# On a CPU a larger stack no longer saves time: it falls out of the cache.
_CACHE_BYTES = 24 * 2**20


class StackedTrainer(EpochTrainer):
    repeats_together = True

    def __init__(
        self, spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
    ) -> None:
        super().__init__(spec, splits, resources)
        self._device = torch.device(resources.device)
        self._setups = [SplitSetup(spec, dataset, split, self._device) for split in splits]

    def groups(self, members: list[Member], at_most: int) -> list[list[Member]]:
        # Splits of different sizes go to different stacks, so that no batch needs a mask.
        sizes = [(len(setup.split.train), len(setup.held_out)) for setup in self._setups]
        largest = min(at_most, self._largest_chunk() * self.spec.protocol.repeats)
        return plan_chunks(members, largest, lambda split, candidate: sizes[split])

    def start(self, members: list[Member]) -> Stack:
        splits, _, candidates = map(dict.fromkeys, zip(*members, strict=True))
        return Stack([self._setups[s] for s in splits], [self.candidates[c] for c in candidates])

    def outcome_of(self, member: Member, result: State, history: History) -> Outcome:
        split, repeat, candidate = member
        setup, settings = self._setups[split], self.candidates[candidate]
        network, objective = setup.initial(repeat, settings)
        for number, part in enumerate(flatten(network)):
            rows, columns = part.shape  # without the stack's padding
            part.copy_(torch.tensor(result[f"best.{number}"][:rows, :columns]))
        epoch = int(history.kept[0]) + 1
        return setup.outcome(network, objective, settings, epoch, history.curves(0))

    def _largest_chunk(self) -> int:
        """How many (split, candidate) pairs one stack may hold."""
        setup, repeats = self._setups[0], self.spec.protocol.repeats
        network, objective = setup.initial(repeat=0)
        parts = flatten(network)
        weights = sum(part.numel() for part in parts)
        units = setup.feed.input_shape[0] + sum(bias.numel() for bias in parts[1::2])
        each_step = 4 * repeats * (4 * weights + 2 * setup.batch_size * units)
        if objective.needs_features:
            each_step += similarity_bytes(setup.batch_size) // 4
        table = len(setup.targets) * setup.feed.input_shape[0]
        in_all = 4 * each_step + 4 * repeats * (2 * table + 16 * BLOCK_ROWS * units)
        largest = usable_bytes(self._device, self.resources.memory_mb) // in_all
        if self._device.type == "cpu":
            largest = min(largest, _CACHE_BYTES // each_step)
        return max(largest, 1)
