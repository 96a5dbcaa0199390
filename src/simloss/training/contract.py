"""What the three trainers have in common."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.protocols.split import Split
from simloss.training.checkpoints import Checkpoints

if TYPE_CHECKING:
    from collections.abc import Callable


@dataclass(frozen=True)
class Resources:
    """Where and how a run trains. None of it changes a result on the CPU."""

    device: str = "cpu"
    memory_mb: float | None = None  # None takes a share of what is free
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    progress: "Callable[[float], None]" = lambda share_done: None


@dataclass(frozen=True)
class Search:
    """The held-out score of every fit, as (splits, repeats, candidates); NaN where it diverged."""

    scores: np.ndarray
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    """What one chosen fit makes of its split's test rows."""

    predictions: np.ndarray
    embeddings: np.ndarray | None = None
    epoch: int | None = None  # counted from 1
    curves: dict[str, np.ndarray] = field(default_factory=dict)  # `loss`, `held_out` by epoch
    measures: dict[str, float] = field(default_factory=dict)  # stored as scores, such as f_s
    model: dict[str, np.ndarray] = field(default_factory=dict)  # weights and preprocessing


class Trainer(Protocol):
    def __init__(
        self, spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
    ) -> None: ...

    def search(self) -> Search:
        """Fit every candidate on every split, reading no label outside the folds."""

    def outcome(self, split: int, repeat: int, candidate: int) -> Outcome: ...
