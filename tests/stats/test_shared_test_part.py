import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as reference

from simloss.metrics import measure
from simloss.metrics.scoring import BLOCKS, draw_blocks, left_out_scores
from simloss.stats.samples import Sample, gain_of
from simloss.stats.verdicts import verdicts

ACCURACY = measure("accuracy")


def arrays_of(targets, predictions, split=0):
    arrays = {"test_rows": np.arange(len(targets)), "test_targets": targets}
    return {f"{k}_{split}": v for k, v in (arrays | {"predictions": predictions}).items()}


def sample_of(hits, **options):
    """From (repeats, rows) of whether a prediction was right."""
    arrays = arrays_of(np.ones(hits.shape[1], int), hits.astype(int))
    return Sample(hits.mean(1), left_out_scores(arrays, "accuracy"), **options)


def test_left_out_scores_equal_scikit_learns_over_all_splits_and_repeats():
    generator = np.random.default_rng(0)
    targets, predictions = generator.choice(3, 100), generator.choice(3, (4, 100))
    arrays = arrays_of(targets, predictions[:2]) | arrays_of(targets, predictions[2:], 1)
    blocks = draw_blocks(np.arange(100))
    expected = [
        np.mean([reference.f1_score(targets[kept], p[kept], average="macro") for p in predictions])
        for kept in (blocks != block for block in range(3))
    ]
    assert left_out_scores(arrays, "macro_f1")[:3] == pytest.approx(expected)
    assert left_out_scores(arrays | {"test_rows_1": np.arange(1, 101)}, "macro_f1") is None


def test_one_fit_of_an_estimator_has_the_paired_t_interval_over_its_rows():
    ours, theirs = np.random.default_rng(0).random((2, 1, BLOCKS)) < 0.6
    gain = gain_of(sample_of(ours, seeded=False), sample_of(theirs, seeded=False), ACCURACY)
    expected = stats.ttest_rel(1.0 * ours[0], 1.0 * theirs[0], alternative="greater")
    assert gain.p_positive == pytest.approx(expected.pvalue)
    assert gain.interval_at(0.1)[0] == pytest.approx(expected.confidence_interval().low)
    assert np.isnan(gain_of(sample_of(ours), sample_of(theirs), ACCURACY).interval).all()


def test_a_lead_on_three_rows_is_no_win_however_many_seeds_agree():
    theirs = np.tile(np.arange(60) < 40, (10, 1))
    ours = np.tile(np.arange(60) < 43, (10, 1))
    scores = pd.DataFrame({"a": theirs.mean(1), "b": ours.mean(1)}, index=["one"] * 10)
    left_out = {"a": sample_of(theirs).left_out, "b": sample_of(ours).left_out}
    assert verdicts(scores, ["b"], "a", "accuracy")[0].outcome == "better"
    (verdict,) = verdicts(scores, ["b"], "a", "accuracy", left_out=left_out)
    assert (verdict.outcome, verdict.more) == ("inconclusive", None)


@pytest.mark.parametrize("seed_spread", [0.0, 0.05])
def test_intervals_cover_the_true_gain_whether_rows_or_seeds_vary_most(seed_spread):
    generator, misses = np.random.default_rng(0), 0
    for _ in range(200):
        skill = generator.normal(0.7, seed_spread, (2, 3, 1))
        ours, theirs = generator.random((2, 1, 300)) < skill
        low, high = gain_of(sample_of(ours), sample_of(theirs), ACCURACY).interval
        misses += not low <= 0 <= high
    assert misses <= 16


def test_a_gain_of_three_points_is_found_on_10000_test_rows():
    generator = np.random.default_rng(0)
    skill = generator.normal([[[0.73]], [[0.70]]], 0.05, (2, 3, 10_000))
    ours, theirs = map(sample_of, skill > generator.random(10_000))
    assert gain_of(ours, theirs, ACCURACY).outcome(ACCURACY.margin) == "better"


def test_a_number_that_the_predictions_do_not_give_has_no_interval():
    left_out = left_out_scores(arrays_of(np.arange(40) % 2, np.ones((3, 40), int)), "d_ed")
    ours, theirs = (Sample(values, left_out) for values in (np.arange(3.0), np.ones(3)))
    assert np.isnan(gain_of(ours, theirs, measure("d_ed")).interval).all()


def test_blocks_keep_groups_whole_and_times_in_order():
    units = np.arange(200) // 4
    assert (np.ptp(draw_blocks(units).reshape(-1, 4), axis=1) == 0).all()
    assert (np.diff(draw_blocks(units, in_order=True).astype(int)) >= 0).all()


def test_no_interval_exceeds_what_its_metric_can_be():
    ours, theirs = Sample(np.array([0.9, 0.3])), Sample(np.array([0.4, 0.5]))
    assert gain_of(ours, theirs, ACCURACY).interval == (-1, 1)
    assert gain_of(ours, theirs, measure("mse")).interval[1] == 1
    scores = pd.DataFrame({"a": [0.1, 0.9, 0.5], "b": [0.9, 0.1, 0.6]})
    assert verdicts(scores, ["b"], "a", "accuracy")[0].interval == (-1, 1)
