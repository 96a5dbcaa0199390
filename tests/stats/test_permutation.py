import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.stats import permutation
from simloss.stats.pairwise import wilcoxon_holm
from simloss.stats.ranks import rank_methods


def every_sign(counts):
    signed = np.sign(counts) * stats.rankdata(np.abs(counts))
    signs = np.array(list(itertools.product((-1, 1), repeat=len(counts))))
    return np.mean(np.abs(signs @ signed) >= abs(signed.sum()))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("seed", "datasets"), [(0, 5), (1, 9), (2, 14), (3, 14), (4, 15)])
def test_wilcoxon_with_ties_and_zeros_equals_enumeration(seed, datasets, dtype):
    generator = np.random.default_rng(seed)
    right, gained = generator.integers(10, 27, datasets), generator.integers(-1, 3, datasets)
    (pair,) = wilcoxon_holm((pd.DataFrame({"a": right + gained, "b": right}) / 30).astype(dtype))
    assert pair.p_value == pytest.approx(every_sign(gained))


@pytest.mark.parametrize("shape", [(7, 2), (4, 3), (5, 3), (3, 4)])
@pytest.mark.parametrize("levels", [3, 1000])
def test_friedman_on_few_data_sets_equals_enumeration(shape, levels):
    scores = np.random.default_rng(levels).integers(levels, size=shape)
    ranks = stats.rankdata(scores, axis=1)
    tables = np.array(list(itertools.product(*map(itertools.permutations, ranks))))
    expected = np.mean(np.square(tables.sum(1)).sum(1) >= np.square(ranks.sum(0)).sum())
    assert rank_methods(pd.DataFrame(scores)).p_value == pytest.approx(expected)


def test_a_drawn_p_value_is_near_scipys_whatever_the_order():
    scores = np.random.default_rng(0).normal(size=(8, 8)) + 0.15 * np.arange(8)
    expected = stats.permutation_test(
        stats.rankdata(scores, axis=1).T,
        lambda *columns, axis: sum(column.sum(axis) ** 2 for column in columns),
        permutation_type="samples",
        alternative="greater",
        random_state=0,
    ).pvalue
    found = rank_methods(pd.DataFrame(scores)).p_value
    assert found == pytest.approx(expected, abs=0.02)
    assert rank_methods(pd.DataFrame(scores[::-1, ::-1])).p_value == found


def test_the_large_sample_tests_continue_the_counted_ones(monkeypatch):
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)) + np.array([0, 0.1, 0.2]))

    def p_values():
        return [rank_methods(scores).p_value, *(pair.p_value for pair in wilcoxon_holm(scores))]

    counted = p_values()
    monkeypatch.setattr(permutation, "COUNTED_UP_TO", 100)
    assert p_values() == pytest.approx(counted, abs=0.01)
