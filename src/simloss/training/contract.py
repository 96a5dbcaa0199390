"""What the trainers have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from simloss.training.checkpoints import Checkpoints

if TYPE_CHECKING:
    from simloss.training.history import History

Member = tuple[int, int, int]  # one fit: its split, repeat and candidate


@dataclass(frozen=True)
class Resources:
    """Where and how a run trains. None of it changes a result on the CPU."""

    device: str = "cpu"
    memory_mb: float | None = None  # None takes a share of what is free
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    progress: Callable[[float], None] = lambda share_done: None
    # Called after every epoch, with the members in the order of the history's rows.
    on_epoch: Callable[[Sequence[Member], "History"], None] = lambda members, history: None
    group_size: int | None = None  # modules that train side by side; None suits the device


@dataclass(frozen=True)
class Search:
    """The held-out score of every fit, as (splits, repeats, candidates).

    It is NaN where a fit diverged, or lies past `protocol.search_repeats` and is not trained yet.
    """

    scores: np.ndarray
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    """What one chosen fit makes of its split's test rows."""

    predictions: np.ndarray
    embeddings: np.ndarray | None = None
    epoch: int | None = None  # counted from 1
    curves: dict[str, np.ndarray] = field(default_factory=dict)  # `loss`, `held_out`, `test`
    measures: dict[str, float] = field(default_factory=dict)  # stored as scores, such as f_s
    model: dict[str, np.ndarray] = field(default_factory=dict)  # weights and preprocessing
    probabilities: np.ndarray | None = None  # (rows, classes)
    held_out_probabilities: np.ndarray | None = None  # of each fold's held-out rows in turn
    last_predictions: np.ndarray | None = None  # after a network's last epoch


class Trainer(Protocol):
    precision: str  # what the arithmetic really is
    eager: str  # why a GPU could not record the steps, if it could not

    def search(self) -> Search:
        """Fit every candidate on every split, reading no label outside the folds."""

    def outcome(self, split: int, repeat: int, candidate: int) -> Outcome: ...
