from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from simloss.config.conditions import ConditionSpec
from simloss.config.settings import settings
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError, IncompatibleError
from simloss.protocols.conditions import apply_condition, reached
from simloss.protocols.schemes import make_splits

CONDITIONS = [
    ConditionSpec(noise=0.4),
    ConditionSpec(noise=0.3, pairs=True),
    ConditionSpec(noise=0.4, map={"a": "b"}),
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


@pytest.mark.parametrize(
    "given", ["", "condition.map={a:b,b:a,c:a}", "condition.map={0:1,1:0,2:0}"]
)
def test_a_class_map_moves_its_share_of_each_mapped_class_once(conditioned, make_spec, given):
    dataset = replace(table(200, 200, 100, 100), class_map={3: 0} if given else {0: 1, 1: 0, 2: 0})
    condition = make_spec(f"condition=asym40 {given}").condition
    _, split = conditioned(condition, dataset)
    moves = confusion_matrix(dataset.targets[split.train], split.targets[split.train])
    assert moves.tolist() == [[60, 40, 0, 0], [40, 60, 0, 0], [20, 0, 30, 0], [0, 0, 0, 50]]
    assert np.sum(split.targets != dataset.targets) == 100 + 40
    assert reached(condition, dataset, split) == {"flipped": 1 / 3}


@pytest.mark.parametrize("name", ["clean", "human40"])
def test_other_labels_train_and_choose_and_the_true_ones_test(conditioned, make_spec, name):
    dataset, other = table(100, 100), np.zeros(200, np.int64)
    carried = {"noisy_targets": other} if name == "clean" else {"label_sets": {"worst": other.copy}}
    dataset, condition = replace(dataset, **carried), make_spec(f"condition={name}").condition
    _, split = conditioned(condition, dataset)
    assert not split.targets[[*split.train, *split.validation]].any()
    assert np.array_equal(split.targets[split.test], dataset.targets[split.test])
    assert reached(condition, dataset, split) == {"flipped": 0.5}
    assert not other.any()


def test_a_tail_of_100_keeps_the_published_12406_rows_of_cifar_10(conditioned, make_spec):
    rows = np.arange(50_010)
    parts = {"train": rows[:50_000], "test": rows[50_000:]}
    dataset = Dataset(rows, rows % 10, "classification", list("0123456789"), parts=parts)
    condition = make_spec("condition=longtail100 condition.noise=0.6").condition
    whole = "protocol.scheme=official protocol.validation_fraction=0 protocol.epoch=last"
    _, split = conditioned(condition, dataset, whole)
    assert (len(split.train), len(split.validation)) == (12_406, 0)
    expected = {"flipped": 0.6, "imbalance": 100}
    assert reached(condition, dataset, split) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("overrides", "label"),
    [
        ("condition=noise80", "Symmetric 80%"),
        ("condition=human40", "Human 40%"),
        ("condition=asym40 condition.noise=0.1", "Asymmetric 10%"),
    ],
)
def test_the_label_follows_the_settings_and_is_no_part_of_the_key(make_spec, overrides, label):
    spec = make_spec(overrides)
    assert spec.condition.label == label
    assert settings(spec) == settings(make_spec(f"{overrides} condition.label=Mine"))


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
        (ConditionSpec(noise=0.4, asymmetric=True), IncompatibleError, "condition.map={a:b}"),
        (ConditionSpec(noise=0.4, map={"a": "z"}), IncompatibleError, "'z', which is no class"),
        (ConditionSpec(noise=0.4, map={}), ConfigError, "moves no label"),
        (ConditionSpec(label_set="worst"), IncompatibleError, "no labels called 'worst'"),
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
