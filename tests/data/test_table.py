import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simloss.data import table
from simloss.errors import ConfigError, DataError, SimlossError


def test_a_table_becomes_features_and_classes(people, provide):
    source, dataset = provide(people)
    wanted = np.column_stack([people.age, pd.get_dummies(people.colour), people.height])
    np.testing.assert_array_equal(dataset.inputs, wanted)
    np.testing.assert_array_equal(dataset.targets, people.outcome == "ill")
    assert (dataset.targets.dtype, dataset.classes) == (np.int64, ["well", "ill"])
    said = " ".join(source.remarks)
    for fact in ("30 rows, 5 features", "well (18), ill (12)", "colour (3)", "age (1)"):
        assert fact in said
    assert not source.note


def test_a_messy_twin_has_equal_arrays_and_checksum(people, provide):
    messy = people[people.columns[::-1]].rename(columns=lambda name: f" {name.upper()} ")
    messy.iloc[0, 0], messy.iloc[2, 0], messy.iloc[2, 2] = " WELL", "Ill.", "dark\xa0 green"
    text = "Survey of 2024\n\n" + messy.to_csv(sep=";", decimal=",", na_rep="?")
    (clean_source, clean), (source, dataset) = provide(people), provide(text.encode("utf-16"))
    assert source.checksum == clean_source.checksum
    np.testing.assert_array_equal(dataset.inputs, clean.inputs)
    np.testing.assert_array_equal(dataset.targets, clean.targets)
    assert "well = WELL" in " ".join(source.remarks)


def test_an_edited_file_is_read_again(people, provide):
    before = provide(people)[0].checksum
    people.loc[5, "height"] = 99.5
    source, dataset = provide(people)
    assert source.checksum != before
    assert dataset.inputs[5, -1] == 99.5


def test_an_unchanged_file_is_parsed_once(people, provide, monkeypatch):
    before = provide(people)[0]
    monkeypatch.delattr(table, "read_cells")
    assert provide(people)[0] == before


@pytest.mark.parametrize(
    ("targets", "options", "task"),
    [
        (np.arange(30) / 7, {}, "regression"),
        (np.arange(30) * 3, {}, "regression"),
        (np.arange(30) % 5, {}, "classification"),
        (np.arange(30) % 5, {"task": "regression"}, "regression"),
    ],
)
def test_the_task_is_given_or_follows_from_the_targets(people, provide, targets, options, task):
    source, dataset = provide(people.assign(outcome=targets), **options)
    assert source.task == dataset.task == task
    np.testing.assert_array_equal(dataset.targets, targets)


@pytest.mark.parametrize(
    ("common", "rare", "options", "positive"),
    [
        ("a", "b", {}, "b"),
        ("4G", "5G", {}, "5G"),
        ("b", "a", {}, "a"),
        (1, 0, {}, "1"),
        ("Yes", "No", {}, "Yes"),
        (True, False, {"positive": False}, "False"),
        ("a", "b", {"positive": "A"}, "a"),
    ],
)
def test_class_one_is_the_positive_class(people, provide, common, rare, options, positive):
    labels = [common] * 20 + [rare] * 10
    _, dataset = provide(people.assign(outcome=labels), **options)
    assert dataset.classes[1] == positive
    assert dataset.targets.tolist() == [str(label) == positive for label in labels]


def test_letter_case_can_be_kept(people, provide):
    genes = people.assign(outcome=np.repeat(["AA", "Aa", "aa"], 10))
    assert len(provide(genes, match_case=True)[1].classes) == 3


def test_columns_that_teach_nothing_are_dropped(people, provide):
    more = people.assign(name=[f"{n}.jpg" for n in range(30)], site="here", serial=range(30))
    assert provide(more, drop=["Serial"])[0].checksum == provide(people)[0].checksum


def test_a_small_class_is_explained_and_can_be_left_out(people, provide):
    people.loc[0, "outcome"], people.loc[1, "outcome"] = "wel", np.nan
    with pytest.raises(DataError, match=r"'wel' \(1\).*dataset.drop_small_classes=true"):
        provide(people)
    source, dataset = provide(people, drop_small_classes=True)
    np.testing.assert_array_equal(dataset.inputs[:, -1], people.height[2:])
    assert "want of a target: 1" in " ".join(source.remarks)


def test_numbers_can_be_categories(people, provide):
    _, dataset = provide(people.assign(zone=[10, 2, 1.0] * 10), categorical="zone")
    assert dataset.inputs[:3, -3:].tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"target": "outcom"}, "Did you mean 'outcome'"),
        ({}, {"target": "???"}, "dataset.target is missing"),
        ({}, {"path": "nowhere.csv"}, "no file nowhere.csv"),
        ({}, {"task": "ranking"}, "classification or regression"),
        ({}, {"task": "regression"}, "'well' in row 2"),
        ({}, {"positive": "dead"}, "ill, well"),
        ({}, {"drop": ["age", "colour", "height"]}, "No column besides"),
        ({}, {"drop": ["outcome"]}, "Two options name the column 'outcome'"),
        ({"outcome": "well"}, {}, "different values"),
        ({"outcome": ["1", "1.0"] * 15}, {"task": "regression"}, "different values"),
        ({"outcome": np.nan}, {}, "needs 10 rows"),
        ({"height": [np.inf, *range(29)]}, {}, "'inf' in row 2"),
    ],
)
def test_mistakes_are_named(people, provide, change, options, message):
    with pytest.raises(SimlossError, match=message):
        provide(people.assign(**change), **options)


