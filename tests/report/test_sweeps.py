"""What a sweep prints and writes, on stores whose true answers are known."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.cli.main import main
from simloss.report.loading import from_store
from simloss.report.methods import caption, paragraph
from simloss.report.output import sweep_output
from simloss.report.reference import merged, read_reference, write_reference
from simloss.report.summary import summarise
from simloss.report.sweeps import sweeps_of
from simloss.report.table import Table
from simloss.report.tables import by_condition_table
from simloss.store.run import Cell
from simloss.store.store import Store

NAME = "sweep_fair_full_classification"
DATASETS = ("pima", "sonar", "heart")
pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture
def store(locations):
    return Store(locations.results)


@pytest.fixture
def written(store, no_papers):
    """The report's files, as the text that a reader sees."""

    def written(*flags):
        assert main(["report", *flags]) == 0
        files = (path for path in (store.root / "report").rglob("*") if path.suffix != ".png")
        texts = {
            p.name: p.read_text("latin-1")
            for p in files
            if p.is_file() and p.parent.name != "figures"
        }
        return {name: html.unescape(text).replace("\\_", "_") for name, text in texts.items()}

    return written


def verdicts(store):
    (sweep,) = sweeps_of(from_store(store))
    return {each.method: each for each in sweep.verdicts if not each.is_best_rival}


def ended(store, cells, **options):
    return summarise(store.root, cells, [], experiment=None, unavailable={}, **options)


def test_a_verdict_over_data_sets_has_the_t_interval(put, store):
    gains = [0.05, 0.04, 0.065]
    for dataset, gain in zip(DATASETS, gains, strict=True):
        put(dataset, "ce", 0.7, protocol="fair")
        put(dataset, "mine", 0.7 + gain, protocol="fair")
    found = verdicts(store)["mine"]
    assert found.outcome == "better"
    assert found.interval == pytest.approx(tuple(stats.ttest_1samp(gains, 0).confidence_interval()))
    assert "+5.17 points" in found.sentence


def test_a_loss_meets_the_standard_loss_of_its_own_network(put, store):
    for width, level in ((64, 0.7), (256, 0.8)):
        variant = "model.width=256" if width == 256 else ""
        for loss in ("ce", "mine"):
            put("pima", loss, level, protocol="fair", variant=variant, arguments={"width": width})
    found = verdicts(store)
    assert found["mine (model.width=256)"].against == "CE (model.width=256)"
    assert found["mine (model.width=256)"].outcome == "equivalent"
    assert found["CE (model.width=256)"].outcome == "better"


def test_a_setting_that_is_one_losss_default_is_still_shared(make_run, store):
    for loss, variant in (("ce", "trainer.weight_decay=0.01"), ("gce", "")):
        run = make_run("pima", loss, protocol="fair", variant=variant)
        run.config["grid"]["weight_decay"] = [0.01]
        store.put(run)
    assert verdicts(store)["GCE"].against == "CE"


def test_one_file_read_in_three_ways_is_one_data_set(put, store):
    for column in "abc":
        for loss, level in (("ce", 0.7), ("mine", 0.8)):
            put(
                "t",
                loss,
                level,
                protocol="fair",
                variant=f"dataset.drop={column};dataset.path=t.csv",
            )
    (sweep,) = sweeps_of(from_store(store))
    assert [each.over for each in sweep.verdicts] == ["10 splits"] * 3


def test_divergence_on_one_data_set_shows_everywhere(put, store, written):
    cells = [
        put(name, loss, 0.8, protocol="fair") for name in DATASETS for loss in ("ce", "fragile")
    ]
    cells.append(put("yeast", "ce", 0.6, protocol="fair"))
    assert verdicts(store)["fragile"].outcome == "equivalent"
    lost = Cell("yeast", "mlp3", "fragile", "fair", "full")
    store.record_failure(lost, "0123", "Diverged: for every candidate on split 0.")
    assert verdicts(store)["fragile"].outcome == "diverged"
    assert "fragile diverged on Yeast" in ended(store, cells, failed=[lost])
    files = written()
    for name in ("index.html", f"{NAME}.html", f"{NAME}_verdicts.tex", "findings.md"):
        assert "diverged on Yeast" in files[name]
        assert "fragile is equivalent" not in files[name]
    for name in (NAME, f"{NAME}_gains"):
        assert re.search(r"Yeast .*& diverged", files[f"{name}.tex"])
    assert re.search(r"Mean over data sets & diverged", files[f"{NAME}_gains.tex"])


