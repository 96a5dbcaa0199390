"""The dual problem that classification and regression have in common.

With signed coefficients (y alpha for a classifier, alpha - alpha* for a regressor) both are

    minimise  coef' K coef / 2 - targets' coef + epsilon |coef|_1
    such that sum(coef) = 0 and low <= coef <= high.

A classifier has epsilon = 0, and a box that ends at zero on the side opposite to its label.
"""

from typing import NamedTuple

import numpy as np

from simloss.svm.compiled import add_rows, compiled, dot

BLOCKED = 1e150  # pushes a variable that cannot move out of every comparison


class Problem(NamedTuple):
    kernel: np.ndarray  # (rows, rows); adding a constant changes nothing, since sum(coef) = 0
    diagonal: np.ndarray
    targets: np.ndarray  # +1 and -1, or values
    epsilon: float
    two_sided: bool  # regression
    weights: np.ndarray  # multiply the slacks


class Point(NamedTuple):
    """A feasible point of the dual, which the solver changes in place."""

    coef: np.ndarray
    residual: np.ndarray  # targets - kernel @ coef
    low: np.ndarray
    high: np.ndarray


@compiled
def origin(problem: Problem) -> Point:
    rows = len(problem.targets)
    return Point(np.zeros(rows), problem.targets.copy(), np.zeros(rows), np.zeros(rows))


@compiled
def copied(point: Point) -> Point:
    return Point(point.coef.copy(), point.residual.copy(), point.low.copy(), point.high.copy())


@compiled
def set_box(problem: Problem, point: Point, box: np.ndarray) -> None:
    for i in range(len(box)):
        point.low[i] = -box[i] if problem.two_sided or problem.targets[i] < 0 else 0.0
        point.high[i] = box[i] if problem.two_sided or problem.targets[i] > 0 else 0.0


@compiled
def shifts(coef: float, low: float, high: float, epsilon: float) -> tuple[float, float]:
    """Added to a residual, the gain of raising its variable and the cost of lowering it.

    At the optimum the intercept lies above every gain and below every cost.
    """
    rise = -BLOCKED if coef >= high else (-epsilon if coef >= 0 else epsilon)
    fall = BLOCKED if coef <= low else (epsilon if coef <= 0 else -epsilon)
    return rise, fall


@compiled
def is_free(coef: float, low: float, high: float) -> bool:
    return (coef != 0) & (low < coef) & (coef < high)


@compiled
def intercept_range(problem: Problem, point: Point) -> tuple[float, float]:
    """The largest gain and the smallest cost; the first exceeds the second by the KKT violation."""
    coef, residual, low, high = point
    gain, cost = -BLOCKED, BLOCKED
    for i in range(len(coef)):
        rise, fall = shifts(coef[i], low[i], high[i], problem.epsilon)
        gain, cost = max(gain, residual[i] + rise), min(cost, residual[i] + fall)
    return gain, cost


@compiled
def intercept_of(problem: Problem, point: Point) -> float:
    gain, cost = intercept_range(problem, point)
    return (gain + cost) / 2


@compiled
def slacks_of(problem: Problem, point: Point, intercept: float) -> np.ndarray:
    """Each row's weighted hinge or epsilon-insensitive loss."""
    slacks = np.empty(len(point.coef))
    for i in range(len(slacks)):
        error = point.residual[i] - intercept
        excess = abs(error) - problem.epsilon if problem.two_sided else error * problem.targets[i]
        slacks[i] = problem.weights[i] * max(excess, 0.0)
    return slacks


@compiled
def half_norm(problem: Problem, point: Point) -> float:
    """|w|^2 / 2."""
    return (dot(point.coef, problem.targets) - dot(point.coef, point.residual)) / 2


@compiled
def move_box(problem: Problem, point: Point, box: np.ndarray) -> None:
    """Carry a solution into a new box, as a warm start.

    Variables at their bound follow it, and the free ones grow as those did on average.
    """
    coef, residual, low, high = point
    before = after = 0.0
    bound = np.empty(len(coef), np.bool_)
    for i in range(len(coef)):
        bound[i] = coef[i] != 0 and not is_free(coef[i], low[i], high[i])
        if bound[i]:
            before, after = before + abs(coef[i]), after + box[i]
    growth = after / before if before > 0 else 1.0
    set_box(problem, point, box)
    for i in range(len(coef)):
        if bound[i]:
            coef[i] = box[i] if coef[i] > 0 else -box[i]
        else:
            coef[i] = min(max(coef[i] * growth, low[i]), high[i])
        residual[i] = problem.targets[i]
    _restore_balance(point)
    add_rows(residual, problem.kernel, coef, -1.0)


@compiled
def _restore_balance(point: Point) -> None:
    """Make the coefficients sum to zero, by the free variables as far as they have room."""
    coef, _, low, high = point
    excess = size = 0.0
    for i in range(len(coef)):
        excess, size = excess + coef[i], size + abs(coef[i])
    if abs(excess) <= 1e-14 * size:
        return
    sign = 1.0 if excess > 0 else -1.0
    left = abs(excess)
    room = np.zeros(len(coef))
    total = 0.0
    for i in range(len(coef)):
        if is_free(coef[i], low[i], high[i]):
            room[i] = min(abs(coef[i]), coef[i] - low[i] if sign > 0 else high[i] - coef[i])
            total += room[i]
    share = left / total if total > left else 1.0
    for i in range(len(coef)):
        coef[i] = min(max(coef[i] - sign * share * room[i], low[i]), high[i])
    left -= total
    for i in range(len(coef)):
        if left > 1e-14 * size and coef[i] * sign > 0:
            taken = min(left, abs(coef[i]))
            coef[i] -= sign * taken
            left -= taken
