import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.stats.pairwise import fewest_datasets, holm, wilcoxon_holm


def test_holm_on_a_worked_example():
    # Sorted and multiplied by 4, 3, 2, 1: 0.02, 0.03, 0.06, 0.04; the last may not fall.
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.7, 0.9]).tolist() == [1, 1]


def test_demsars_wilcoxon_example(demsar):
    (pair,) = wilcoxon_holm(demsar[["C4.5+m", "C4.5"]])
    assert (pair.wins, pair.ties, pair.losses) == (10, 2, 2)
    signs = np.array(list(itertools.product((0, 1), repeat=12)))
    ranks = [3.5, 3.5, *range(5, 15)]  # his, without the two zeros; the losses sum to 10.5
    assert pair.p_value == pytest.approx(2 * np.mean(signs @ ranks <= 10.5))


def test_small_tables_get_the_exact_p_value():
    scores = pd.DataFrame(np.random.default_rng(1).random((9, 2)))
    (pair,) = wilcoxon_holm(scores)
    assert pair.p_value == pytest.approx(
        stats.wilcoxon(scores[0], scores[1], method="exact").pvalue
    )


@pytest.mark.parametrize(("methods", "fewest"), [(2, 6), (4, 8)])
def test_a_clean_sweep_is_significant_from_the_stated_number_of_data_sets(methods, fewest):
    def best_p(datasets):
        scores = pd.DataFrame(np.tile(np.arange(methods), (datasets, 1)))
        return min(pair.p_holm for pair in wilcoxon_holm(scores))

    assert fewest_datasets(methods) == fewest
    assert best_p(fewest) < 0.05 < best_p(fewest - 1)


def test_identical_methods_do_not_differ():
    (pair,) = wilcoxon_holm(pd.DataFrame(np.ones((20, 2))))
    assert (pair.ties, pair.p_holm) == (20, 1)
