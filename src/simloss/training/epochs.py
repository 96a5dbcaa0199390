"""The epoch driver: curves, the choice of epoch, divergence and resuming, for every network."""

import gc
import itertools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import Protocol

import numpy as np
import torch

from simloss.config.spec import RunSpec
from simloss.training.checkpoints import State
from simloss.training.contract import Member, Outcome, Resources, Search
from simloss.training.history import History
from simloss.training.schedule import rate_factor


class Learners(Protocol):
    """Networks that take their steps together. Every array has a leading row for each member."""

    held_out_targets: np.ndarray

    def train(self, epoch: int, rate_factor: float) -> np.ndarray:
        """Take one epoch's steps, and give their mean loss."""

    def held_out_predictions(self) -> np.ndarray: ...

    def keep(self, members: np.ndarray) -> None:
        """Remember the present weights of these members, given by their positions."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...

    def result(self, history: History) -> State:
        """What `outcome` will need of the finished fits."""


class EpochTrainer(ABC):
    """A checkpoint holds members that always train together, so it outlives any other grouping."""

    repeats_together: bool

    def __init__(
        self, spec: RunSpec, splits: int, resources: Resources, warnings: list[str]
    ) -> None:
        assert spec.trainer is not None
        self.spec, self.trainer, self.resources = spec, spec.trainer, resources
        self.candidates, self._warnings = spec.candidates, warnings
        self._scores = np.full((splits, spec.protocol.repeats, len(self.candidates)), np.nan)
        self._together = spec.protocol.repeats if self.repeats_together else 1
        self._results: dict[Member, State] = {}

    @abstractmethod
    def groups(self, members: list[Member], at_most: int) -> list[list[Member]]:
        """Members that can step together, with the repeats of a split and candidate in a row."""

    @abstractmethod
    def start(self, members: list[Member]) -> Learners: ...

    @abstractmethod
    def outcome_of(self, member: Member, result: State, history: History) -> Outcome: ...

    def search(self) -> Search:
        saved: dict[str, State] = {}
        by_epochs_done: dict[int, list[Member]] = defaultdict(list)
        splits, repeats, candidates = map(range, self._scores.shape)
        members = [(s, r, c) for s, c, r in itertools.product(splits, candidates, repeats)]
        for name, rows in self._pieces(members).items():
            state = self.resources.checkpoints.restore(name)
            if state is None:
                by_epochs_done[0] += members[rows]
            elif "finished" in state:
                self._finish(members[rows], state)
            else:
                saved[name] = state
                by_epochs_done[int(state["history.done"][0])] += members[rows]
        waiting = [g for alike in by_epochs_done.values() for g in self.groups(alike, len(alike))]
        while waiting:
            group = waiting.pop(0)
            try:
                self._finish(group, self._train(group, saved))
                continue
            except (torch.OutOfMemoryError, MemoryError):
                if len(group) == self._together:
                    raise
            self.resources.checkpoints.withdraw(self._pieces(group))  # they stopped in mid-epoch
            gc.collect()  # a stack's steps refer back to it
            waiting[:0] = self.groups(group, len(group) // 2)
        return Search(self._scores, self._warnings)

    def outcome(self, split: int, repeat: int, candidate: int) -> Outcome:
        result = self._results[split, repeat, candidate]
        history = History(self.spec, members=1)
        history.restore(result)
        own = {name: rows[0] for name, rows in result.items()}
        return self.outcome_of((split, repeat, candidate), own, history)

    def _train(self, members: list[Member], saved: dict[str, State]) -> State:
        learners, history = self.start(members), History(self.spec, len(members))
        pieces = self._pieces(members)
        if states := [saved[name] for name in pieces if name in saved]:
            state = {name: np.concatenate([each[name] for each in states]) for name in states[0]}
            history.restore(state)
            learners.restore(state)
        while not history.finished:
            loss = learners.train(history.done, rate_factor(self.trainer, history.done))
            best = history.record(loss, learners.held_out_targets, learners.held_out_predictions())
            if best.any():
                learners.keep(np.flatnonzero(best))
            self._offer(pieces, lambda: history.state() | learners.state())
            self.resources.on_epoch(members, history)
            done = len(self._results) + len(members) * history.done / history.epochs
            self.resources.progress(done / self._scores.size)
        result = history.state() | learners.result(history) | {"finished": np.ones(len(members))}
        self._offer(pieces, lambda: result)
        return result

    def _finish(self, members: list[Member], result: State) -> None:
        history = History(self.spec, len(members))
        history.restore(result)
        for row, (member, score) in enumerate(zip(members, history.scores, strict=True)):
            self._scores[member] = score
            self._results[member] = _rows(lambda: result, slice(row, row + 1))

    def _pieces(self, members: list[Member]) -> dict[str, slice]:
        """Each checkpoint's name, and the positions of its members."""
        size = self._together
        return {
            "fit-{}-{}-{}".format(*members[start]): slice(start, start + size)
            for start in range(0, len(members), size)
        }

    def _offer(self, pieces: dict[str, slice], state: Callable[[], State]) -> None:
        once = cache(state)
        offers = {name: partial(_rows, once, rows) for name, rows in pieces.items()}
        self.resources.checkpoints.offer(offers)


def _rows(state: Callable[[], State], rows: slice) -> State:
    return {name: array[rows] for name, array in state().items()}
