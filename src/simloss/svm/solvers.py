"""Each solver's way through the values of C and gamma_S, on one problem and one kernel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC, SVR

from simloss.svm.dual import Problem, copied, intercept_of, origin
from simloss.svm.loss import SimilarityMatrix
from simloss.svm.majorise import majorise_minimise
from simloss.svm.newton import ActiveSet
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
class Requests:
    """The fits that are asked of a solver, in the order in which it must yield them."""

    settings: list[tuple[float, float]]  # (C, gamma_S)
    matrix: Callable[[float], SimilarityMatrix]  # S for a gamma_S
    tol: float | None = None
    max_iter: int | None = None


def mm(problem: Problem, requests: Requests) -> Iterator[Solution]:
    """Each C starts from the C before it, and each gamma_S from the gamma_S before it."""
    standard, active, solved_for = origin(problem), ActiveSet.empty(problem), None
    tol, max_iter = float(requests.tol or 1e-4), int(requests.max_iter or 100)
    for C, gamma_s in requests.settings:
        if solved_for != C:
            first_steps, started = solve_weighted(problem, standard, C * problem.weights, active)
            warm, solved_for = copied(standard), C
        matrix = requests.matrix(gamma_s)
        point, path, steps, converged = majorise_minimise(
            problem, matrix, C, standard, warm, tol, max_iter, active
        )
        yield Solution(
            point.coef.copy(),
            intercept_of(problem, point),
            path,
            len(path),
            first_steps + steps,
            started and converged,
            matrix.f_s,
        )


def paper(problem: Problem, requests: Requests) -> Iterator[Solution]:
    tol, max_iter = (1e-4, 10**6) if problem.two_sided else (0.005, 100 * len(problem.targets))
    for C, gamma_s in requests.settings:
        matrix = requests.matrix(gamma_s)
        coef, intercept, path, converged = paper_smo(
            problem, matrix, C, float(requests.tol or tol), int(requests.max_iter or max_iter)
        )
        steps = len(path) - 1
        yield Solution(coef, intercept, path, steps, steps, converged, matrix.f_s)


def libsvm(problem: Problem, requests: Requests) -> Iterator[Solution]:
    """scikit-learn's solver at S = I, with its loose tolerance, as published baselines use it."""
    # libsvm rounds the kernel to float32, so it must see the RBF kernel itself and not less one.
    kernel = problem.kernel if problem.diagonal.any() else problem.kernel + 1
    machine = SVR(epsilon=problem.epsilon) if problem.two_sided else SVC()
    machine.set_params(
        kernel="precomputed", tol=requests.tol or 1e-3, max_iter=requests.max_iter or -1
    )
    for C, _ in requests.settings:
        machine.set_params(C=C).fit(kernel, problem.targets, problem.weights)
        coef = np.zeros(len(kernel))
        coef[machine.support_] = machine.dual_coef_[0]
        steps = int(np.sum(machine.n_iter_))
        converged = machine.fit_status_ == 0
        yield Solution(coef, machine.intercept_[0], np.empty(0), steps, steps, converged, 1.0)


Solver = Callable[[Problem, Requests], Iterator[Solution]]
SOLVERS: dict[str, Solver] = {"mm": mm, "paper": paper, "libsvm": libsvm}
