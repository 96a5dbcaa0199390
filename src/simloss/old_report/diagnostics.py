"""What a run's arrays say about its search and its calibration, in a few numbers."""

import warnings

import numpy as np

from simloss.metrics import measure
from simloss.metrics.calibration import apply_temperature
from simloss.metrics.probabilities import confidence_bins
from simloss.store.run import Run

Setting = float | str
# For each searched setting and each of its values, the held-out score
Searches = dict[str, dict[Setting, float]]


def searches(run: Run) -> Searches:
    """Means over splits and repeats, with the other settings at their best; NaN if it diverged."""
    grid, scores = run.config.get("grid") or {}, run.arrays.get("held_out_scores")
    if scores is None or not grid:
        return {}
    means = scores.mean(axis=(0, 1), dtype=float).reshape([len(each) for each in grid.values()])
    best = np.nanmax if measure(run.config["metric"]).higher_is_better else np.nanmin
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all diverged
        return {
            name: {value: float(best(means.take(i, axis))) for i, value in enumerate(values)}
            for axis, (name, values) in enumerate(grid.items())
            if len(values) > 1
        }


def reliability(run: Run, *, scaled: bool) -> np.ndarray | None:
    """(3, bins): the test rows, hits and summed confidence of all splits and repeats together."""
    totals = []
    for split in (choice["split"] for choice in run.choices):
        probabilities = run.arrays.get(f"probabilities_{split}")
        temperatures = run.arrays.get(f"temperatures_{split}")
        if probabilities is None or (scaled and temperatures is None):
            return None
        if scaled and temperatures is not None:
            probabilities = apply_temperature(probabilities, temperatures)
        totals.append(
            np.sum(confidence_bins(run.arrays[f"test_targets_{split}"], probabilities), 1)
        )
    return np.sum(totals, axis=0) if totals else None
