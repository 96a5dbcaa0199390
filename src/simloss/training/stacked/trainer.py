"""A run of MLPs, trained stack by stack."""

import itertools
from collections.abc import Hashable

import numpy as np
import torch

from simloss.training.attributes import settings_of
from simloss.training.checkpoints import State
from simloss.training.contract import Member, Outcome, Resources
from simloss.training.devices import usable_bytes
from simloss.training.epochs import EpochTrainer
from simloss.training.history import History
from simloss.training.predicting import outcome_of, test_predictions
from simloss.training.setup import SplitSetup, similarity_bytes
from simloss.training.stacked.blocks import BLOCK_ROWS
from simloss.training.stacked.chunks import plan_chunks
from simloss.training.stacked.evaluation import Evaluation, choose_evaluation
from simloss.training.stacked.layout import Layout
from simloss.training.stacked.objectives import trained_parameters
from simloss.training.stacked.stack import Stack

_CACHE_BYTES = 24 * 2**20  # a larger stack no longer saves time: it falls out of the cache


class StackedTrainer(EpochTrainer):
    repeats_together = True

    def __init__(self, setups: list[SplitSetup], resources: Resources, warnings: list[str]) -> None:
        super().__init__(setups[0], len(setups), resources, warnings)
        self._setups = setups
        self._layout = Layout(setups[0].network(repeat=0))
        self._evaluations: list[Evaluation] = []  # for each candidate
        self._kinds: dict[tuple[int, int], Hashable] = {}  # equal for those that can share a stack
        self._sort_members()

    def groups(self, members: list[Member], at_most: int) -> list[list[Member]]:
        largest = min(at_most, self._largest_stack())
        return plan_chunks(members, largest, lambda split, candidate: self._kinds[split, candidate])

    def start(self, members: list[Member]) -> Stack:
        splits, _, candidates = (list(dict.fromkeys(part)) for part in zip(*members, strict=True))
        return Stack(
            [self._setups[split] for split in splits],
            [self.candidates[candidate] for candidate in candidates],
            [self._setups[s].objective(r, self.candidates[c]) for s, r, c in members],
            self._evaluations[candidates[0]],
        )

    def outcome_of(self, member: Member, result: State, history: History) -> Outcome:
        split, repeat, candidate = member
        setup, settings = self._setups[split], self.candidates[candidate]
        network, objective = setup.initial(repeat, settings)

        def load(weights: np.ndarray) -> None:
            for kept, part in self._layout.pairs(torch.tensor(weights), network):
                part.copy_(kept)

        load(result["last"])
        last = None if history.kept_last[0] else test_predictions(setup, network)
        load(result["best"])
        return outcome_of(setup, network, objective, settings, history, last)

    def _sort_members(self) -> None:
        repeats, chosen = range(self.spec.protocol.repeats), {}
        for number, candidate in enumerate(self.candidates):
            objectives = [[s.objective(r, candidate) for r in repeats] for s in self._setups]
            settings = [tuple(map(settings_of, of_split)) for of_split in objectives]
            if (key := (settings[0], candidate.get("mixup"))) not in chosen:
                alike = len(set(itertools.chain(*settings))) == 1
                chosen[key] = choose_evaluation(self._setups[0], candidate, alike=alike)
            self._evaluations.append(evaluation := chosen[key])
            for split, setup in enumerate(self._setups):
                shapes = tuple(part.shape for part in trained_parameters(objectives[split][0]))
                shared = shapes if evaluation.mode == "looped" else settings[split]
                # Splits of different sizes go to different stacks, so that no batch needs a mask.
                self._kinds[split, number] = setup.split.sizes, evaluation, shared, key[1]

    def _largest_stack(self) -> int:
        """How many members fit into the memory and into the cache."""
        setup, weights, units = self._setups[0], self._layout.weights, self._layout.units
        each_step = 4 * (4 * weights + 2 * setup.step_rows * units)
        if setup.objective(repeat=0).needs_features:
            each_step += similarity_bytes(setup.step_rows) // 4 // self.spec.protocol.repeats
        table = len(setup.targets) * setup.feed.input_shape[0]
        in_all = 4 * each_step + 4 * (2 * table + 16 * BLOCK_ROWS * units)
        largest = usable_bytes(setup.device, self.resources.memory_mb) // in_all
        return max(min(largest, _CACHE_BYTES // each_step), 1)
