import numpy as np
import pytest


@pytest.fixture
def overlapping():
    """Two classes that no boundary separates, so that many slacks are positive."""
    random = np.random.default_rng(0)
    inputs = random.normal(size=(70, 3))
    return inputs, (inputs[:, 0] + inputs[:, 1] ** 2 + random.normal(size=70) > 1).astype(int)


@pytest.fixture
def noisy_curve():
    random = np.random.default_rng(1)
    inputs = random.normal(size=(70, 2))
    return inputs, 5 + np.sin(2 * inputs[:, 0]) + inputs[:, 1] + 0.4 * random.normal(size=70)


@pytest.fixture
def four_classes():
    random = np.random.default_rng(2)
    labels = random.integers(4, size=90)
    return 1.5 * np.eye(4)[labels] + random.normal(size=(90, 4)), labels
