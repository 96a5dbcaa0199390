"""Tables whose labels are noise, so that any score above chance is a leak."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from simloss.data import table
from simloss.errors import DataError
from simloss.protocols.schemes import make_splits


def noise(rows, columns=4, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("f")
    return frame.assign(outcome=random.choice(["a", "b"], rows))


def shared_rows(dataset, one, other):
    return {*map(tuple, dataset.inputs[one, :2])} & {*map(tuple, dataset.inputs[other, :2])}


def assert_no_copy_crosses(dataset, protocol):
    splits = make_splits(protocol, dataset, seed=0)
    for split in splits:
        assert not shared_rows(dataset, split.train, split.test)
        for fold in split.folds:
            assert not shared_rows(dataset, fold.train, fold.held_out)
            assert not shared_rows(dataset, fold.held_out, split.test)
    return splits


def test_a_training_part_of_only_test_rows_is_refused(provide):
    twice = pd.concat([noise(40).assign(part=part) for part in ("train", "test")])
    with pytest.raises(DataError, match="train part holds only copies"):
        provide(twice, split="part")


@pytest.mark.parametrize("columns", [2, 6])
@pytest.mark.parametrize("overrides", [[], ["model=svc", "loss=standard"]])
def test_an_oversampled_class_cannot_be_memorised(provide, make_spec, columns, overrides):
    rare = noise(3, columns, seed=1).assign(outcome="b")
    source, dataset = provide(pd.concat([noise(150, columns).assign(outcome="a"), *[rare] * 50]))
    assert "147 samples of 300" in source.note
    inputs, targets, scores = dataset.inputs, dataset.targets, []
    for split in assert_no_copy_crosses(dataset, make_spec(*overrides).protocol):
        nearest = KNeighborsClassifier(1).fit(inputs[split.train], targets[split.train])
        scores += list(nearest.predict(inputs[split.test])[targets[split.test] == 1])
    assert len(scores) >= 150 and np.mean(scores) < 0.5


@pytest.mark.parametrize("role", [None, "group", "time"])
def test_copies_stay_together_whatever_else_numbers_the_rows(provide, make_spec, role):
    twice = pd.concat([noise(100)] * 2).sample(frac=1, random_state=0).assign(id=range(200))
    _, dataset = provide(twice, **({role: "id"} if role else {}))
    assert_no_copy_crosses(dataset, make_spec().protocol)


def test_copies_of_test_rows_leave_a_given_training_part(provide, make_spec):
    plain = noise(200)
    given = pd.concat([plain.assign(part="train"), plain[:80].assign(part="test")])
    source, dataset = provide(given, split="part")
    assert dataset.parts["train"].tolist() == list(range(80, 200))
    assert dataset.parts["test"].tolist() == list(range(200, 280))
    assert "held-out samples: 80" in source.note
    assert_no_copy_crosses(dataset, make_spec().protocol)


@pytest.mark.parametrize("part", ["train", "valid"])
def test_a_part_of_nothing_but_copies_is_refused(provide, part):
    other = {"train": "valid", "valid": "train"}[part]
    given = [noise(40).assign(part=name) for name in (part, "test")]
    with pytest.raises(DataError, match="only copies"):
        provide(pd.concat([*given, noise(40, seed=1).assign(part=other)]), split="part")


@pytest.mark.parametrize("role", ["group", "time"])
def test_two_groups_or_times_are_too_few(provide, make_spec, role):
    dataset = provide(noise(40).assign(z=[1, 2] * 20), **{role: "z"})[1]
    with pytest.raises(DataError, match=f"dataset.{role} has 2"):
        make_splits(make_spec().protocol, dataset, seed=0)


@pytest.mark.parametrize("kind", ["words", "one-hot", "sparse", "correlated", "rounded"])
def test_rows_that_repeat_by_nature_are_left_alone(provide, kind):
    random = np.random.default_rng(0)
    words = pd.DataFrame(random.choice(list("abcde"), (500, 3)))
    features = {
        "words": words,
        "one-hot": pd.get_dummies(words) * 1,
        "sparse": (random.random((500, 30)) < 0.04) * 1,
        "correlated": (random.normal(size=(500, 1)) + random.normal(0, 0.4, (500, 8)) > 0) * 1,
        "rounded": random.normal(0, 10, (500, 2)).round(),
    }[kind]
    source, dataset = provide(pd.DataFrame(features).add_prefix("x").assign(outcome=[0, 1] * 250))
    assert dataset.originals is None and not source.note


@pytest.fixture
def visits():
    people = noise(60)
    return pd.concat([people.assign(f0=people.f0 + visit / 100) for visit in range(5)])


@pytest.mark.parametrize(("name", "form"), [("patient_id", "{}"), ("who", "P{}"), ("case", "{}")])
def test_a_repeated_id_is_refused_until_it_is_named(visits, provide, name, form):
    visits[name] = [*map(form.format, visits.index)]
    with pytest.raises(DataError, match=f"dataset.group={name},"):
        provide(visits)
    assert not provide(visits, group=name)[0].note
    for option in ("drop", "keep"):
        assert f"'{name}' is an ID" in provide(visits, **{option: name})[0].note


def test_with_given_parts_only_a_divided_id_is_refused(visits, provide):
    visits["patient"] = visits.index
    provide(visits.assign(part=np.where(visits.index % 2, "train", "test")), split="part")
    with pytest.raises(DataError, match="'patient' is an ID"):
        provide(visits.assign(part=["train"] * 240 + ["test"] * 60), split="part")


@pytest.mark.parametrize("leak", ["relabelled", "rescaled", "sorted"])
def test_a_column_that_gives_the_target_away_is_refused_unless_kept(provide, leak):
    plain = noise(200).sort_values("outcome")
    if leak == "rescaled":
        plain["outcome"] = np.random.default_rng(1).normal(size=200)
    code = {"relabelled": (plain.outcome == "a") * 1, "rescaled": plain.outcome * 2}
    leaky = plain.assign(code=code.get(leak, range(200)))
    with pytest.raises(DataError, match=r"dataset.drop=code.*dataset.keep=code"):
        provide(leaky)
    dropped = provide(leaky, drop="code")[0]
    assert dropped.checksum == provide(plain)[0].checksum and not dropped.note
    source, dataset = provide(leaky, keep="code")
    assert "'code'" in source.note and dataset.inputs.shape == (200, 5)


def test_a_kept_leak_is_logged_in_python(caplog):
    features = noise(50).drop(columns="outcome")
    table.from_frame(features, features.f3, keep="f3")
    assert "'f3' is a copy" in caplog.text
