import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from simloss.svm import EasyMKL, Logistic


@pytest.mark.parametrize("lam", [0.1, 0.9])
def test_easymkl_agrees_with_its_published_quadratic_programme(overlapping, lam):
    inputs, labels = (array[:40] for array in overlapping)
    kernels = np.array([rbf_kernel(inputs, gamma=gamma) for gamma in (0.1, 1, 10)])
    signed = kernels * np.outer(2 * labels - 1, 2 * labels - 1)
    quadratic = (1 - lam) * signed.mean(axis=0) + lam * np.eye(40)
    members = np.eye(2)[labels].T
    hull = minimize(
        lambda point: (point @ quadratic @ point, 2 * quadratic @ point),
        np.full(40, 0.05),
        jac=True,
        bounds=[(0, 1)] * 40,
        constraints={"type": "eq", "fun": lambda point: members @ point - 1},
        options={"ftol": 1e-14},
    ).x
    weights = signed @ hull @ hull
    weights /= weights.sum()

    model = EasyMKL(lam=lam, gamma_min=0.1, gamma_max=10, kernels=3).fit(inputs, labels)
    np.testing.assert_allclose(model.weights_, weights, atol=1e-5)
    combined = np.tensordot(weights, kernels, 1)
    expected = SVC(kernel="precomputed", tol=1e-9).fit(combined, labels).decision_function(combined)
    np.testing.assert_allclose(model.decision_function(inputs), expected, atol=1e-4)


@pytest.mark.parametrize("data", ["overlapping", "four_classes"])
def test_l2_is_scikit_learns_logistic_regression(request, data):
    inputs, labels = request.getfixturevalue(data)
    expected = LogisticRegression(C=0.5).fit(inputs, labels).predict(-inputs)
    np.testing.assert_array_equal(Logistic(C=0.5).fit(inputs, labels).predict(-inputs), expected)


def test_l1_drops_noise_and_takes_many_classes(four_classes):
    inputs, labels = four_classes
    inputs = np.column_stack([inputs, 0.1 * np.random.default_rng(0).normal(size=90)])
    model = Logistic(penalty="l1", C=0.3).fit(inputs, labels)
    assert not model.machine_.basis[:, -1].any()
    np.testing.assert_array_equal(model.predict(3 * np.eye(4, 5)), range(4))