def test_what_weakens_a_run_is_in_its_caption_and_verdict(make_run, store, written):
    said = ["a tested class has no row", "12 copies", "test rows chose", "held out of training"]
    runs = [make_run(name, loss, protocol="fair") for name in "abcd" for loss in ("ce", "mine")]
    cells = [store.put(run) or run.cell for run in runs]
    assert not any(each in " ".join(ended(store, cells).split()) for each in said)
    runs[1].warnings.append("In 2 of 10 splits a tested class has no row.")
    runs[3].data["note"] = "12 copies of test rows were left out."
    runs[5].config["protocol"]["select_on"] = "test"
    runs[7].config["protocol"]["epoch"] = "last"
    for run in runs:
        store.put(run)
    texts, files = [" ".join(ended(store, cells).split())], written()
    texts += [files[name] for name in ("index.html", f"{NAME}.html", "methods.tex")]
    for name in (NAME, f"{NAME}_gains", f"{NAME}_verdicts"):
        texts.append(re.search(r"\\caption\{.*", files[f"{name}.tex"])[0])
    assert all(each in text for each in said for text in texts)
    assert all("12 copies of test rows were left out (for mine on b)" in text for text in texts)


def test_one_runs_rows_are_not_stated_for_a_run_that_stored_none(make_run, results_of):
    results = results_of([make_run(name, "ce") for name in "ab"])
    known, other = (results[key] for key in results.runs.index)
    for words in (caption, paragraph):
        assert "500" in words([known, other])
        assert "500" not in words([known, other | {"train_rows": 0, "test_rows": 0}])


@pytest.mark.parametrize(("guesses", "idle"), [([0, 0, 0, 0], True), ([0, 2, 3, 1], False)])
def test_only_one_predicted_class_counts_as_the_largest(put, store, guesses, idle):
    """Both score a quarter on four equal classes."""
    chance = {"majority_accuracy": 0.25, "majority_balanced_accuracy": 0.25}
    arrays = {f"predictions_{split}": np.array([guesses]) for split in range(2)}
    cells = [
        put("t", x, [0.25] * 2, protocol="fair", extra=chance, arrays=arrays) for x in ("ce", "gce")
    ]
    assert ("only predicts the largest class" in ended(store, cells)) == idle


@pytest.mark.parametrize(("rows", "outcome"), [(60, "inconclusive"), (6000, "better")])
def test_a_shared_test_part_widens_the_interval_also_in_a_reference(
    put, store, tmp_path, rows, outcome
):
    """Every seed gains 3.3 points, by winning a tenth of the rows and losing a fifteenth."""
    for loss, wrong in (("ce", np.arange(rows) % 30 < 3), ("mine", np.arange(rows) % 30 > 27)):
        arrays = {}
        for split in range(8):
            own = {"test_rows": np.arange(rows), "test_targets": np.zeros(rows, int)}
            own["predictions"] = wrong[None].astype(int)
            arrays |= {f"{name}_{split}": array for name, array in own.items()}
        put("t", loss, [1 - wrong.mean()] * 8, protocol="fair", arrays=arrays)
    found, results = verdicts(store)["mine"], from_store(store)
    assert found.outcome == outcome
    write_reference(merged(results.only([]), results), tmp_path / "kept")
    (again,) = sweeps_of(read_reference(tmp_path / "kept"))[0].verdicts
    assert again.interval == pytest.approx(found.interval, abs=1e-6)


def test_the_table_by_condition(make_run, store):
    cells, curves = (
        [],
        {"curve_held_out": np.zeros((3, 1, 5)), "curve_test": np.full((3, 1, 5), 0.5)},
    )
    for condition, label, level in (("clean", "Clean", 0.9), ("noise40", "Symmetric 40%", 0.6)):
        for loss, gain in (("ce", 0), ("gce", 0.05)):
            values = level + gain + np.array([-0.01, 0, 0.01])
            variant = "" if condition == "clean" else f"condition={condition}"
            last = {"accuracy_last": level - 0.2}
            run = make_run(
                "pima", loss, values, protocol="fair", variant=variant, extra=last, arrays=curves
            )
            run.config["condition"] = {"name": condition, "label": label}
            store.put(run)
            cells.append(run.cell)
    ended(store, cells)
    table = pd.read_csv(store.root / f"report/tables/{NAME}_by_condition.csv", index_col="Loss")
    assert table.filter(regex="chosen epoch Symmetric 40% (mean|sd)").loc["GCE"].tolist() == [65, 1]
    assert table.filter(regex="last epoch Clean mean").loc["CE"].tolist() == [70]
    latex = (store.root / f"report/tables/{NAME}_by_condition.tex").read_text()
    assert r"Loss & Clean & Symmetric 40\% & Clean & Symmetric 40\%" in latex
    assert set(pd.read_csv(store.root / f"report/figures/{NAME}_curves.csv")["accuracy"]) == {0.5}


