"""Means with their uncertainty: t-tests, the correction for overlapping splits, equivalence."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

ALPHA = 0.05
# The order of summation leaves noise in the last digits, which would break true ties.
DECIMALS = 10
UNBOUNDED = (-math.inf, math.inf)

Outcome = Literal["better", "worse", "equivalent", "inconclusive"]


@dataclass(frozen=True)
class Estimate:
    """A mean with a Student's t distribution. One observation leaves `error` NaN."""

    mean: float
    error: float
    count: int
    step: float = 0.0  # between tied values; it widens intervals as a continuity correction
    bounds: tuple[float, float] = UNBOUNDED  # what the mean can be
    rows_error: float = 0.0  # from the draw of a test part that all observations share
    blocks: int = 0  # of that part, from which `rows_error` was estimated

    @property
    def interval(self) -> tuple[float, float]:
        """The two-sided 95% confidence interval."""
        return self.interval_at(ALPHA)

    def interval_at(self, alpha: float) -> tuple[float, float]:
        if self.error == self.rows_error == 0 and self.mean != 0 and 2 * 0.5**self.count > alpha:
            return math.nan, math.nan  # a few equal gains are a common accident of counted scores
        reach = self.half_width(alpha)
        low, high = np.clip([self.mean - reach, self.mean + reach], *self.bounds).tolist()
        return low, high

    def half_width(self, alpha: float) -> float:
        """Each error has its own t quantile (Banerjee, 1961).

        Welch's pooled degrees of freedom would miss a small alpha by far with three seeds.
        """
        fits, rows = (
            float(special.stdtrit(count - 1, 1 - alpha / 2)) * error if error else 0.0
            for error, count in ((self.error, self.count), (self.rows_error, self.blocks))
        )
        return math.hypot(fits, rows) + self.step / (2 * max(self.count, 1))

    @property
    def p_positive(self) -> float:
        """The one-sided p-value for a mean above zero; 1 where nothing can be tested."""
        error = math.hypot(self.error, self.rows_error)
        if math.isnan(error):
            return 1.0
        if error == 0:  # t has no value, so this is the sign test
            return 0.5**self.count if self.mean > 0 else 1.0
        count = self.count if self.error else self.blocks
        return float(special.stdtr(min(count, self.blocks or count) - 1, -self.mean / error))

    def outcome(self, margin: float, alpha: float = ALPHA) -> Outcome:
        """Read a gain's interval. Within the margin it is equivalent, even if it excludes zero."""
        low, high = self.interval_at(alpha)
        if -margin < low and high < margin:
            return "equivalent"
        if low > 0:
            return "better"
        return "worse" if high < 0 else "inconclusive"


def tie_step(values: ArrayLike) -> float:
    """The smallest distance among zero and values of which some are equal; otherwise 0."""
    sample = np.round(np.asarray(values, dtype=float), DECIMALS)
    steps = np.diff(np.union1d(sample, 0))
    return float(steps.min()) if steps.size and len(set(sample)) < len(sample) else 0.0


def estimate(
    values: ArrayLike, *, test_to_train: float = 0.0, bounds: tuple[float, float] = UNBOUNDED
) -> Estimate:
    """The mean of independent values, or of one value for each of several overlapping splits.

    Splits share training rows, so their variance is scaled by 1/n + test rows / training rows
    in place of 1/n (Nadeau and Bengio, 2003).
    """
    sample = np.round(np.asarray(values, dtype=float), DECIMALS)
    count = len(sample)
    if count < 2:
        return Estimate(float(sample[0]) if count else math.nan, math.nan, count, bounds=bounds)
    variance = np.var(sample - sample[0], ddof=1)  # shifted, so that equal values give exactly 0
    error = math.sqrt(variance * (1 / count + test_to_train))
    return Estimate(float(sample.mean()), error, count, bounds=bounds)