def test_a_new_file_is_encoded_like_the_old(people, provide, tmp_path, caplog):
    schema = json.loads(json.dumps(provide(people)[1].schema))
    new = tmp_path / "new.csv"
    new.write_text("Height;note;COLOUR;age\n180,5;x;RED;31\n160;y;pink;NA\n")
    wanted = [[31, 0, 0, 1, 180.5], [np.nan, 0, 0, 0, 160]]
    np.testing.assert_array_equal(table.encode(new, schema), wanted)
    assert "'colour' has pink" in caplog.text
    with pytest.raises(ConfigError, match="no column 'height'"):
        table.encode(people.drop(columns="height"), schema)
    with pytest.raises(DataError, match="'tall' in row 1"):
        table.encode(people.assign(height="tall"), schema)


def test_a_frame_equals_its_file(people, provide):
    people["seen"] = pd.date_range("2024-01-01", periods=30, tz="UTC")
    people["smokes"] = [True, False] * 15
    features = people.drop(columns="outcome").set_axis(range(30, 0, -1))
    dataset = table.from_frame(features, people.outcome)
    assert table.content_checksum(dataset) == provide(people)[0].checksum
    np.testing.assert_array_equal(table.encode(people, dataset.schema), dataset.inputs)
    assert dataset.inputs[0, 5] == 45292  # the serial number that spreadsheets give that day


def test_an_array_keeps_its_columns():
    features = np.random.default_rng(0).normal(size=(20, 12))
    dataset = table.from_frame(features, list(features.sum(axis=1)))
    assert dataset.task == "regression"
    np.testing.assert_array_equal(dataset.inputs, features)
    np.testing.assert_array_equal(table.encode(features[:2], dataset.schema), features[:2])


def test_bad_arrays_are_named():
    with pytest.raises(DataError, match=r"shape \(20,\), not \(19,\)"):
        table.from_frame(np.eye(20), np.ones(19))
    with pytest.raises(DataError, match=r"\(rows, columns\)"):
        table.from_frame(np.ones(20), np.ones(20))
    with pytest.raises(ConfigError, match="no setting 'dorp'"):
        table.from_frame(np.eye(20), np.ones(20), dorp=[])


@pytest.mark.parametrize(
    "footers",
    [
        [("sum", "Total")],
        [("sum", None)],
        [("mean", "Average")],
        [("sum", "Summe"), ("mean", "Mittel")],
        [("sum", "Total"), ("max", "Max")],
        [("min", "Minimum"), ("median", "Median"), ("std", "Std")],
    ],
)
def test_final_sums_and_means_are_not_trained_on(people, provide, footers):
    rows = [
        {**people[["age", "height"]].agg(how).round(2), "colour": label} for how, label in footers
    ]
    source, _ = provide(pd.concat([people, pd.DataFrame(rows)]), target="height")
    assert source.checksum == provide(people, target="height")[0].checksum
    assert "row 32" in " ".join(source.remarks)


def test_a_last_row_of_data_stays_where_numbers_vary_little(people, provide):
    near = people.assign(age=people.age + 1e6, height=people.height + 1e6)
    assert len(provide(near.assign(colour=["Total", "red", "Total"] * 10))[1].targets) == 30


def test_targets_in_another_order_than_the_features_are_refused(people):
    with pytest.raises(DataError, match="another order"):
        table.from_frame(people[["age", "height"]], people.outcome[::-1])


def test_a_row_without_a_prediction_is_named(people, provide, tmp_path, caplog):
    schema = provide(people)[1].schema
    path = tmp_path / "new.csv"
    path.write_text('age,colour,height\n1,"dark\ngreen",2\n3,red,4\n,,\n5,red,6\n')
    assert len(table.encode(path, schema)) == 3
    assert "row 4 has no data" in caplog.text


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["1.1", "1.10"], {}),
        (["1.1", "1.2", "1.10"], {}),
        (["1.1", "1.2", "1.9", "1.10", "2.1"], {}),
        (["1.1", "1.10", "3"], {"task": "classification"}),
        (["007", "7", "8"], {}),
    ],
)
def test_labels_that_are_equal_as_numbers_stay_apart(people, provide, labels, options):
    written = np.sort(np.resize(labels, 30))
    _, dataset = provide(people.assign(outcome=written), **options)
    assert np.array(dataset.classes)[dataset.targets].tolist() == written.tolist()


