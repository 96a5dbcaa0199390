"""The gain of one run over another, on one data set."""

import math
from dataclasses import dataclass, replace

import numpy as np

from simloss.metrics import Measure
from simloss.stats.estimates import DECIMALS, Estimate, estimate


@dataclass(frozen=True)
class Sample:
    """A run's scores in one metric."""

    values: np.ndarray  # one a split, or one a repeat if there is a single split
    # Where all fits share their test rows: the mean score without each block of them.
    left_out: np.ndarray | None = None
    test_to_train: float = 0.0  # for splits that each have their own test rows
    seeded: bool = True  # false if another seed would give the same fit


def gain_of(ours: Sample, theirs: Sample, measure: Measure) -> Estimate:
    """How much better `ours` is, paired by split and by block."""
    scale = float(np.mean(theirs.values))
    gains, bounds = measure.gain(ours.values, theirs.values, scale), measure.gain_bounds
    if ours.left_out is None or theirs.left_out is None:
        return estimate(gains, test_to_train=theirs.test_to_train, bounds=bounds)
    over_fits, blocks = estimate(gains, bounds=bounds), len(ours.left_out)
    if over_fits.count == 1 and not (ours.seeded or theirs.seeded):
        over_fits = replace(over_fits, error=0.0)
    if blocks < 2 or blocks != len(theirs.left_out):
        return replace(over_fits, rows_error=math.nan)
    left_out = measure.gain(ours.left_out, theirs.left_out, scale)
    jackknife = math.sqrt((blocks - 1) * np.var(np.round(left_out - left_out[0], DECIMALS)))
    return replace(over_fits, rows_error=jackknife, blocks=blocks)
