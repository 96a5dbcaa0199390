"""Sequential minimal optimisation with second-order pair selection (Fan, Chen and Lin, 2005)."""

import numpy as np

from simloss.svm.compiled import compiled
from simloss.svm.dual import Point, Problem, shifts

FLAT = 1e-30  # stands in for the curvature between two equal rows
ROW_BITS = 0xFFFF
SNAP = 1 + 1e-12  # a variable this near its bound lands on it


@compiled
def _ranked(value: float, row: int) -> int:
    """An integer that sorts like `value` and ends in `row`.

    The compiler vectorises a maximum of integers, but no argmax of floats.
    """
    bits = int(np.float64(value).view(np.int64))
    return ((bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)) & ~ROW_BITS) | row


@compiled
def smo(problem: Problem, point: Point, tolerance: float, steps: int) -> int:
    """Improve pairs until the KKT violation is within tolerance; returns the steps taken."""
    kernel, diagonal, epsilon = problem.kernel, problem.diagonal, problem.epsilon
    coef, residual, low, high = point
    rows = len(coef)
    rise, fall = np.empty(rows), np.empty(rows)
    for k in range(rows):
        rise[k], fall[k] = shifts(coef[k], low[k], high[k], epsilon)
    gain = 0.0
    for step in range(steps):
        best = -0x7FFFFFFFFFFFFFFF
        for k in range(rows):  # measured from the last gain, so that ranking loses no digits
            best = max(best, _ranked(residual[k] + rise[k] - gain, k))
        i = best & ROW_BITS
        gain, own = residual[i] + rise[i], diagonal[i]

        best = violations = 0
        for k in range(rows):
            slope = max(gain - (residual[k] + fall[k]), 0.0)
            curvature = max(own + diagonal[k] - 2 * kernel[i, k], FLAT)
            violates = slope > tolerance
            violations += violates
            best = max(best, _ranked(slope * slope / curvature if violates else 0.0, k))
        if violations == 0:
            return step
        j = best & ROW_BITS

        # The objective has a kink at zero, so a variable stops there on its way across.
        ceiling = high[i] if coef[i] >= 0 else 0.0
        floor = low[j] if coef[j] <= 0 else 0.0
        curvature = max(own + diagonal[j] - 2 * kernel[i, j], FLAT)
        length = (gain - (residual[j] + fall[j])) / curvature
        length = min(length, ceiling - coef[i], coef[j] - floor)
        coef[i] = ceiling if length * SNAP >= ceiling - coef[i] else coef[i] + length
        coef[j] = floor if length * SNAP >= coef[j] - floor else coef[j] - length
        for k in range(rows):
            residual[k] -= length * (kernel[i, k] - kernel[j, k])
        rise[i], fall[i] = shifts(coef[i], low[i], high[i], epsilon)
        rise[j], fall[j] = shifts(coef[j], low[j], high[j], epsilon)
    return steps
