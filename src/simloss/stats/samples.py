"""The mean score of a run on one data set, and its gain over another run."""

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


def mean_of(sample: Sample, measure: Measure) -> Estimate:
    return _estimate(sample, measure.bounds)


def gain_of(ours: Sample, theirs: Sample, measure: Measure) -> Estimate:
    """How much better `ours` is, paired by split and by block."""
    scale = float(np.mean(theirs.values))
    left_out = None
    if ours.left_out is not None and theirs.left_out is not None:
        paired = len(ours.left_out) == len(theirs.left_out)
        left_out = measure.gain(ours.left_out, theirs.left_out, scale) if paired else np.empty(0)
    gains = measure.gain(ours.values, theirs.values, scale)
    seeded = ours.seeded or theirs.seeded
    return _estimate(Sample(gains, left_out, theirs.test_to_train, seeded), measure.gain_bounds)


def _estimate(sample: Sample, bounds: tuple[float, float]) -> Estimate:
    if sample.left_out is None:
        return estimate(sample.values, test_to_train=sample.test_to_train, bounds=bounds)
    over_fits = estimate(sample.values, bounds=bounds)
    if over_fits.count == 1 and not sample.seeded:
        over_fits = replace(over_fits, error=0.0)
    return replace(
        over_fits, rows_error=_jackknife_error(sample.left_out), blocks=len(sample.left_out)
    )


def _jackknife_error(left_out: np.ndarray) -> float:
    if len(left_out) < 2:
        return math.nan
    return math.sqrt((len(left_out) - 1) * np.var(np.round(left_out - left_out[0], DECIMALS)))
