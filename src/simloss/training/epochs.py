"""The epoch driver: curves, the choice of epoch, divergence and resuming, for every network."""

import gc
import itertools
from abc import ABC, abstractmethod
from collections import defaultdict
from functools import partial
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from simloss.metrics import METRICS, Metric, metric_of
from simloss.training.attributes import unsaved_state_of
from simloss.training.checkpoints import State
from simloss.training.contract import Member, Outcome, Resources, Search
from simloss.training.history import History
from simloss.training.predicting import predictions, probabilities
from simloss.training.schedule import rate_factor
from simloss.training.setup import SplitSetup


class Learners(Protocol):
    """Networks that take their steps together. Every array has a leading row for each member."""

    setups: list[SplitSetup]  # one for each member
    losses: list[nn.Module]  # those that may change as they train

    def train(self, epoch: int, rate_factor: float) -> np.ndarray:
        """Take one epoch's steps, and give their mean loss."""

    def outputs(self, part: str) -> Tensor:
        """For the `held_out` or the `test` rows, without dropout."""

    def keep(self, members: np.ndarray) -> None:
        """Remember the present weights of these members, given by their positions."""

    def state(self, rows: slice) -> State: ...

    def restore(self, rows: slice, state: State) -> None: ...

    def result(self, rows: slice, history: History) -> State:
        """What `outcome` will need of these finished members, whose history this is."""


class EpochTrainer(ABC):
    """A checkpoint holds members that always train together, so it outlives any other grouping."""

    repeats_together: bool
    eager = ""

    def __init__(
        self, first: SplitSetup, splits: int, resources: Resources, warnings: list[str]
    ) -> None:
        self.spec, self.trainer, self.precision = first.spec, first.trainer, first.precision
        self.candidates, self.resources, self.warnings = self.spec.candidates, resources, warnings
        repeats = self.spec.protocol.repeats
        self._scores = np.full((splits, repeats, len(self.candidates)), np.nan)
        self._together = repeats if self.repeats_together else 1
        self._searched = max(self.spec.protocol.choosing_repeats, self._together)
        self._fits = splits * (self._searched * len(self.candidates) + repeats - self._searched)
        self._results: dict[Member, State] = {}

    @abstractmethod
    def groups(self, members: list[Member], at_most: int) -> list[list[Member]]:
        """Members that can step together, with the repeats of a split and candidate in a row."""

    @abstractmethod
    def start(self, members: list[Member]) -> Learners: ...

    @abstractmethod
    def outcome_of(self, member: Member, result: State, history: History) -> Outcome: ...

    def smaller(self, group: list[Member]) -> list[list[Member]]:
        """What to try when a group has run out of memory; nothing if it cannot shrink."""
        return self.groups(group, len(group) // 2) if len(group) > self._together else []

    def search(self) -> Search:
        splits, _, candidates = map(range, self._scores.shape)
        product = itertools.product(splits, candidates, range(self._searched))
        self._fit([(split, repeat, candidate) for split, candidate, repeat in product])
        return Search(self._scores, self.warnings)

    def outcome(self, split: int, repeat: int, candidate: int) -> Outcome:
        if (split, repeat, candidate) not in self._results:
            repeats = range(self._searched, self.spec.protocol.repeats)
            self._fit([(split, other, candidate) for other in repeats])
        result = self._results[split, repeat, candidate]
        own = {name: rows[0] for name, rows in result.items()}
        return self.outcome_of((split, repeat, candidate), own, History.of(self.spec, result))

    def _fit(self, members: list[Member]) -> None:
        saved: dict[str, State] = {}
        by_epochs_done: dict[int, list[Member]] = defaultdict(list)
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
                self._train(group, saved)
                continue
            except (torch.OutOfMemoryError, MemoryError):
                if not (smaller := self.smaller(group)):
                    raise
            self.resources.checkpoints.withdraw(self._pieces(group))  # they stopped in mid-epoch
            gc.collect()
            waiting[:0] = smaller

    def _train(self, members: list[Member], saved: dict[str, State]) -> None:
        learners, history = self.start(members), History(self.spec, len(members))
        pieces, checkpoints = self._pieces(members), self.resources.checkpoints
        for name in pieces.keys() & saved.keys():
            history.restore(pieces[name], saved[name])
            learners.restore(pieces[name], saved[name])

        at_start = list(map(unsaved_state_of, learners.losses))

        def state(rows: slice) -> State:
            return history.state(rows) | learners.state(rows)

        chosen_by = metric_of(self.spec)
        shown = METRICS["accuracy" if learners.setups[0].classifies else "mse"]
        while not history.finished:
            loss = learners.train(history.done, rate_factor(self.trainer, history.done))
            if self.spec.protocol.test_curve:
                history.test[:, history.done], _ = _score(learners, "test", shown)
            best = history.record(loss, *_score(learners, "held_out", chosen_by))
            if best.any():
                learners.keep(np.flatnonzero(best))
            if at_start == list(map(unsaved_state_of, learners.losses)):
                checkpoints.offer({name: partial(state, rows) for name, rows in pieces.items()})
            else:  # it would resume as another loss, so an interruption starts it again
                checkpoints.withdraw(pieces)
            self.resources.on_epoch(members, history)
            done = len(self._results) + len(members) * history.done / history.epochs
            self.resources.progress(done / self._fits)
        results = {}
        for name, rows in pieces.items():
            result = history.state(rows) | {"finished": np.ones(self._together)}
            results[name] = result | learners.result(rows, History.of(self.spec, result))
        checkpoints.offer({name: result.copy for name, result in results.items()})
        for name, rows in pieces.items():
            self._finish(members[rows], results[name])

    def _finish(self, members: list[Member], result: State) -> None:
        scores = History.of(self.spec, result).scores
        for row, (member, score) in enumerate(zip(members, scores, strict=True)):
            self._scores[member] = score
            self._results[member] = {name: part[row : row + 1] for name, part in result.items()}

    def _pieces(self, members: list[Member]) -> dict[str, slice]:
        """Each checkpoint's name, and the positions of its members."""
        size = self._together
        return {
            "fit-{}-{}-{}".format(*members[start]): slice(start, start + size)
            for start in range(0, len(members), size)
        }


def _score(learners: Learners, part: str, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    """Each member's score on a part, and whether all its predictions there are finite."""
    setups = learners.setups
    if not len(setups[0].parts[part]):
        return np.full(len(setups), np.nan), np.full(len(setups), True)
    outputs = learners.outputs(part)
    values = probabilities(outputs) if metric.needs_probabilities else predictions(outputs, setups)
    targets = np.stack([setup.seen_targets[setup.parts[part]] for setup in setups])
    with np.errstate(all="ignore"):
        return metric(targets, values), np.isfinite(values).reshape(len(setups), -1).all(-1)
