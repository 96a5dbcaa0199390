"""Splits by group, by time and by a user's own parts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from simloss import api
from simloss.data.dataset import Dataset
from simloss.errors import DataError
from simloss.protocols.schemes import make_splits, split_warnings
from simloss.training.contract import Resources
from simloss.training.runner import train

SVM = "model=svc loss=standard"


def people(count=120, rows=8):
    """Near-identical rows for each person, whose label is drawn at random."""
    generator = np.random.default_rng(0)
    groups = generator.permutation(np.repeat(np.arange(count), rows))
    inputs = generator.normal(size=(count, 10))[groups]
    inputs += 0.01 * generator.normal(size=inputs.shape)
    labels = generator.integers(2, size=count)[groups]
    return Dataset(inputs, labels, "classification", ["a", "b"], groups=groups)


def disjoint_parts(split):
    yield split.train, split.test
    for fold in split.folds:
        yield fold.train, fold.held_out
        yield fold.held_out, split.test


@pytest.mark.parametrize(
    "overrides",
    [
        "trainer.epochs=20 trainer.batch_size=64 trainer.lr=0.01 trainer.weight_decay=0",
        f"{SVM} model.C=10 model.gamma=0.3 protocol.inner_folds=2",
    ],
)
def test_random_labels_score_near_chance_once_people_stay_together(make_spec, overrides):
    def accuracy(dataset):
        scores = train(make_spec(f"{overrides} protocol.splits=5"), dataset, Resources()).scores
        return np.mean([score["value"] for score in scores if score["metric"] == "accuracy"])

    assert accuracy(replace(people(), groups=None)) > 0.95
    assert accuracy(people()) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("overrides", "share"), [("", 0.3), (SVM, 0.2)])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_group_stays_in_one_part(make_spec, overrides, share, task):
    dataset = replace(people(300, 2), task=task)
    splits = make_splits(replace(make_spec(overrides).protocol, splits=2), dataset, seed=0)
    assert set(splits[0].test) != set(splits[1].test)
    for split in splits:
        for one, other in disjoint_parts(split):
            assert not set(dataset.groups[one]) & set(dataset.groups[other])
        assert len(split.train) + len(split.validation) + len(split.test) == 600
        assert len(split.test) / 600 == pytest.approx(share, abs=0.02)
        if task == "classification":
            positives = dataset.targets[split.test].mean()
            assert positives == pytest.approx(dataset.targets.mean(), abs=0.02)


def test_a_few_groups_suffice_and_two_do_not(make_spec, make_table):
    protocol, dataset = make_spec().protocol, make_table()
    for split in make_splits(protocol, replace(dataset, groups=np.arange(150) % 3), seed=0):
        assert (len(split.train), len(split.validation), len(split.test)) == (50, 50, 50)
    with pytest.raises(DataError, match=r"dataset\.group has 2 groups"):
        make_splits(protocol, replace(dataset, groups=np.arange(150) % 2), seed=0)


def test_groups_that_follow_the_target_are_refused(make_spec, make_table):
    dataset = make_table()
    with pytest.raises(DataError, match=r"dataset\.group leaves only the class"):
        make_splits(make_spec().protocol, replace(dataset, groups=dataset.targets), seed=0)


@pytest.fixture
def timed(make_table):
    """Three rows at each of 100 times, in no order."""
    return replace(make_table(300), times=np.random.default_rng(0).permutation(300) // 3 * 1.0)


@pytest.mark.parametrize(
    ("overrides", "starts"),
    [("protocol.splits=1", [70]), ("protocol.splits=3", [90, 80, 70]), (SVM, [96, 92, 88, 84, 80])],
)
def test_the_past_trains_and_the_origin_rolls(make_spec, timed, overrides, starts):
    splits = make_splits(make_spec(overrides).protocol, timed, seed=0)
    for split, start, end in zip(splits, starts, [100, *starts], strict=False):
        assert sorted(timed.times[split.test]) == list(np.repeat(np.arange(start, end), 3))
        assert len(split.train) + len(split.validation) == 3 * start
        for earlier, later in disjoint_parts(split):
            assert timed.times[earlier].max() < timed.times[later].min()
    assert len(splits) == len(starts)


def test_too_few_times_are_named(make_spec, timed):
    with pytest.raises(DataError, match=r"dataset\.time has 5 distinct times.*protocol\.splits"):
        make_splits(make_spec().protocol, replace(timed, times=timed.times // 20), seed=0)


@pytest.mark.parametrize("overrides", ["", SVM])
def test_a_users_parts_are_obeyed(make_spec, make_table, overrides):
    protocol, rows = replace(make_spec(overrides).protocol, splits=1), np.arange(150)
    parts = {"train": rows[:90], "validation": rows[90:120], "test": rows[120:]}
    (split,) = make_splits(protocol, replace(make_table(), parts=parts, fixed_parts=True), seed=0)
    found = (split.train, split.validation, split.test)
    assert list(map(list, found)) == list(map(list, parts.values()))

    parts = {"train": rows[:120], "test": rows[120:]}
    dataset = replace(make_table(), parts=parts, fixed_parts=True, groups=rows // 5)
    (split,) = make_splits(protocol, dataset, seed=0)
    assert list(split.test) == list(rows[120:])
    for fold in split.folds:
        assert sorted([*fold.train, *fold.held_out]) == list(rows[:120])
        assert not set(fold.train // 5) & set(fold.held_out // 5)


def test_splits_that_are_not_what_they_seem_are_named(make_spec, timed):
    protocol = make_spec("protocol.splits=1").protocol
    assert not split_warnings(protocol, timed, make_splits(protocol, timed, 0))
    late_class = replace(timed, targets=np.where(timed.times > 95, 2, timed.targets % 2))
    protocol = replace(protocol, scheme="predefined")
    no_parts, unseen = split_warnings(protocol, late_class, make_splits(protocol, late_class, 0))
    assert "this table has no predefined parts" in no_parts
    assert unseen == "In 1 of 1 splits a tested class has no training row: 'c'."


@pytest.mark.parametrize(
    "learner", [{"trainer.epochs": 3}, {"model.C": [0.1, 1], "model.gamma": 1}]
)
@pytest.mark.parametrize("column", ["time", "split"])
def test_the_rows_that_a_column_holds_back_change_no_choice(monkeypatch, column, learner):
    generator, found = np.random.default_rng(0), []
    frame = pd.DataFrame(generator.normal(size=(100, 3)), columns=["a", "b", "c"])
    labels, last = (frame["a"] > 0).to_numpy(), np.arange(100) >= 80
    frame[column] = np.arange(100) if column == "time" else np.where(last, "Test", "TRAIN")
    settings = {**learner, "protocol.splits": 1, "protocol.test_fraction": 0.2}
    model = "svc" if "model.C" in learner else "mlp3"

    def recording(*arguments):
        found.append(train(*arguments))
        return found[-1]

    monkeypatch.setattr(api, "train", recording)
    changed = frame.assign(b=frame["b"] + 50 * last), labels ^ last
    for X, y in ((frame, labels), changed):
        api.compare(X, y, ["standard"], model=model, settings=settings, **{column: column})
    first, second = found
    assert list(first.arrays["test_rows_0"]) == list(range(80, 100))
    assert first.choices == second.choices and first.scores != second.scores
    np.testing.assert_array_equal(first.arrays["held_out_scores"], second.arrays["held_out_scores"])
