"""An active-set method, which finishes in a few steps where SMO would zigzag for millions.

Each round frees the worst violators of the KKT conditions and takes Newton steps on the free
variables, fixing each one that meets a bound, until a whole step fits.
"""

from typing import NamedTuple

import numpy as np

from simloss.svm import cholesky
from simloss.svm.compiled import add_rows, compiled, dot
from simloss.svm.dual import Point, Problem, intercept_range, is_free, shifts

ONES, SLOPES = 0, 1


class ActiveSet(NamedTuple):
    """The free variables and their factor, kept from one problem to the next on one kernel."""

    free: np.ndarray  # their rows, in the factor's order
    size: np.ndarray  # (1,): how many they are
    side: np.ndarray  # by row: the sign that a free variable keeps, 0 for a fixed one
    factor: np.ndarray
    solved: np.ndarray  # (2, rows): forward solutions for a vector of ones and for the slopes
    spread: float

    @classmethod
    def empty(cls, problem: Problem) -> "ActiveSet":
        rows = len(problem.targets)
        return cls(
            np.empty(rows, np.int64),
            np.zeros(1, np.int64),
            np.zeros(rows),
            np.empty((rows, (rows + 7) // 16 * 16 + 8)),  # an odd number of cache lines a row
            np.zeros((2, rows)),
            cholesky.spread_of(problem.kernel, problem.diagonal),
        )


@compiled
def setup_cost(point: Point, active: ActiveSet) -> tuple[float, bool]:
    """The work of factorising the point's free variables, and whether updating is the cheaper way.

    One update costs size^2, a new factor as much as `afresh` updates, and a visit about ten more.
    """
    size = changes = 0
    for i in range(len(point.coef)):
        free = is_free(point.coef[i], point.low[i], point.high[i])
        size += free
        changes += free != (active.side[i] != 0)
    afresh = 20 + size / 20
    return (min(changes, afresh) + 10) * size**2, changes < afresh


@compiled
def _update_active_set(problem: Problem, point: Point, active: ActiveSet) -> int:
    """Make the active set that of `point`; returns its size, or 0 if the kernel has no factor."""
    coef, _, low, high = point
    updating = setup_cost(point, active)[1]
    size = active.size[0]
    for place in range(size - 1, -1, -1):
        row = active.free[place]
        if not updating:
            active.side[row], size = 0.0, place
        elif not is_free(coef[row], low[row], high[row]):
            _fix_at_bound(active, place, size)
            size -= 1
    for row in range(len(coef)):
        if is_free(coef[row], low[row], high[row]):
            if active.side[row] == 0:
                active.free[size] = row
                if updating:
                    cholesky.append(
                        active.factor,
                        active.solved,
                        problem.kernel,
                        active.free,
                        size,
                        active.spread,
                    )
                size += 1
            active.side[row] = np.sign(coef[row])
    if updating or cholesky.factorise(
        active.factor, problem.kernel, active.free, size, active.spread
    ):
        return size
    active.side.fill(0.0)
    return 0


@compiled
def _fix_at_bound(active: ActiveSet, place: int, size: int) -> None:
    active.side[active.free[place]] = 0.0
    for k in range(place, size - 1):
        active.free[k] = active.free[k + 1]
    cholesky.remove(active.factor, active.solved, place, size)


@compiled
def newton(problem: Problem, point: Point, active: ActiveSet, tolerance: float, steps: int) -> int:
    """Step until the tolerance is met or rounding stops the descent; returns the steps taken."""
    coef = point.coef
    size = _update_active_set(problem, point, active)
    taken, freeing = 0, False  # the first round only settles the variables that are free already
    while taken < steps and size > 0:
        intercept = _solve_sides(problem, point, active, size)
        if freeing:
            size = _free_violators(problem, point, active, size, intercept, tolerance)
        start = coef.copy()
        blocked = True
        while blocked and size > 1:
            blocked = _step(point, active, size)
            size -= blocked
            taken += 1
        if not _accept(problem, point, start) and freeing:
            break
        freeing = True
        gain, cost = intercept_range(problem, point)
        if gain - cost <= tolerance:
            break
    active.size[0] = size
    return taken


@compiled
def _solve_sides(problem: Problem, point: Point, active: ActiveSet, size: int) -> float:
    """Renew the forward solutions from the residuals; returns the intercept that they imply."""
    ones, slopes = active.solved[ONES, :size], active.solved[SLOPES, :size]
    intercept = 0.0
    for k in range(size):
        row = active.free[k]
        ones[k], slopes[k] = 1.0, point.residual[row] - problem.epsilon * active.side[row]
        intercept += slopes[k] / size
    for k in range(size):
        slopes[k] -= intercept
    cholesky.solve_forward(active.factor, ones)
    cholesky.solve_forward(active.factor, slopes)
    return intercept


@compiled
def _free_violators(
    problem: Problem,
    point: Point,
    active: ActiveSet,
    size: int,
    intercept: float,
    tolerance: float,
) -> int:
    """Free several at once, since renewing the residuals costs more than a step."""
    coef, residual, low, high = point
    rows, slopes = np.empty(len(coef), np.int64), np.empty(len(coef))
    count = 0
    for i in range(len(coef)):
        rise, fall = shifts(coef[i], low[i], high[i], problem.epsilon)
        gain, cost = residual[i] + rise - intercept, residual[i] + fall - intercept
        rows[count], slopes[count] = i, gain if gain > -cost else cost
        count += (active.side[i] == 0) & (max(gain, -cost) > tolerance / 4)
    for _ in range(min(count, 4 + size // 6)):
        worst = 0
        for k in range(count):
            if abs(slopes[k]) > abs(slopes[worst]):
                worst = k
        row, slope = rows[worst], slopes[worst]
        slopes[worst] = 0.0
        active.free[size] = row
        active.side[row] = 1.0 if (coef[row] if coef[row] != 0 else slope) > 0 else -1.0
        active.solved[ONES, size], active.solved[SLOPES, size] = 1.0, slope
        cholesky.append(
            active.factor, active.solved, problem.kernel, active.free, size, active.spread
        )
        size += 1
    return size


@compiled
def _step(point: Point, active: ActiveSet, size: int) -> bool:
    """Move towards the minimum over the free variables; True if one met a bound and was fixed."""
    coef, _, low, high = point
    free, side, factor, solved = active.free, active.side, active.factor, active.solved
    ones, slopes = solved[ONES, :size], solved[SLOPES, :size]
    multiplier = dot(ones, slopes) / dot(ones, ones)
    for k in range(size):
        slopes[k] -= multiplier * ones[k]
    direction = slopes.copy()
    cholesky.solve_backward(factor, direction)
    drift = 0.0
    for k in range(size):
        drift += direction[k]

    length, blocker, bound = 1.0, -1, 0.0
    for k in range(size):
        row = free[k]
        direction[k] -= drift / size
        end = (high[row] if side[row] > 0 else low[row]) if direction[k] * side[row] > 0 else 0.0
        if abs(end - coef[row]) < length * abs(direction[k]):
            length, blocker, bound = abs((end - coef[row]) / direction[k]), k, end
    for k in range(size):
        row = free[k]
        coef[row] = min(max(coef[row] + length * direction[k], low[row]), high[row])
        slopes[k] *= 1 - length
    if blocker < 0:
        return False
    coef[free[blocker]] = bound
    _fix_at_bound(active, blocker, size)
    return True


@compiled
def _accept(problem: Problem, point: Point, start: np.ndarray) -> bool:
    """Bring the residuals up to date, or go back to `start` if the objective did not fall."""
    coef, residual = point.coef, point.residual
    change, updated = np.empty(len(coef)), residual.copy()
    for i in range(len(coef)):
        change[i] = coef[i] - start[i]
    add_rows(updated, problem.kernel, change, -1.0)
    # The changes sum to zero only up to rounding, which the intercept would magnify.
    level = weight = 0.0
    for i in range(len(coef)):
        level += abs(change[i]) * (updated[i] - problem.epsilon * np.sign(coef[i] + start[i]))
        weight += abs(change[i])
    fall = 0.0
    for i in range(len(coef)):
        fall += change[i] * ((residual[i] + updated[i]) / 2 - level / weight)
        fall -= problem.epsilon * (abs(coef[i]) - abs(start[i]))
    for i in range(len(coef)):
        if fall > 0:
            residual[i] = updated[i]
        else:
            coef[i] = start[i]
    return fall > 0