@pytest.mark.parametrize(
    ("metric", "means"),
    [("mse_last", {"last": 3}), ("mae", {"chosen": 1, "last": 3})],
)
def test_a_score_at_the_last_epoch_is_called_so(make_run, results_of, metric, means):
    run = make_run("t", "mse", [2, 2], metrics=("mse",), extra={"mae": 1.0, "mse_last": 3.0})
    (table,) = by_condition_table(replace(sweeps_of(results_of([run]))[0].whole, metrics=[metric]))
    scores = zip(table.columns[1:], table.rows[0][1:], strict=True)
    assert {column.group.split()[-2]: entry.fields["mean"] for column, entry in scores} == means


def test_a_users_metric_is_judged_in_its_own_direction(make_run, store):
    spec = {"target": "mine.pinball", "higher_is_better": False, "label": "Pinball", "margin": 0.1}
    for loss, level in (("ce", 3.0), ("mine", 2.0)):
        run = make_run("pima", loss, level, protocol="fair", metrics=("pinball",))
        run.config["metrics"] = {"pinball": spec}
        store.put(run)
    found = verdicts(store)["mine"]
    assert (found.outcome, found.metric.label, found.gain) == (
        "better",
        "Pinball",
        pytest.approx(1),
    )


def test_a_sweep_ends_with_every_score_and_one_verdict_for_each_loss(put, store):
    names = ["ce", *(f"candidate{index}" for index in range(1, 9))]
    cells = [put(d, x, 0.7 + n / 100, protocol="fair") for d in "abc" for n, x in enumerate(names)]
    lines = [line for line in ended(store, cells).splitlines() if str(store.root) not in line]
    assert max(map(len, lines)) <= 120
    assert all("".join(lines).count(f"0.7{n}00 ±") == 3 for n in range(9))
    assert [line.split()[0] for line in lines if re.match(r"candidate\d is ", line)] == names[1:]


def test_a_second_sweep_does_not_replace_the_first_ones_tables(put, store):
    for loss in ("gce", "focal"):
        ended(store, [put("pima", each, protocol="fair") for each in ("ce", loss)])
    first, second = sorted((store.root / "report").rglob(f"{NAME}.md"), key=lambda p: len(p.parts))
    assert "GCE" in first.read_text() and "Focal" in second.read_text()


def test_sweeps_that_end_together_get_folders_of_their_own(store):
    def folder(loss):
        cells, table = [Cell("t", "mlp3", loss, "fair", "full")], Table.of("t", "", [{loss: 1}])
        return sweep_output(store.root, cells, [table], None).folder

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(folder, "abcd"))) == 4


def test_the_methods_paragraph_has_what_repeats_the_run(make_run, store, written):
    run = make_run("pima", "ce", protocol="official", variant="condition=longtail")
    run.config["trainer"] |= {"optimizer": "sgd", "momentum": 0.85, "nesterov": True}
    run.config["trainer"]["augment"] = {"crop": 4}
    run.config["grid"] = {"lr": {"low": 0.003, "high": 0.3, "log": True}, "weight_decay": [0.0007]}
    run.config["protocol"]["trials"] = 12
    run.config["condition"] = {"name": "longtail", "imbalance": 20.0}
    for choice in run.choices:
        choice["condition"] = {"imbalance": 17.5}
    store.put(replace(run, provenance={"precision": "bfloat16"}))
    text = written("--only", "methods")["methods.md"]
    facts = "Nesterov|0.85|crop = 4|0.003 to 0.3|0.0007"
    facts += "|12 candidates|17.5|500 rows|bfloat16|validation accuracy"
    assert [fact for fact in facts.split("|") if fact not in text] == []
