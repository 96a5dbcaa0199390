"""Each solver's way through the values of C and gamma_S, on one problem and one kernel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC, SVR

from simloss.svm.dual import Problem, copied, intercept_of, origin
from simloss.svm.loss import Coupling
from simloss.svm.majorise import majorise_minimise
from simloss.svm.newton import Face
from simloss.svm.paper import paper_smo
from simloss.svm.weighted import solve_weighted


class Solution(NamedTuple):
    coef: np.ndarray
    intercept: float
    path: np.ndarray
    iterations: int
    steps: int
    converged: bool
    f_s: float


@dataclass(frozen=True)
class Course:
    """The fits that are asked of a solver, in the order in which it must yield them."""

    settings: list[tuple[float, float]]  # (C, gamma_S)
    coupling: Callable[[float], Coupling]  # S for a gamma_S
    tol: float | None = None
    max_iter: int | None = None


def mm(problem: Problem, course: Course) -> Iterator[Solution]:
    """Each C starts from the C before it, and each gamma_S from the gamma_S before it."""
    standard, face, solved_for = origin(problem), Face.empty(problem), None
    tol, max_iter = float(course.tol or 1e-4), int(course.max_iter or 100)
    for C, gamma_s in course.settings:
        if solved_for != C:
            first_steps, started = solve_weighted(problem, standard, C * problem.weights, face)
            warm, solved_for = copied(standard), C
        coupling = course.coupling(gamma_s)
        point, path, steps, converged = majorise_minimise(
            problem, coupling, C, standard, warm, tol, max_iter, face
        )
        yield Solution(
            point.coef.copy(),
            intercept_of(problem, point),
            path,
            len(path),
            first_steps + steps,
            started and converged,
            coupling.mass,
        )


def paper(problem: Problem, course: Course) -> Iterator[Solution]:
    tol, max_iter = (1e-4, 10**6) if problem.two_sided else (0.005, 100 * len(problem.targets))
    for C, gamma_s in course.settings:
        coupling = course.coupling(gamma_s)
        coef, intercept, path, converged = paper_smo(
            problem, coupling, C, float(course.tol or tol), int(course.max_iter or max_iter)
        )
        steps = len(path) - 1
        yield Solution(coef, intercept, path, steps, steps, converged, coupling.mass)


def libsvm(problem: Problem, course: Course) -> Iterator[Solution]:
    """scikit-learn's solver at S = I, with its loose tolerance, as published baselines use it."""
    # libsvm rounds the kernel to float32, so it must see the RBF kernel itself and not less one.
    kernel = problem.kernel if problem.diagonal.any() else problem.kernel + 1
    machine = SVR(epsilon=problem.epsilon) if problem.two_sided else SVC()
    machine.set_params(kernel="precomputed", tol=course.tol or 1e-3, max_iter=course.max_iter or -1)
    for C, _ in course.settings:
        machine.set_params(C=C).fit(kernel, problem.targets, problem.weights)
        coef = np.zeros(len(kernel))
        coef[machine.support_] = machine.dual_coef_[0]
        steps = int(np.sum(machine.n_iter_))
        converged = machine.fit_status_ == 0
        yield Solution(coef, machine.intercept_[0], np.empty(0), steps, steps, converged, 1.0)


Solver = Callable[[Problem, Course], Iterator[Solution]]
SOLVERS: dict[str, Solver] = {"mm": mm, "paper": paper, "libsvm": libsvm}
