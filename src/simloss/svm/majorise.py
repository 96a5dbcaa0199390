"""Majorise-minimise: the loss is concave in the slacks, so its tangent lies above it."""

import numpy as np

from simloss.svm.compiled import compiled
from simloss.svm.dual import Point, Problem, copied, half_norm, intercept_of, slacks_of
from simloss.svm.loss import SimilarityMatrix, loss_and_box
from simloss.svm.newton import ActiveSet
from simloss.svm.weighted import solve_weighted, still_optimal

DELTA = 1e-6  # keeps the slope of sqrt(slack) finite at zero


@compiled
def majorise_minimise(
    problem: Problem,
    similarity: SimilarityMatrix,
    C: float,
    standard: Point,
    warm: Point,
    tol: float,
    max_iter: int,
    active: ActiveSet,
) -> tuple[Point, np.ndarray, int, bool]:
    """Descend from the standard SVM: the point, the objective's path, inner steps, convergence.

    `warm` solves a similar weighted SVM. The first step starts there and leaves its result there,
    for the next S; being convex, that step's answer does not depend on it.
    """
    point = standard
    objective, box = _majorise(problem, similarity, C, point)
    path = [objective]
    steps, converged = 0, True
    while not still_optimal(point, box):
        if len(path) > max_iter:
            converged = False
            break
        trial = warm if len(path) == 1 else copied(point)
        taken, converged = solve_weighted(problem, trial, box, active)
        steps += taken
        objective, box = _majorise(problem, similarity, C, trial)
        if not (converged and objective < path[-1]):
            break
        point = trial
        path.append(objective)
        if path[-2] - objective <= tol * abs(path[-2]):
            break
    return point, np.array(path), steps, converged


@compiled
def _majorise(
    problem: Problem, similarity: SimilarityMatrix, C: float, point: Point
) -> tuple[float, np.ndarray]:
    """The objective at a weighted SVM's solution, and the box of the next one."""
    slacks = slacks_of(problem, point, intercept_of(problem, point))
    for i in range(len(slacks)):
        # Inside its box a row has no slack but rounding, which the square root would magnify.
        if abs(point.coef[i]) < max(point.high[i], -point.low[i]):
            slacks[i] = 0.0
    loss, box = loss_and_box(similarity, slacks, problem.weights, C, DELTA)
    return half_norm(problem, point) + loss, box
