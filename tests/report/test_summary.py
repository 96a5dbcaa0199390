import csv

from simloss.old_report.summary import summarise
from simloss.papers.loading import load_papers
from simloss.store.run import Cell
from simloss.store.store import Store

MEANS = {"ce": 0.70, "ce_sed": 0.71, "ce_inform": 0.60, "ce_psed": 0.77}


def table1(put, datasets=("pima", "yeast", "blood"), **options):
    return [put(name, loss, mean, **options) for name in datasets for loss, mean in MEANS.items()]


def summary(locations, cells, experiment="psed_table1", unavailable=None):
    return summarise(
        locations.results,
        cells,
        load_papers(),
        experiment=experiment,
        unavailable=unavailable or {},
    )


def read_csv(locations, name):
    with (locations.results / "report" / "tables" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_table1_is_printed_and_written_with_its_diagrams(put, locations):
    text = summary(locations, table1(put))
    rows = read_csv(locations, "psed_table1")
    assert [row["Row"] for row in rows] == ["2", "3", "7"]
    assert float(rows[0]["Accuracy CE-PSED mean"]) == 0.77
    assert rows[0]["Accuracy CE marks"] == "•"
    pima = read_csv(locations, "psed_table1_published")[1]
    assert float(pima["Accuracy CE-PSED published"]) == 0.7723
    assert pima["Accuracy CE-PSED status"] == "reproduced"
    assert pima["Accuracy CE status"] == "differs"
    assert "PSED Table 1" in text
    assert text.index("Average rank") < text.index("psed_table1.{md,tex,csv}")
    figures = {path.name for path in (locations.results / "report" / "figures").iterdir()}
    assert figures == {
        f"psed_table1_cd_{metric}.{kind}"
        for metric in ("accuracy", "f_measure")
        for kind in ("pdf", "png", "csv")
    }


def test_only_the_sweeps_own_runs_are_shown_and_their_budget_is_marked(put, locations):
    table1(put, ["pima"])
    text = summary(locations, [put("pima", loss, 0.5, budget="smoke") for loss in MEANS])
    assert "[‡ budget=smoke]" in text
    assert "0.7700" not in text
    (row,) = read_csv(locations, "psed_table1_published")
    assert row["Accuracy CE status"] == "not comparable"


def test_a_variant_that_is_some_rows_default_stays_one_table(put, locations):
    cells = table1(put, ["pima"]) + table1(put, ["yeast"], variant="model.width=64")
    text = summary(locations, cells)
    assert [row["Data set marks"] for row in read_csv(locations, "psed_table1")] == ["", "§"]
    assert "§ Settings off their defaults: model.width=64." in text


def test_two_runs_for_one_cell_become_separate_methods(put, locations):
    cells = [
        put(name, "ce", width / 200, variant="" if width == default else f"model.width={width}",
            arguments={"width": width})
        for name, default in (("pima", 64), ("yeast", 128))
        for width in (64, 128)
    ]  # fmt: skip
    assert "PSED Table 1" not in summary(locations, cells)
    for row in read_csv(locations, "sweep_psed_paper_full_classification"):
        means = [row[f"Accuracy CE (model.width={width}) mean"] for width in (64, 128)]
        assert means == ["0.32", "0.64"]


def test_another_protocol_gets_its_own_files_and_is_not_held_against_the_paper(put, locations):
    summary(locations, table1(put, ["pima"], protocol="fair"))
    (row,) = read_csv(locations, "psed_table1_fair_published")
    assert row["Accuracy CE-PSED status"] == "not comparable"


def test_an_unavailable_data_set_is_a_missing_row_with_its_reason(put, locations):
    lacking = [Cell("adult", "mlp3", loss, "psed_paper", "full") for loss in MEANS]
    text = summary(locations, table1(put, ["pima"]) + lacking, unavailable={"adult": "offline"})
    assert "is unavailable: offline" in text
    assert read_csv(locations, "psed_table1")[1]["Accuracy CE mean"] == ""


def test_a_sweep_with_nothing_stored_says_so(locations):
    cell = Cell("adult", "mlp3", "ce", "fair", "full")
    text = summary(locations, [cell], None, {"adult": "offline"})
    assert "adult is unavailable: offline" in text
    assert "no table" in text


def test_a_users_loss_is_compared_with_the_baseline(put, locations):
    cells = [put("mine", loss, mean, protocol="fair") for loss, mean in (("own", 0.9), ("ce", 0.8))]
    summary(locations, cells, None)
    (row,) = read_csv(locations, "sweep_fair_full_classification_gains")
    assert round(float(row["Accuracy own gain"]), 6) == 0.1
    assert row["Accuracy own outcome"] == "better"


def test_an_old_score_is_not_shown_for_a_cell_that_has_just_failed(put, locations):
    cells = table1(put, ["pima"])
    Store(locations.results).record_failure(cells[0], "new key", "diverged")
    assert "Not run: 1 cell" in summary(locations, cells)
    assert read_csv(locations, "psed_table1")[0]["Accuracy CE"] == ""


def test_a_study_ends_with_its_table(put, locations):
    bound = {"psed_train": -0.3, "psed_test": -0.2, "psed_bound": 50.0}
    cell = put("pima", "ce_psed", variant="loss.kernel=rbf", study="bound", extra=bound)
    assert "Theorem 5.2" in summary(locations, [cell], "psed_bound")
    assert read_csv(locations, "psed_bound")[0]["Bound / gap"] == "500"


def test_a_shared_settings_effect_is_not_credited_to_the_loss(put, locations):
    cells = [
        put("mine", loss, mean + gain, protocol="fair", variant=f"model.width={width}")
        for width, mean in ((8, 0.6), (64, 0.8))
        for loss, gain in (("ce", 0), ("own", 0.02))
    ]
    assert "Compared like for like" in summary(locations, cells, None)
    (row,) = read_csv(locations, "sweep_fair_full_classification_gains")
    gains = [round(float(value), 6) for name, value in row.items() if name.endswith(" gain")]
    assert gains == [0.2, 0.02, 0.02]


def files(folder):
    return {path: path.read_bytes() for path in folder.glob("[tf]*/*")}


def test_a_sweep_never_replaces_another_sweeps_tables(put, locations):
    report = locations.results / "report"
    main = [put(name, loss, protocol="fair") for name in "ab" for loss in ("ce", "own")]
    summary(locations, main, None)
    before = files(report)
    for ablation in (main[:1], [put("a", "own", protocol="fair", variant="loss.gamma=3")]):
        assert str(report / "sweeps") in summary(locations, ablation, None)
    assert files(report) == before
    assert len(list(report.glob("sweeps/*/tables/sweep_fair_full_classification.csv"))) == 2


def test_a_mended_sweep_rewrites_its_own_tables(put, locations):
    cells = [put("a", loss, protocol="fair") for loss in ("ce", "own")]
    summarise(locations.results, cells[:1], [], experiment=None, unavailable={}, failed=cells[1:])
    summary(locations, cells[::-1], None)
    assert "Accuracy own mean" in read_csv(locations, "sweep_fair_full_classification")[0]


def test_a_tagged_sweep_has_a_folder_of_its_own(put, locations):
    for loss in ("ce", "own"):
        cells = [put("a", loss, protocol="fair")]
        summarise(locations.results, cells, [], experiment=None, unavailable={}, tag="main")
    first, second = sorted(locations.results.glob("report/**/*classification.csv"))
    assert first.parts[-3] == "main"
    assert ("CE mean" in first.read_text(), "own mean" in second.read_text()) == (True, True)


def test_a_papers_table_from_a_smoke_run_gives_way_but_not_the_reverse(put, locations):
    smoke = table1(put, ["pima"], budget="smoke")
    for cells in (smoke, table1(put, ["pima"]), smoke):
        summary(locations, cells)
    assert read_csv(locations, "psed_table1_published")[0]["Accuracy CE status"] == "differs"
