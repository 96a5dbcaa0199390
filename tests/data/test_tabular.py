import hashlib
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from simloss.data import generated, table
from simloss.data.dataset import View, load, locate
from simloss.data.recipe import Recipe
from simloss.errors import ConfigError, DataError, DataUnavailableError
from simloss.locations import CONF

TEXTS = {file.stem: file.read_text("utf-8") for file in (CONF / "dataset").glob("*.yaml")}
TABLES = sorted(name for name, text in TEXTS.items() if "provider: simloss.data.tabular" in text)
SAME_BYTES = ["abalone", "tic_tac_toe", "wine_quality", "wine_red", "wine_white", "yeast"]
STAND_INS = ["breast", "german", "haberman", "heart", "iono", "nursery", "page_blocks", "pima"]
STAND_INS += ["ringnorm", "waveform", "wdbc", "wine_qt"]
# Rows and largest class over smallest, from Table 4 of Wang et al. (2025). Its row 15 does not fit
# the paper's own results.
PUBLISHED = {
    **{1: (734, 12.85), 2: (748, 3.20), 3: (768, 1.87), 4: (957, 1.88), 5: (1022, 2.03)},
    **{6: (1055, 1.96), 7: (1484, 92.60), 8: (1593, 1.05), 9: (1941, 12.24), 10: (1950, 5.61)},
    **{11: (2536, 33.74), 12: (3343, 1.03), 13: (3355, 17.95), 14: (3679, 18.26)},
    **{16: (5242, 14.93), 17: (7400, 1.02), 18: (8124, 1.07), 19: (12960, 13.09)},
    20: (32561, 3.15),
}


def test_the_expected_counts_are_the_papers(built_in):
    found = {}
    for config in map(built_in, TABLES):
        if "paper" in config and config["name"] != "abalone":
            sizes = config["expect"]["classes"]
            found[config["paper"]["psed_row"]] = (sum(sizes), round(max(sizes) / min(sizes), 2))
    assert found == PUBLISHED


@pytest.mark.mirror
@pytest.mark.parametrize("name", TABLES)
def test_every_recipe_gives_its_counts(name, built_in, locations):
    config = built_in(name)
    source, dataset = locate(config, View(), locations), load(config, View(), locations)
    assert (source.origin, source.checksum) == ("original", config["files"][0]["sha256"])
    assert dataset.inputs.shape == (config["expect"]["rows"], config["expect"]["features"])
    assert dataset.inputs.dtype == np.float64
    assert np.isnan(dataset.inputs).any(axis=1).sum() == (688 if name == "ozone" else 0)


@pytest.mark.mirror
@pytest.mark.parametrize("name", ["sonar", "haberman", "iono", "breast", "german"])
def test_the_authors_files_are_untouched(name, built_in, locations):
    rows = np.loadtxt(locations.mirror / f"tabular/gl_author/{name}.txt.shuf", delimiter=",")
    dataset = load(built_in(name), View(), locations)
    np.testing.assert_array_equal(dataset.inputs, rows[:, :-1])
    np.testing.assert_array_equal(dataset.targets, rows[:, -1] == 1)


@pytest.mark.mirror
@pytest.mark.parametrize("name", ["pima", "wdbc"])
def test_stand_ins_that_claim_the_originals_values_have_them(name, built_in, locations):
    original = load(built_in(name), View(), locations)
    stand_in = load(built_in(name), View(), replace(locations, mirror=None))
    np.testing.assert_array_equal(original.inputs, stand_in.inputs)
    np.testing.assert_array_equal(original.targets, stand_in.targets)


@pytest.mark.mirror
@pytest.mark.parametrize(("name", "separator"), [("waveform", ","), ("ringnorm", None)])
def test_generated_classes_have_the_originals_moments(name, separator, built_in, locations):
    original = np.loadtxt(
        locations.mirror / built_in(name)["files"][0]["path"], delimiter=separator
    )
    made = np.loadtxt(io.BytesIO(getattr(generated, name)()), delimiter=separator)
    for label in np.unique(original[:, -1]):
        ours, theirs = (rows[rows[:, -1] == label] for rows in (made, original))
        assert len(ours) == len(theirs)
        np.testing.assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), atol=0.2)
        np.testing.assert_allclose(ours.std(axis=0), theirs.std(axis=0), atol=0.15)
        assert ours.mean() == pytest.approx(theirs.mean(), abs=0.03)


