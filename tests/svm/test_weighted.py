"""The inner solver against a general QP solver, and against the duality gap where that gives up."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from simloss.svm import cholesky
from simloss.svm.dual import Problem, intercept_of, origin
from simloss.svm.newton import ActiveSet
from simloss.svm.weighted import solve_weighted


def problem_of(kernel, targets, epsilon=None):
    diagonal, weights = kernel.diagonal().copy(), np.ones(len(targets))
    return Problem(kernel, diagonal, targets, epsilon or 0.0, epsilon is not None, weights)


def by_slsqp(problem, box):
    """The textbook dual, in alpha and alpha*."""
    kernel, targets, rows = problem.kernel, problem.targets, len(box)
    signed = np.hstack([np.eye(rows), -np.eye(rows)])
    quadratic, linear = signed.T @ kernel @ signed, problem.epsilon - targets @ signed
    allowed = np.concatenate([targets > 0, targets < 0]) | problem.two_sided
    result = minimize(
        lambda alpha: (alpha @ quadratic @ alpha / 2 + linear @ alpha, quadratic @ alpha + linear),
        np.zeros(2 * rows),
        jac=True,
        method="SLSQP",
        bounds=[(0, top) for top in np.tile(box, 2) * allowed],
        constraints={"type": "eq", "fun": signed.sum(axis=0).dot, "jac": lambda _: signed.sum(0)},
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    return signed @ result.x


@pytest.mark.parametrize("epsilon", [None, 0.0, 0.2])
def test_a_chain_of_warm_starts_agrees_with_a_qp_solver(epsilon):
    random = np.random.default_rng(0)
    kernel, values = rbf_kernel(random.normal(size=(25, 3)), gamma=0.5), random.normal(size=25)
    problem = problem_of(kernel, np.sign(values) if epsilon is None else values, epsilon)
    point, active = origin(problem), ActiveSet.empty(problem)
    for scale in [0.1, 10.0, 1.0, 0.01]:
        box = scale * random.lognormal(size=25)
        assert solve_weighted(problem, point, box, active)[1]
        np.testing.assert_allclose(point.coef, by_slsqp(problem, box), atol=1e-4 * scale)


@pytest.mark.parametrize("epsilon", [None, 0.1])
@pytest.mark.parametrize("gamma", [1e-6, 1e-2, 1.0])
def test_the_gap_closes_in_few_steps_at_large_c_with_repeated_rows(gamma, epsilon):
    random = np.random.default_rng(1)
    inputs, values = random.integers(6, size=(150, 3)), random.normal(size=150)
    kernel = np.expm1(-gamma * euclidean_distances(inputs, squared=True))
    targets = np.sign(values) if epsilon is None else values
    problem, box = problem_of(kernel, targets, epsilon), 1e5 * random.lognormal(size=150)
    point = origin(problem)
    steps, converged = solve_weighted(problem, point, box, ActiveSet.empty(problem))

    coef = point.coef
    errors = targets - kernel @ coef - intercept_of(problem, point)
    slacks = np.maximum(errors * targets if epsilon is None else abs(errors) - epsilon, 0)
    norm = coef @ kernel @ coef / 2
    dual = targets @ coef - problem.epsilon * abs(coef).sum() - norm
    assert converged
    assert steps < 5000  # SMO alone takes millions
    assert np.all(abs(coef) <= box)
    assert abs(coef.sum()) < 1e-10 * abs(coef).sum()
    assert norm + box @ slacks == pytest.approx(dual, rel=1e-6)


def test_an_indefinite_kernel_ends_at_a_stationary_point(overlapping):
    inputs, labels = overlapping
    kernel, signs = np.tanh(inputs @ inputs.T - 1), 2.0 * labels - 1
    problem = problem_of(kernel, signs)
    point = origin(problem)
    assert solve_weighted(problem, point, np.full(70, 10.0), ActiveSet.empty(problem))[1]
    margins = signs * (kernel @ point.coef + intercept_of(problem, point))
    assert margins[abs(point.coef) < 10].min() > 1 - 1e-6
    assert margins[point.coef != 0].max() < 1 + 1e-6


def test_an_updated_factor_equals_a_new_one():
    kernel = rbf_kernel(np.random.default_rng(2).normal(size=(12, 3)))
    updated, fresh, solved = np.zeros((12, 12)), np.zeros((12, 12)), np.ones((2, 12))
    for size in range(11):
        cholesky.append(updated, solved, kernel, np.arange(12), size, 2.0)
    cholesky.remove(updated, solved, 3, 11)
    assert cholesky.factorise(fresh, kernel, np.delete(np.arange(11), 3), 10, 2.0)
    np.testing.assert_allclose(np.triu(updated[:10, :10]), fresh[:10, :10], atol=1e-10)
    np.testing.assert_allclose(fresh[:10, :10].T @ solved[0, :10], 1)
