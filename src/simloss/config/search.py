"""A run's candidates: every combination of a grid, or seeded random draws from it."""

import itertools
import random
from dataclasses import dataclass
from typing import Any

from pydantic import FiniteFloat

Candidate = dict[str, float]
Grid = dict[str, list[Any] | dict[str, Any]]  # each setting's values, or the keys of a Range


@dataclass(frozen=True)
class Range:
    low: FiniteFloat
    high: FiniteFloat
    log: bool = False

    def at(self, share: float) -> float:
        """The value that lies `share` of the way from `low` to `high`, to four digits."""
        if self.log:
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + (self.high - self.low) * share
        return min(max(float(f"{value:.4g}"), self.low), self.high)


def candidates(grid: Grid, trials: int | None, seed: int) -> list[Candidate]:
    """Without trials, the last setting changes fastest."""
    if trials is None:
        rows: Any = itertools.product(*grid.values())
    else:
        rows = zip(*(_draws(name, grid[name], trials, seed) for name in grid), strict=True)
    return [dict(zip(grid, values, strict=True)) for values in rows]


def _draws(name: str, values: list[Any] | dict[str, Any], trials: int, seed: int) -> list[Any]:
    """One draw from each of `trials` equal strata, shuffled: a Latin hypercube.

    The stream depends on the setting's name alone, so every loss tries the same learning rates.
    """
    stream = random.Random(f"{seed} {name}")
    shares = [(stratum + stream.random()) / trials for stratum in range(trials)]
    shares.sort(key=lambda _: stream.random())
    if isinstance(values, dict):
        return [Range(**values).at(share) for share in shares]
    return [values[int(share * len(values))] for share in shares]
