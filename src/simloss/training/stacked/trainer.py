"""A run of MLPs, trained stack by stack."""

import hashlib
import itertools

import numpy as np
import torch

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.protocols.split import Split
from simloss.training.checkpoints import State
from simloss.training.contract import Outcome, Resources, Search
from simloss.training.history import History
from simloss.training.memory import similarity_bytes, usable_bytes
from simloss.training.setup import SplitSetup
from simloss.training.stacked.chunks import Chunk, plan_chunks
from simloss.training.stacked.mlp import flatten
from simloss.training.stacked.stack import BLOCK_ROWS, Stack

# On a CPU a larger stack no longer saves time: it falls out of the cache.
_CACHE_BYTES = 24 * 2**20


class StackedTrainer:
    def __init__(
        self, spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
    ) -> None:
        self.spec, self.splits, self.resources = spec, splits, resources
        self._device = torch.device(resources.device)
        self._setups = [SplitSetup(spec, dataset, split, self._device) for split in splits]
        self._scores = np.full((len(splits), spec.protocol.repeats, len(spec.candidates)), np.nan)
        self._fits: dict[tuple[int, int, int], tuple[State, History, int]] = {}

    def search(self) -> Search:
        _, repeats, candidates = self._scores.shape
        waiting = plan_chunks(self.splits, candidates, self._largest_chunk())
        while waiting:
            chunk = waiting.pop(0)
            try:
                result = self._train(chunk)
            except (torch.OutOfMemoryError, MemoryError):
                if len(chunk) == 1:
                    raise
                waiting[:0] = chunk.halves()
                continue
            history = History(self.spec, len(chunk) * repeats)
            history.restore(result)
            members = itertools.product(chunk.candidates, chunk.splits, range(repeats))
            for member, (candidate, split, repeat) in enumerate(members):
                self._scores[split, repeat, candidate] = history.scores[member]
                self._fits[split, repeat, candidate] = (result, history, member)
        return Search(self._scores)

    def outcome(self, split: int, repeat: int, candidate: int) -> Outcome:
        result, history, member = self._fits[split, repeat, candidate]
        setup = self._setups[split]
        network, objective = setup.initial(repeat)
        for number, part in enumerate(flatten(network)):
            rows, columns = part.shape  # without the stack's padding
            part.copy_(torch.tensor(result[f"kept.{number}"][member, :rows, :columns]))
        settings, epoch = self.spec.candidates[candidate], int(history.kept[member]) + 1
        return setup.outcome(network, objective, settings, epoch, history.curves(member))

    def _train(self, chunk: Chunk) -> State:
        checkpoints = self.resources.checkpoints
        piece = f"stack-{hashlib.sha256(repr(chunk).encode()).hexdigest()[:12]}"
        saved = checkpoints.restore(piece)
        if saved and "kept.0" in saved:
            return saved
        candidates = [self.spec.candidates[index] for index in chunk.candidates]
        stack = Stack([self._setups[index] for index in chunk.splits], candidates)
        try:
            if saved:
                stack.restore(saved)
            while not stack.history.finished:
                stack.epoch()
                checkpoints.offer(piece, stack.state)
                share = stack.model.members * stack.history.done / stack.history.epochs
                self.resources.progress((len(self._fits) + share) / self._scores.size)
        finally:
            stack.close()
        result = stack.result()
        checkpoints.offer(piece, lambda: result)
        return result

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
