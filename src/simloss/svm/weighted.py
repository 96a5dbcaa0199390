"""The SVM with a box for each sample: SMO finds the rough shape, Newton steps finish it."""

import numpy as np

from simloss.svm.compiled import compiled
from simloss.svm.dual import Point, Problem, intercept_range, move_box, set_box
from simloss.svm.newton import ActiveSet, newton, setup_cost
from simloss.svm.smo import smo

TOLERANCE = 1e-8  # of the KKT conditions, as a share of the largest target
ROUNDING = 1e-15  # a residual is known no better than this share of the terms that it sums
LOOSEST = 1e-3  # where rounding allows no better than this share, nothing has converged
STEPS_PER_ROW = 2000
SMO_COST = 10  # of one step for each row, in the unit of `setup_cost`


@compiled
def solve_weighted(
    problem: Problem, point: Point, box: np.ndarray, active: ActiveSet
) -> tuple[int, bool]:
    """Move `point` to the optimum within `box`; returns the steps and whether it got there."""
    if still_optimal(point, box):
        set_box(problem, point, box)
        return 0, True
    move_box(problem, point, box)
    rows = len(box)
    scale = 0.0
    for target in problem.targets:
        scale = max(scale, abs(target))
    steps = spent = 0
    while True:
        size = 0.0
        for value in point.coef:
            size += abs(value)
        tolerance = max(TOLERANCE * scale, ROUNDING * size * active.spread)
        gain, cost = intercept_range(problem, point)
        if gain - cost <= 2 * tolerance or steps >= STEPS_PER_ROW * rows:
            _snap_to_bounds(point, 1e-13 * size)
            return steps, gain - cost <= 2 * tolerance <= 2 * LOOSEST * scale
        # Which method suits the kernel is not known beforehand: switch once SMO has cost as much.
        if spent > setup_cost(point, active)[0]:
            steps += newton(problem, point, active, tolerance, 20 * rows)
            spent = 0
        else:
            taken = max(smo(problem, point, tolerance, 10 + rows // 20), 1)
            steps, spent = steps + taken, spent + SMO_COST * rows * taken


@compiled
def _snap_to_bounds(point: Point, rounding: float) -> None:
    """Fix the free variables if only rounding keeps them all from a bound.

    The intercept is then not unique, and they would pin it to a chance end of its range.
    """
    coef, _, low, high = point
    nearest = np.zeros(len(coef))
    for i in range(len(coef)):
        bound = high[i] if coef[i] > 0 else low[i]
        nearest[i] = bound if 2 * abs(coef[i]) > abs(bound) else 0.0
        if abs(coef[i] - nearest[i]) > rounding:
            return
    for i in range(len(coef)):
        coef[i] = nearest[i]


@compiled
def still_optimal(point: Point, box: np.ndarray) -> bool:
    """Whether a solution stays one in a new box, because no bound that it touches has moved."""
    coef, _, low, high = point
    for i in range(len(coef)):
        old = max(high[i], -low[i])
        if abs(coef[i]) > box[i] or (abs(coef[i]) == old and box[i] != old):
            return False
    return True
