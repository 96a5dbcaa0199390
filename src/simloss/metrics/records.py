"""What is known of a stored number: how to show it, judge it and compute it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simloss.config.spec import Task
from simloss.metrics.calibration import apply_temperature, fit_temperature

Output = Literal[
    "predictions",
    "probabilities",
    "scaled_probabilities",
    "last_predictions",  # after the last epoch, whichever was chosen
    "head_predictions",  # of the rows of the most frequent classes
    "tail_predictions",
    "neighbours",  # the label of the nearest other test row in the embedding
]


@dataclass(frozen=True)
class Measure:
    """How to show and judge a number that runs store."""

    name: str
    label: str
    higher_is_better: bool = True
    margin: float = 0.01  # the largest gain that counts as none
    relative: bool = False  # on each data set's own scale, so gains are shares of the baseline
    ranked: bool = True  # false if neither more nor less is better
    digits: int = 4
    bounds: tuple[float, float] = (-math.inf, math.inf)

    def gain(self, ours: np.ndarray, theirs: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
        """Positive where ours is better; if it is relative, as a share of `scale`."""
        gains = ours - theirs if self.higher_is_better else theirs - ours
        return gains / np.maximum(np.abs(scale), np.finfo(float).eps) if self.relative else gains

    @property
    def gain_bounds(self) -> tuple[float, float]:
        low, high = self.bounds
        if not self.relative:
            return low - high, high - low
        lose = 1.0 if low >= 0 else math.inf  # no more than all of the baseline's score
        return (-lose, math.inf) if self.higher_is_better else (-math.inf, lose)

    @property
    def margin_in_words(self) -> str:
        return f"{self.margin:.0%} of the baseline's" if self.relative else f"{self.margin:g}"


@dataclass(frozen=True, kw_only=True)
class Metric(Measure):
    """A function of the targets and of one of a fit's outputs."""

    function: Callable[[np.ndarray, np.ndarray], np.ndarray]
    tasks: tuple[Task, ...] = ("classification",)
    takes: Output = "predictions"

    @property
    def needs_probabilities(self) -> bool:
        return self.takes in ("probabilities", "scaled_probabilities")

    @property
    def scaled(self) -> bool:
        return self.takes == "scaled_probabilities"

    def __call__(self, targets: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Score held-out rows. A scaled metric fits its temperature on them."""
        if self.scaled:
            outputs = apply_temperature(outputs, fit_temperature(targets, outputs))
        return self.function(targets, outputs)
