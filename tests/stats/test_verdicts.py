import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.stats.verdicts import verdicts


def table(datasets=12, splits=4, noise=0.01, **levels):
    generator = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(datasets), range(splits)])
    return pd.DataFrame(
        {name: level + noise * generator.normal(size=len(index)) for name, level in levels.items()},
        index,
    )


def outcomes(scores, metric="accuracy"):
    return {v.against: v.outcome for v in verdicts(scores, ["mine"], "ce", metric)}


def test_a_method_meets_the_baseline_and_its_best_rival_in_the_metrics_direction():
    scores = table(ce=0.7, mine=0.75, high=0.8, low=0.6)
    assert outcomes(scores) == {"ce": "better", "high": "worse"}
    assert outcomes(scores, "nll") == outcomes(scores, "mse") == {"ce": "worse", "low": "worse"}


def test_the_interval_is_scipys_at_the_shared_level():
    scores = table(ce=0.7, mine=0.75, high=0.8, low=0.6)
    means = scores.groupby(level=0).mean()
    found = verdicts(scores, ["mine"], "ce", "accuracy", families=3)
    for verdict, alpha in zip(found, [0.05 / 6, 0.05 / 12], strict=True):
        test = stats.ttest_rel(means.mine, means[verdict.against])
        assert verdict.interval == pytest.approx(tuple(test.confidence_interval(1 - alpha)))


@pytest.mark.parametrize("datasets", [1, 2, 20])
def test_a_copy_of_the_baseline_is_equivalent_even_beside_a_weak_rival(datasets):
    scores = table(datasets, ce=0.7, weak=0.5)
    (verdict,) = verdicts(scores.assign(mine=scores.ce), ["mine"], "ce", "accuracy")
    assert (verdict.outcome, verdict.against, verdict.is_best_rival) == ("equivalent", "ce", True)


def test_a_few_equal_gains_prove_nothing():
    assert outcomes(table(3, noise=0, ce=0.7, mine=0.8)) == {"ce": "inconclusive"}
    assert outcomes(table(6, noise=0, ce=0.7, mine=0.8)) == {"ce": "better"}


def test_as_many_more_data_sets_as_it_says_decide_it():
    def verdict(count):
        gains = 0.02 + 0.04 * stats.zscore(np.arange(count), ddof=1)
        return verdicts(pd.DataFrame({"ce": 0.0, "mine": gains}), ["mine"], "ce", "accuracy")[0]

    needed = 5 + verdict(5).more
    assert (verdict(needed - 1).outcome, verdict(needed).outcome) == ("inconclusive", "better")


def test_more_splits_cannot_shrink_the_error_of_their_overlap():
    scores = table(1, 10, noise=0.05, ce=0.7, mine=0.7)
    (verdict,) = verdicts(scores, ["mine"], "ce", "accuracy", test_to_train=0.5)
    assert (verdict.outcome, verdict.unit, verdict.more) == ("inconclusive", "split", None)


def test_a_gap_leaves_out_the_data_set_or_the_rival():
    scores = table(ce=0.7, mine=0.75, high=0.8)
    scores.loc[(0, 1), "mine"] = scores.loc[(3, 0), "high"] = np.nan
    (verdict,) = verdicts(scores, ["mine"], "ce", "accuracy")
    assert (verdict.against, verdict.gain.count) == ("ce", 11)


def test_tied_gains_widen_the_interval_by_half_a_step():
    gains = np.array([0, 1, 1, 0, 2, 1, 0, 1]) / 30
    (verdict,) = verdicts(pd.DataFrame({"ce": 0.0, "mine": gains}), ["mine"], "ce", "accuracy")
    low, high = stats.ttest_1samp(gains, 0).confidence_interval()
    assert verdict.interval == pytest.approx((low - 1 / 30 / 16, high + 1 / 30 / 16))
