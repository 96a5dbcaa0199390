import math

import numpy as np
import pytest

from simloss.papers.psed.bound import bound


def test_the_bound_by_hand():
    inputs, labels = np.array([[0.0], [1.0], [2.0], [3.0]]), np.array([0, 0, 0, 1])
    # C = 1/2, M = 6, diameter 3, one layer of one unit and norm 2, and L = 2.
    b = (2 + 6 + 12) * 2 * 0.5 * 6 * 3 * 2 / math.log(2)
    tail = math.log(40) / 4
    expected = b * math.e * (2 * math.sqrt(tail) + tail) / 4
    assert bound(inputs, labels, [np.array([[2.0]])], gamma=0.5) == pytest.approx(expected)
