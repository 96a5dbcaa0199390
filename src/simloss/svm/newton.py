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


class Face(NamedTuple):
    """The free variables and their factor, kept from one problem to the next on one kernel."""

    free: np.ndarray  # their rows, in the factor's order
    size: np.ndarray  # (1,): how many they are
    side: np.ndarray  # by row: the sign that a free variable keeps, 0 for a fixed one
    factor: np.ndarray
    solved: np.ndarray  # (2, rows): forward solutions for a vector of ones and for the slopes
    spread: float

    @classmethod
    def empty(cls, problem: Problem) -> "Face":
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
def setup_cost(point: Point, face: Face) -> tuple[float, bool]:
    """The work of factorising the point's free variables, and whether updating is the cheaper way.

    One update costs size^2, a new factor as much as `afresh` updates, and a visit about ten more.
    """
    size = changes = 0
    for i in range(len(point.coef)):
        free = is_free(point.coef[i], point.low[i], point.high[i])
        size += free
        changes += free != (face.side[i] != 0)
    afresh = 20 + size / 20
    return (min(changes, afresh) + 10) * size**2, changes < afresh


@compiled
def _take_up(problem: Problem, point: Point, face: Face) -> int:
    """Make the face that of `point`; returns its size, or 0 if the kernel has no factor."""
    coef, _, low, high = point
    updating = setup_cost(point, face)[1]
    size = face.size[0]
    for place in range(size - 1, -1, -1):
        row = face.free[place]
        if not updating:
            face.side[row], size = 0.0, place
        elif not is_free(coef[row], low[row], high[row]):
            _fix(face, place, size)
            size -= 1
    for row in range(len(coef)):
        if is_free(coef[row], low[row], high[row]):
            if face.side[row] == 0:
                face.free[size] = row
                if updating:
                    cholesky.append(
                        face.factor, face.solved, problem.kernel, face.free, size, face.spread
                    )
                size += 1
            face.side[row] = np.sign(coef[row])
    if updating or cholesky.factorise(face.factor, problem.kernel, face.free, size, face.spread):
        return size
    face.side.fill(0.0)
    return 0


@compiled
def _fix(face: Face, place: int, size: int) -> None:
    face.side[face.free[place]] = 0.0
    for k in range(place, size - 1):
        face.free[k] = face.free[k + 1]
    cholesky.remove(face.factor, face.solved, place, size)


@compiled
def newton(problem: Problem, point: Point, face: Face, tolerance: float, steps: int) -> int:
    """Step until the tolerance is met or rounding stops the descent; returns the steps taken."""
    coef = point.coef
    size = _take_up(problem, point, face)
    taken, pricing = 0, False  # the first round only settles the variables that are free already
    while taken < steps and size > 0:
        intercept = _solve_sides(problem, point, face, size)
        if pricing:
            size = _free_violators(problem, point, face, size, intercept, tolerance)
        start = coef.copy()
        blocked = True
        while blocked and size > 1:
            blocked = _step(point, face, size)
            size -= blocked
            taken += 1
        if not _accept(problem, point, start) and pricing:
            break
        pricing = True
        gain, cost = intercept_range(problem, point)
        if gain - cost <= tolerance:
            break
    face.size[0] = size
    return taken


@compiled
def _solve_sides(problem: Problem, point: Point, face: Face, size: int) -> float:
    """Renew the forward solutions from the residuals; returns the intercept that they imply."""
    ones, slopes = face.solved[ONES, :size], face.solved[SLOPES, :size]
    intercept = 0.0
    for k in range(size):
        row = face.free[k]
        ones[k], slopes[k] = 1.0, point.residual[row] - problem.epsilon * face.side[row]
        intercept += slopes[k] / size
    for k in range(size):
        slopes[k] -= intercept
    cholesky.solve_forward(face.factor, ones)
    cholesky.solve_forward(face.factor, slopes)
    return intercept


@compiled
def _free_violators(
    problem: Problem,
    point: Point,
    face: Face,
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
        count += (face.side[i] == 0) & (max(gain, -cost) > tolerance / 4)
    for _ in range(min(count, 4 + size // 6)):
        worst = 0
        for k in range(count):
            if abs(slopes[k]) > abs(slopes[worst]):
                worst = k
        row, slope = rows[worst], slopes[worst]
        slopes[worst] = 0.0
        face.free[size] = row
        face.side[row] = 1.0 if (coef[row] if coef[row] != 0 else slope) > 0 else -1.0
        face.solved[ONES, size], face.solved[SLOPES, size] = 1.0, slope
        cholesky.append(face.factor, face.solved, problem.kernel, face.free, size, face.spread)
        size += 1
    return size


@compiled
def _step(point: Point, face: Face, size: int) -> bool:
    """Move towards the minimum over the free variables; True if one met a bound and was fixed."""
    coef, _, low, high = point
    free, side, factor, solved = face.free, face.side, face.factor, face.solved
    ones, slopes = solved[ONES, :size], solved[SLOPES, :size]
    multiplier = dot(ones, slopes) / dot(ones, ones)
    for k in range(size):
        slopes[k] -= multiplier * ones[k]
    direction = slopes.copy()
    cholesky.solve_backward(factor, direction)
    drift = 0.0
    for k in range(size):
        drift += direction[k]

    length, blocker, wall = 1.0, -1, 0.0
    for k in range(size):
        row = free[k]
        direction[k] -= drift / size
        end = (high[row] if side[row] > 0 else low[row]) if direction[k] * side[row] > 0 else 0.0
        if abs(end - coef[row]) < length * abs(direction[k]):
            length, blocker, wall = abs((end - coef[row]) / direction[k]), k, end
    for k in range(size):
        row = free[k]
        coef[row] = min(max(coef[row] + length * direction[k], low[row]), high[row])
        slopes[k] *= 1 - length
    if blocker < 0:
        return False
    coef[free[blocker]] = wall
    _fix(face, blocker, size)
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
