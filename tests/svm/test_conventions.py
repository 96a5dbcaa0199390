"""scikit-learn's own checks, and what the estimators refuse."""

import tracemalloc

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from simloss.errors import ConfigError, DataError
from simloss.svm import GLSVC, GLSVR, EasyMKL, Logistic


@parametrize_with_checks(
    [GLSVC(), GLSVR(), GLSVC(kernel="precomputed"), EasyMKL(kernels=2), Logistic()]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (GLSVC(C=0), "C must be a finite number above 0, not 0"),
        (GLSVR(C=-1.0), "C must be"),
        (GLSVC(C=np.inf), "C must be"),
        (GLSVC(C="1"), "C must be"),
        (GLSVC(gamma=np.nan), "gamma must be"),
        (GLSVC(gamma=[1.0]), "gamma must be"),
        (GLSVC(gamma="auto"), "Choose from: scale"),
        (GLSVC(gamma_s=-1), "gamma_s must be"),
        (GLSVC(max_iter=1.5), "max_iter must be a whole number"),
        (GLSVC(tol=0), "tol must be"),
        (GLSVR(epsilon=-0.1), "epsilon must be a finite number of at least 0"),
        (GLSVC(similarity="gausian"), "Did you mean 'gaussian'"),
        (GLSVC(kernel="poly"), "Unknown kernel"),
        (GLSVC(solver="libsvm"), "needs similarity='identity'"),
        (GLSVC(class_weight={0: 0}), "class_weight must be"),
        (GLSVC(class_weight="even"), "class_weight"),
        (GLSVC(similarity=lambda squared, _: squared[0]), r"shape \(70, 70\)"),
        (GLSVC(similarity=lambda squared, _: 1 - squared), "at least 0"),
        (GLSVC(similarity=lambda squared, _: np.triu(1 + squared)), "symmetric"),
        (EasyMKL(lam=2), "at most 1"),
        (Logistic(penalty="l3"), "Unknown penalty"),
    ],
)
def test_bad_settings(overlapping, estimator, message):
    with pytest.raises(ConfigError, match=message):
        estimator.fit(*overlapping)


@pytest.mark.parametrize(
    ("estimator", "inputs", "targets", "message"),
    [
        (GLSVC(), [[0], [np.nan]], [0, 1], "NaN"),
        (GLSVR(), [[0], [1]], [0, np.nan], "NaN"),
        (GLSVC(), [[0], [1]], ["a", "a"], "one class, 'a'"),
        (GLSVC(), [0, 1], [0, 1], "Expected 2D array"),
        (GLSVC(), [[0], [1]], [0, 1, 1], "inconsistent numbers of samples"),
        (GLSVC(), [[0], [1e200]], [0, 1], "Scale them"),
        (GLSVR(), [[0], [1]], ["a", "b"], "could not convert"),
        (GLSVC(kernel="precomputed"), [[0], [1]], [0, 1], "square"),
        (GLSVC(kernel="precomputed"), [[1, 0], [1, 1]], [0, 1], "symmetric"),
    ],
)
def test_bad_data(estimator, inputs, targets, message):
    with pytest.raises(DataError, match=message):
        estimator.fit(inputs, targets)


@pytest.mark.parametrize("estimator", [GLSVC(), GLSVR(), EasyMKL()])
def test_too_many_rows_are_refused_before_allocating(estimator):
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=r"10,001 training rows would need up to 4\.8 GB"):
            estimator.fit(np.zeros((10_001, 1)), np.arange(10_001) % 2)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