@pytest.mark.parametrize("name", SAME_BYTES + STAND_INS)
def test_without_a_network_only_the_same_bytes_count_as_original(name, built_in, locations):
    config = built_in(name)
    source = locate(config, View(), locations)
    assert (source.origin == "original") == (name in SAME_BYTES)
    assert (source.checksum == config["files"][0]["sha256"]) == (name in SAME_BYTES)
    assert bool(source.note) == (name in STAND_INS)
    assert np.isfinite(load(config, View(), locations).inputs).all()


@pytest.mark.parametrize("name", ["adult", "sonar"])
def test_what_cannot_be_had_says_where_to_put_it(name, built_in, locations):
    with pytest.raises(DataUnavailableError) as caught:
        locate(built_in(name), View(), locations)
    assert str(locations.data / built_in(name)["files"][0]["path"]) in str(caught.value)


def test_a_stand_in_gives_way_to_the_original(web, online, built_in):
    original = b"".join(b"%d,%d\n" % (row, row % 2 + 1) for row in range(10))
    file = {"path": "toy", "sha256": hashlib.sha256(original).hexdigest()}
    file["sources"] = [{"url": web.offer("/toy", 404, 404, 404, original)}]
    config = built_in("waveform", files=[file], expect={"rows": 10})
    before, after = locate(config, View(), online), locate(config, View(), online)
    assert (before.origin, after.origin) == ("stand-in", "original")
    assert before.checksum != after.checksum
    assert load(config, View(), online).inputs[:, 0].tolist() == list(range(10))


def test_a_stand_in_may_expect_no_counts(built_in, locations):
    stand_in = {"generator": "waveform", "expect": {}}
    config = built_in("waveform", files=[{"path": "toy"}], expect={"rows": 1}, stand_in=stand_in)
    assert len(load(config, View(), locations).targets) == 3343


def test_a_corrupt_file_is_not_replaced_by_its_stand_in(built_in, locations):
    locate(built_in("yeast"), View(), locations)
    (locations.data / "tabular/yeast/yeast.data").write_text("damaged")
    with pytest.raises(DataError, match=r"yeast\.data is corrupt"):
        locate(built_in("yeast"), View(), locations)


def test_wrong_counts_are_refused(built_in, locations):
    with pytest.raises(DataError, match="1484"):
        load(built_in("yeast", expect={"rows": 1483}), View(), locations)


def test_a_recipe_applies_its_steps():
    steps = {
        "separator": ";",
        "header": True,
        "drop": ["id"],
        "categories": ["c"],
        "distinct": True,
    }
    recipe = Recipe.of(steps | {"classes": [{"high": [2, 3]}, {"low": [1]}]})
    dataset = recipe.apply(b"id;c;x;y\nr1;b;?;1.\nr2;a;5;3\nr3;z;6;9\n\nr4;b;?;1\nr5;b;7;2\n")
    np.testing.assert_array_equal(dataset.inputs, [[1, np.nan], [0, 5], [1, 7]])
    assert (dataset.targets.tolist(), dataset.classes) == ([1, 0, 0], ["high", "low"])


def test_a_mistyped_step_is_named():
    with pytest.raises(ConfigError, match=r"Did you mean '.*header'"):
        Recipe.of({"heder": True}, "dataset.recipe.")


def test_a_built_in_schema_encodes_new_rows(built_in, locations):
    dataset = load(built_in("abalone"), View(), locations)
    names = built_in("abalone")["recipe"]["columns"]
    rows = pd.read_csv(locations.data / "tabular/abalone/abalone.data", names=names)
    rows = rows[rows.rings > 8][names[::-1]]
    np.testing.assert_allclose(table.encode(rows, dataset.schema), dataset.inputs)
    assert np.isnan(table.encode(rows.assign(sex="unheard of"), dataset.schema)[:, 0]).all()
