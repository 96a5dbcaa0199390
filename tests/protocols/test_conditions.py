from dataclasses import replace

import numpy as np
import pytest

from simloss.config.spec import ConditionSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError, IncompatibleError
from simloss.protocols.conditions import apply_condition, reached
from simloss.protocols.schemes import make_splits

CONDITIONS = [
    ConditionSpec(noise=0.4),
    ConditionSpec(noise=0.3, pairs=True),
    ConditionSpec(imbalance=20),
    ConditionSpec(rows=100),
    ConditionSpec(noise=0.2, imbalance=4, rows=100),
]


def table(*counts):
    labels = np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)), counts))
    return Dataset(
        np.zeros((len(labels), 1)), labels, "classification", list("abcd")[: len(counts)]
    )


@pytest.fixture
def conditioned(make_spec):
    def apply(condition, dataset, overrides=""):
        clean = make_splits(make_spec(overrides).protocol, dataset, seed=0)[1]
        return clean, apply_condition(condition, dataset, clean, seed=0)

    return apply


@pytest.mark.parametrize("overrides", ["", "model=svc loss=standard", "protocol.select_on=test"])
@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_never_touches_or_reads_the_test_rows(conditioned, condition, overrides):
    dataset = table(400, 400, 400)
    clean, split = conditioned(condition, dataset, overrides)
    assert np.array_equal(split.test, clean.test)
    assert np.array_equal(split.seen_targets(dataset)[split.test], dataset.targets[split.test])
    for fold, whole in zip(split.folds, clean.folds, strict=True):
        assert set(fold.train) <= set(whole.train) & set(split.train)
        assert set(fold.held_out) <= set(whole.held_out)
    targets = dataset.targets.copy()
    targets[split.test] = 2
    changed = replace(dataset, targets=targets)
    again = apply_condition(condition, changed, clean, seed=0)
    rows = np.concatenate([split.train, split.validation])
    assert np.array_equal(np.concatenate([again.train, again.validation]), rows)
    assert np.array_equal(again.seen_targets(changed)[rows], split.seen_targets(dataset)[rows])


def test_clean_changes_nothing(conditioned):
    clean, split = conditioned(ConditionSpec(), table(50, 50))
    assert split is clean


def test_symmetric_noise_flips_its_share_evenly_to_the_other_classes(conditioned):
    dataset, condition = table(4000, 4000, 4000, 4000), ConditionSpec(noise=0.3)
    _, split = conditioned(condition, dataset)
    for part in (split.train, split.validation):
        shifts = (split.targets - dataset.targets)[part] % 4
        assert np.bincount(shifts) / len(part) == pytest.approx([0.7, 0.1, 0.1, 0.1], abs=0.015)
    assert reached(condition, dataset, split) == {"flipped": 0.3}


def test_pair_noise_flips_to_the_next_class(conditioned):
    dataset = table(200, 200, 200)
    _, split = conditioned(ConditionSpec(noise=0.3, pairs=True), dataset)
    assert np.bincount((split.targets - dataset.targets)[split.train] % 3).tolist() == [210, 90]


@pytest.mark.parametrize(
    ("counts", "ratio", "train", "validation"),
    [
        ((400, 800, 600), 16, [25, 400, 100], [10, 160, 40]),
        ((800, 20, 600), 16, [400, 10, 100], [160, 4, 40]),  # rows are never added
        ((100, 60), 1000, [50, 2], [20, 1]),
    ],
)
def test_a_long_tail_falls_from_the_largest_class(conditioned, counts, ratio, train, validation):
    dataset, condition = table(*counts), ConditionSpec(imbalance=ratio)
    _, split = conditioned(condition, dataset)
    assert np.bincount(dataset.targets[split.train]).tolist() == train
    assert np.bincount(dataset.targets[split.validation]).tolist() == validation
    assert reached(condition, dataset, split) == {"imbalance": max(train) / min(train)}


def test_few_rows_keep_every_class_and_a_small_validation_part(conditioned):
    dataset = table(1400, 590, 10)
    _, split = conditioned(ConditionSpec(rows=100), dataset)
    assert np.bincount(dataset.targets[split.train]).tolist() == [69, 29, 2]
    assert np.bincount(dataset.targets[split.validation]).tolist() == [28, 11, 1]


def test_few_rows_in_regression(conditioned, make_table):
    _, split = conditioned(ConditionSpec(rows=50), make_table(400, "regression"))
    assert (len(split.train), len(split.validation), len(split.test)) == (50, 20, 120)


def test_the_training_cap_leaves_the_test_rows(make_spec):
    dataset, protocol = table(700, 300), make_spec().protocol
    whole = make_splits(protocol, dataset, 0)
    capped = make_splits(replace(protocol, max_train_rows=200), dataset, 0)
    for before, after in zip(whole, capped, strict=True):
        assert np.bincount(dataset.targets[after.train]).tolist() == [140, 60]
        assert len(after.validation) == 80
        assert np.array_equal(after.test, before.test)


@pytest.mark.parametrize(
    ("condition", "error", "message"),
    [
        (ConditionSpec(noise=20), ConfigError, "less than 1"),
        (ConditionSpec(noise=0.5, pairs=True), ConfigError, "inverts the task"),
        (ConditionSpec(noise=0.5), IncompatibleError, "inverts the task: with 2 classes"),
        (ConditionSpec(pairs=True), ConfigError, "set condition.noise too"),
        (ConditionSpec(imbalance=0.1), ConfigError, "above 1"),
        (ConditionSpec(rows=100), IncompatibleError, "the training part has 50 rows"),
        (ConditionSpec(rows=3), IncompatibleError, "two rows of each of 2 classes"),
    ],
)
def test_what_cannot_apply_says_why(conditioned, condition, error, message):
    with pytest.raises(error, match=message):
        conditioned(condition, table(50, 50))


def test_regression_has_no_labels_to_flip(conditioned, make_table):
    with pytest.raises(IncompatibleError, match="the task is regression"):
        conditioned(ConditionSpec(noise=0.2), make_table(task="regression"))


def test_an_inner_fold_of_one_class_skips_the_data_set(conditioned):
    dataset = replace(table(200, 100), times=np.arange(300.0))
    dataset.targets[:40] = [0] * 39 + [1]
    with pytest.raises(IncompatibleError, match="inner fold empty or with one class"):
        conditioned(ConditionSpec(imbalance=100), dataset, "model=svc loss=standard")
