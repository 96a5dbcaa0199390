"""Algorithms 1 and 2 of Portera (2026): SMO in a box that is recomputed after every step.

The paper leaves three things open, which we settle so: slacks are floored, a pair is clipped
together so that the equality holds, and a classifier's intercept follows Platt's rule.
"""

import numpy as np

from simloss.svm.compiled import compiled, dot
from simloss.svm.dual import (
    Point,
    Problem,
    half_norm,
    intercept_of,
    is_free,
    origin,
    set_box,
    shifts,
    slacks_of,
)
from simloss.svm.loss import SimilarityMatrix, loss_and_box
from simloss.svm.smo import FLAT

FLOOR = 1e-8  # of a slack


@compiled
def paper_smo(
    problem: Problem, similarity: SimilarityMatrix, C: float, tol: float, max_iter: int
) -> tuple[np.ndarray, float, np.ndarray, bool]:
    """Returns the coefficients, the intercept, the primal at each step, and whether it converged.

    A classifier stops on the relative duality gap, a regressor on the KKT violation. A gap below
    zero also stops the paper's loop, but the point is then outside its box and has not converged.
    """
    point = origin(problem)
    path = []
    intercept = 0.0
    while True:
        slacks = slacks_of(problem, point, intercept)
        for k in range(len(slacks)):
            slacks[k] = max(slacks[k] - FLOOR, 0.0)
        loss, box = loss_and_box(similarity, slacks, problem.weights, C, FLOOR)
        set_box(problem, point, box)
        norm = half_norm(problem, point)
        path.append(norm + loss)
        i, j, slope, violation = _select(problem, point)
        if problem.two_sided:
            finished = converged = violation <= tol
            intercept = intercept_of(problem, point)
        else:
            gap = (path[-1] - (dot(point.coef, problem.targets) - norm)) / path[-1]
            finished, converged = gap <= tol or violation <= 0, -1e-12 <= gap <= tol
        if finished or len(path) > max_iter:
            return point.coef, intercept, np.array(path), converged
        _update(problem, point, i, j, slope)
        intercept = intercept_of(problem, point) if problem.two_sided else _platt(point, i, j)


@compiled
def _select(problem: Problem, point: Point) -> tuple[int, int, float, float]:
    """The pair, its slope and the KKT violation: by WSS1 to classify, by WSS3 to regress."""
    coef, residual, low, high = point
    gain, i = -np.inf, 0
    for k in range(len(coef)):
        value = residual[k] + shifts(coef[k], low[k], high[k], problem.epsilon)[0]
        if value > gain:
            gain, i = value, k
    best, j, chosen_slope, violation = 0.0, i, 0.0, 0.0
    for k in range(len(coef)):
        slope = gain - (residual[k] + shifts(coef[k], low[k], high[k], problem.epsilon)[1])
        violation = max(violation, slope)
        merit = slope * abs(slope) / _curvature(problem, i, k) if problem.two_sided else slope
        if merit > best:
            best, j, chosen_slope = merit, k, slope
    return i, j, chosen_slope, violation


@compiled
def _curvature(problem: Problem, i: int, j: int) -> float:
    return max(problem.diagonal[i] + problem.diagonal[j] - 2 * problem.kernel[i, j], FLAT)


@compiled
def _update(problem: Problem, point: Point, i: int, j: int, slope: float) -> None:
    coef, residual, low, high = point
    ceiling = high[i] if coef[i] >= 0 else 0.0
    floor = low[j] if coef[j] <= 0 else 0.0
    # The box may have shrunk past either variable, which takes a longer step to get back in.
    length = max(slope / _curvature(problem, i, j), low[i] - coef[i], coef[j] - high[j])
    length = min(length, ceiling - coef[i], coef[j] - floor)
    coef[i] = ceiling if length == ceiling - coef[i] else coef[i] + length
    coef[j] = floor if length == coef[j] - floor else coef[j] - length
    for k in range(len(coef)):
        residual[k] -= length * (problem.kernel[i, k] - problem.kernel[j, k])


@compiled
def _platt(point: Point, i: int, j: int) -> float:
    coef, residual, low, high = point
    if is_free(coef[i], low[i], high[i]):
        return residual[i]
    if is_free(coef[j], low[j], high[j]):
        return residual[j]
    return (residual[i] + residual[j]) / 2
