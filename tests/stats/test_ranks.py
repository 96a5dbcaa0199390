import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.errors import DataError
from simloss.stats.ranks import rank_methods


def test_demsars_worked_example(demsar):
    ranking = rank_methods(demsar)
    assert [ranking.ranks[name] for name in demsar] == pytest.approx(
        [3.143, 2.000, 2.893, 1.964], abs=5e-4
    )
    assert ranking.friedman_chi2 == pytest.approx(9.2786, abs=5e-5)
    assert ranking.iman_davenport_f == pytest.approx(3.6863, abs=5e-5)
    assert ranking.p_value == pytest.approx(stats.f.sf(3.6863, 3, 39), rel=1e-3)
    assert ranking.cd == pytest.approx(1.2536, abs=1e-4)
    assert len(ranking.groups) == 1


def test_demsars_groups_at_ten_percent(demsar):
    ranking = rank_methods(demsar, alpha=0.1)
    assert ranking.cd == pytest.approx(1.1181, abs=1e-4)
    assert ranking.groups == [["C4.5+m+cf", "C4.5+m", "C4.5+cf"], ["C4.5+cf", "C4.5"]]


def test_without_ties_chi2_is_scipys():
    scores = pd.DataFrame(np.random.default_rng(0).random((12, 5)))
    expected = stats.friedmanchisquare(*scores.to_numpy().T).statistic
    assert rank_methods(scores).friedman_chi2 == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1e-14, 1, 1e12])
def test_errors_rank_like_scores_at_any_scale(demsar, scale):
    errors = (1 - demsar) * scale
    assert rank_methods(errors, higher_is_better=False).ranks == rank_methods(demsar).ranks


def test_the_order_of_summation_breaks_no_tie():
    scores = pd.DataFrame({"a": [0.1 + 0.2 + 0.3] * 3, "b": [0.3 + 0.2 + 0.1] * 3})
    assert (scores.a != scores.b).all()
    ranking = rank_methods(scores)
    assert ranking.ranks == {"a": 1.5, "b": 1.5}
    assert (ranking.friedman_chi2, ranking.p_value, ranking.groups) == (0, 1, [["a", "b"]])


def test_two_methods_in_full_agreement_give_the_sign_tests_p_value():
    ranking = rank_methods(pd.DataFrame({"a": [2.0] * 4, "b": [1.0] * 4}))
    assert math.isinf(ranking.iman_davenport_f)
    assert ranking.p_value == pytest.approx(stats.binomtest(4, 4).pvalue)


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_missing_cell_is_named(demsar, gap):
    demsar.loc["iris", "C4.5+m"] = gap
    with pytest.raises(DataError, match=r"C4.5\+m on iris"):
        rank_methods(demsar)


def test_one_data_set_is_refused(demsar):
    with pytest.raises(DataError, match="at least two"):
        rank_methods(demsar[:1])


@pytest.mark.parametrize("seed", range(5))
def test_two_methods_share_a_group_exactly_when_they_are_within_the_cd(seed):
    noise = np.random.default_rng(seed).normal(size=(25, 9))
    ranking = rank_methods(pd.DataFrame(noise + 0.4 * np.arange(9)))
    assert len(ranking.groups) > 1
    for first, second in itertools.combinations(ranking.ranks, 2):
        together = any({first, second} <= set(group) for group in ranking.groups)
        assert together == (abs(ranking.ranks[first] - ranking.ranks[second]) < ranking.cd)
