from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from simloss.stats.estimates import Estimate, estimate

GAINS = [0.02, 0.01, -0.01, 0.03, 0.00]


def test_without_overlap_it_is_scipys_t_test():
    found = estimate(GAINS)
    assert found.interval == pytest.approx(tuple(stats.ttest_1samp(GAINS, 0).confidence_interval()))
    for p_value, side in (
        (found.p_positive, "greater"),
        (replace(found, mean=-found.mean).p_positive, "less"),
    ):
        assert p_value == pytest.approx(stats.ttest_1samp(GAINS, 0, alternative=side).pvalue)


def test_nadeau_and_bengios_correction():
    # The variance is 0.00025, and 1/5 + 1/4 = 0.45.
    assert estimate(GAINS, test_to_train=0.25).error == pytest.approx(np.sqrt(0.00025 * 0.45))


@pytest.mark.parametrize(
    ("mean", "error", "outcome"),
    [
        (0.05, 0.01, "better"),
        (-0.05, 0.01, "worse"),
        (0.0, 0.002, "equivalent"),
        (0.003, 0.0001, "equivalent"),
        (0.0, 0.02, "inconclusive"),
    ],
)
def test_outcomes(mean, error, outcome):
    assert Estimate(mean, error, 10).outcome(0.01) == outcome


def test_identical_scores_are_equivalent_and_no_win():
    found = estimate([0.1 + 0.2 - 0.3] * 10)
    assert (found.p_positive, found.outcome(0.01)) == (1, "equivalent")


def test_one_observation_proves_nothing():
    found = estimate([0.5])
    assert (found.mean, found.p_positive, found.outcome(0.01)) == (0.5, 1, "inconclusive")
