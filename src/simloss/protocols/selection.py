"""Choosing among candidates by their held-out scores."""

import numpy as np

from simloss.config.spec import Candidate
from simloss.errors import DivergedError
from simloss.metrics import Measure, merit


def choose(scores: np.ndarray, metric: Measure, *, per_split: bool) -> list[int]:
    """Each split's candidate, from (splits, repeats, candidates); a tie goes to the first."""
    means = scores.mean(axis=1)
    if not per_split:
        means = np.broadcast_to(means.mean(axis=0), means.shape)
    lost = np.flatnonzero(~np.isfinite(means).any(axis=1))
    if lost.size:
        raise DivergedError(
            f"Training diverged for every candidate on split {', '.join(map(str, lost))}. "
            "Lower trainer.lr, or check the loss for NaN."
        )
    # Rounding lets equal scores tie whatever order they were summed in.
    return np.round(merit(metric, means), 12).argmax(axis=1).tolist()


def at_edge(chosen: Candidate, candidates: list[Candidate]) -> list[str]:
    """The settings for which a wider search might do better. Two values have no inside to miss."""
    tried = {name: {candidate[name] for candidate in candidates} for name in chosen}
    return [
        name
        for name, values in tried.items()
        if len(values) > 2 and chosen[name] in (min(values), max(values)) and chosen[name]
    ]
