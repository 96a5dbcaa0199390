import numpy as np
import pytest

from simloss.data import table
from simloss.data.dataset import View, locate
from simloss.errors import ConfigError, SimlossError

PARTS = ["Train", "TRAINING", " val", "test", "Test set", "dev"] * 5


@pytest.mark.parametrize(
    ("option", "values"),
    [("group", np.arange(30) // 3), ("time", np.arange(30) % 7), ("split", PARTS)],
)
def test_the_column_is_no_feature_and_changes_the_checksum(people, provide, option, values):
    plain, without = provide(people)
    source, dataset = provide(people.assign(Extra=values), **{option: "extra"})
    np.testing.assert_array_equal(dataset.inputs, without.inputs)
    np.testing.assert_array_equal(table.encode(people, dataset.schema), without.inputs)
    moved = provide(people.assign(Extra=np.roll(values, 1)), **{option: "extra"})[0]
    assert len({plain.checksum, source.checksum, moved.checksum}) == 3


def test_groups_follow_the_rows_that_stay(people, provide):
    people.loc[0, "outcome"] = None
    ids = ["gone", "P1", "p1 ", "1.1", "1.10", "007", "7", "7.0", *["z"] * 22]
    groups = provide(people.assign(who=ids), group="who")[1].groups
    assert groups[:8].tolist() == [0, 0, 1, 2, 3, 4, 4, 5]


@pytest.mark.parametrize(
    "rising",
    [
        ["9", "10", "100"],
        ["31.12.2023", "01.01.2024", "02.01.2024"],
        ["2024-01-01T12:00+05:00", "2024-01-01T08:00+00:00", "2024-01-01T09:00+00:00"],
        ["2023-12", "2024-2", "2024-10"],
        ["2023-Q4", "2024Q1", "2024 Q2"],
    ],
)
def test_times_are_ordered_by_their_meaning(people, provide, rising):
    times = provide(people.assign(when=rising[::-1] * 10), time="when", drop=["when"])[1].times
    assert times[0] > times[1] > times[2] == times[5]


def test_parts_are_read_in_the_usual_spellings(people):
    features = people.drop(columns="outcome")
    parts = table.from_frame(features.assign(p=PARTS), people.outcome, split="p").parts
    found = {part: set(rows % 6) for part, rows in parts.items()}
    assert found == {"train": {0, 1}, "validation": {2, 5}, "test": {3, 4}}
    two = table.from_frame(features.assign(p=["train", "test"] * 15), people.outcome, split="p")
    assert list(two.parts) == ["train", "test"]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (PARTS, {"group": "extr"}, "Did you mean 'extra'"),
        (PARTS, {"group": "outcome"}, "Two options"),
        (PARTS, {"group": "colour", "time": "height"}, "combines with neither"),
        (PARTS, {"group": "colour", "split": "extra"}, "'red' in row 2.* several parts"),
        (PARTS, {"time": "extra"}, "'Train' in row 2"),
        (["2020.1", "2020.2", "2020.10"] * 10, {"time": "extra"}, "'2020.1' in row 2"),
        (PARTS, {"group": "age"}, "'' in row 2"),
        (["train", "test", "eval"] * 10, {"split": "extra"}, "'eval' in row 4"),
        ([0, 1] * 15, {"split": "extra"}, "Write train, valid or test"),
        (["train", "valid"] * 15, {"split": "extra"}, "some as test"),
    ],
)
def test_mistakes_are_named(people, provide, values, options, message):
    with pytest.raises(SimlossError, match=message):
        provide(people.assign(extra=values), **options)


@pytest.mark.parametrize(
    ("name", "kind"), [("pima", "table"), ("mnist", "image"), ("nci1", "graph")]
)
def test_a_set_without_such_columns_refuses_them(built_in, locations, name, kind):
    with pytest.raises(ConfigError, match=r"dataset\.group"):
        locate(built_in(name, group="x"), View(kind, 8), locations)