def test_one_number_in_two_spellings_is_one_target(people, provide):
    assert provide(people.assign(outcome=["1", "+1", "1.0", "0", "0.0"] * 6))[1].classes == [
        "0",
        "1",
    ]
    amounts = ["2.50", *["2.5", "3.5", "4.25"] * 9, "1", "1"]
    with pytest.raises(DataError, match="task=regression"):
        provide(people.assign(outcome=amounts))
    dataset = provide(people.assign(outcome=amounts), task="regression")[1]
    assert dataset.targets.tolist() == [*map(float, amounts)]


def test_a_file_of_text_may_have_no_header(people, provide):
    content = people[["colour", "outcome"]].to_csv(header=False, index=False).encode()
    assert len(provide(content, target="column_2", header_row=0)[1].targets) == 30


def test_the_example_table_needs_no_warning(provide):
    source, _ = provide((Path(__file__).parents[2] / "examples/tables/patients.csv").read_bytes())
    assert (source.rows, source.features) == (200, 8)
    assert not source.note


def test_a_class_spelt_like_a_gap_is_asked_about(people, provide):
    regions = people.assign(outcome=np.repeat(["NA", "EU", "APAC"], 10))
    with pytest.raises(DataError, match=r"'NA' in row 2.*dataset.categorical.*dataset.missing"):
        provide(regions)
    assert provide(regions, categorical="outcome")[1].classes == ["APAC", "EU", "NA"]
    assert len(provide(regions, missing="NA")[1].targets) == 20
    assert len(provide(people.assign(outcome=np.repeat(["NA", "0", "1"], 10)))[1].targets) == 20


AMOUNTS = np.arange(30) * 123.25 + 1
DAYS = pd.date_range("2024-01-01", periods=30)


@pytest.mark.parametrize(
    ("cells", "odd", "first", "sixth"),
    [
        ([f"{value:.2f}%" for value in AMOUNTS], "-", 1, np.nan),
        ([f"${value:,.2f}" for value in AMOUNTS], "($12.00)", 1, -12),
        (list(DAYS.strftime("%Y-%m-%d")), "-", 45292, np.nan),
        (list(DAYS.strftime("%d-%b-%y")), "06-Jan-24", 45292, 45297),
    ],
)
def test_one_odd_cell_does_not_cost_a_column(people, provide, cells, odd, first, sixth):
    dataset = provide(people.assign(z=[*cells[:5], odd, *cells[6:]]))[1]
    np.testing.assert_array_equal(dataset.inputs[[0, 5], -1], [first, sixth])


@pytest.mark.parametrize(
    "cells",
    [
        [f"{n} {['kg', 'lb', 'oz'][n % 3]}" for n in range(30)],
        list(DAYS.strftime("%a, %d %b %Y")),
        [f"{n + 1}. März 2024" for n in range(30)],
    ],
)
def test_numbers_and_dates_that_cannot_be_read_are_refused_not_dropped(people, provide, cells):
    with pytest.raises(DataError, match=r"Column 'z' has .* in row \d"):
        provide(people.assign(z=cells))


def test_money_with_three_decimals_is_ambiguous(people, provide):
    euros = people.assign(z=["950 €", *(f"10.0{n:02} €" for n in range(29))])
    with pytest.raises(DataError, match=r"'10.000 €' in row 3.*dataset.decimal"):
        provide(euros)
    content = euros.to_csv(index=False, sep=";", decimal=",").encode()
    assert provide(content)[1].inputs[:3, -1].tolist() == [950, 10000, 10001]


@pytest.mark.parametrize(("unit", "other"), [("%", 0.8), (" kg", "80 lb"), ("", "80%")])
def test_a_new_file_must_have_the_trainings_unit(people, provide, unit, other):
    schema = provide(people.assign(height=people.height.astype(str) + unit))[1].schema
    assert table.encode(people.assign(height=f"80{unit}"), schema)[0, -1] == 80
    with pytest.raises(DataError, match=r"'height' has .* in training it had"):
        table.encode(people.assign(height=other), schema)


def test_noisy_targets_are_no_feature(people, provide):
    crowd = ["ILL", "well", "well"] * 10
    (plain, without), (source, dataset) = (
        provide(people),
        provide(people.assign(crowd=crowd), noisy_target="crowd"),
    )
    np.testing.assert_array_equal(dataset.inputs, without.inputs)
    np.testing.assert_array_equal(dataset.targets, without.targets)
    assert dataset.noisy_targets.tolist() == [1, 0, 0] * 10
    assert source.checksum != plain.checksum and "'crowd'" in source.note
    amounts = provide(people.assign(rough=range(30)), target="height", noisy_target="rough")[1]
    assert amounts.noisy_targets.tolist() == list(range(30))


def test_only_given_test_rows_may_lack_a_noisy_target(people, provide):
    people = people.assign(crowd=["ill", None] * 15, part=["train", "test"] * 15)
    with pytest.raises(DataError, match="'crowd' has '' in row 3"):
        provide(people, noisy_target="crowd")
    assert provide(people, noisy_target="crowd", split="part")[1].noisy_targets[::2].all()
