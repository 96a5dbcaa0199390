"""A made-up paper whose authors' reading is known: scores depend on the reading by construction."""

import csv

import pytest

from simloss.cli.main import main
from simloss.errors import ConfigError
from simloss.papers import sweeps
from simloss.papers.loading import open_folder
from simloss.report import agreement
from simloss.report.loading import from_store
from simloss.report.paper import assess
from simloss.store.store import Store

DATASETS = ("pima", "yeast", "blood", "steel", "qsar", "ozone")
PAPER = f"""\
title: Ambiguous
protocol: fair
tables:
  1: {{datasets: [{", ".join(DATASETS)}], losses: [ce, ce_sed], metrics: [accuracy], views: []}}
claims:
  - {{text: SED wins, table: 1, loss: ce_sed, beats: ce, metric: accuracy}}
readings:
  table: 1
  splits: 3
  tie: 0.002
  points:
    kernel:
      passage: Unstated.
      losses: [ce_sed]
      options: {{cosine: {{}}, RBF: {{loss.kernel: rbf}}}}
    baseline:
      passage: Unstated too.
      losses: [ce]
      options: {{trained: {{}}, frozen: {{loss: ce_frozen}}}}
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "paper" / "vague"
    folder.mkdir(parents=True)
    (folder / "paper.yaml").write_text(PAPER)
    lines = [f"1,{name},{each},accuracy,0.8" for name in DATASETS for each in ("ce", "ce_sed")]
    (folder / "published.csv").write_text("\n".join(["table,dataset,loss,metric,value", *lines]))
    return folder


@pytest.fixture
def runs(make_run):
    """CE matches the paper and SED does not. `rbf` gives that reading's score on each data set."""

    def runs(rbf):
        made = []
        for name, score in zip(DATASETS, rbf, strict=True):
            full = {"protocol": "fair", "noise": 0.0001}
            few = full | {"splits": 3, "variant": "protocol.splits=3"}
            made += [make_run(name, "ce", 0.8, **full), make_run(name, "ce_sed", 0.7, **full)]
            if name in DATASETS[::2]:
                made.append(make_run(name, "ce_frozen", 0.5 + len(name) / 1000, **few))
            if score:
                few["variant"] = "loss.kernel=rbf;protocol.splits=3"
                made.append(make_run(name, "ce_sed", score, **few))
        return made

    return runs


def assessed(folder, runs):
    return assess(open_folder(folder).paper, from_store(Store(folder), runs))


def statuses(found):
    return [x.status for x in agreement.lines_of(found.tables["1"]) if x.column == "CE-SED"]


def test_only_the_odd_rows_choose_and_one_reading_serves_the_column(folder, runs):
    found = assessed(folder, runs([0.8, 0.1] * 3))
    assert str(found.search.closest) == "kernel: RBF"
    assert statuses(found) == ["reproduced under the reading", "differs"] * 3
    assert found.tables["1"].agreement["baseline_matches"].sum() == 6

    found = assessed(folder, runs([0.6, 0.8] * 3))
    assert str(found.search.closest) == "as printed"
    assert statuses(found) == ["differs"] * 6


@pytest.mark.parametrize(("score", "closest"), [(0.703, "as printed"), (0.705, "kernel: RBF")])
def test_a_departure_must_win_by_more_than_the_tie(folder, runs, score, closest):
    assert str(assessed(folder, runs([score] * 6)).search.closest) == closest


def test_a_reading_with_a_missing_run_cannot_win(folder, runs):
    found = assessed(folder, runs([0.8, 0.8, None, 0.8, 0.8, 0.8])).search
    assert (str(found.closest), len(found.incomplete)) == ("as printed", 2)


def test_a_verdict_says_which_readings_change_it(folder, runs):
    (judgement,) = assessed(folder, runs([0.8] * 6)).judgements
    assert judgement.as_published.outcome == "does not hold"
    assert judgement.depends_on_reading
    holding = [str(x) for x, verdict in judgement.by_reading.items() if verdict.outcome == "holds"]
    assert sorted(holding) == ["baseline: frozen", "kernel: RBF, baseline: frozen"]


def test_the_page_has_the_curve_and_the_check_and_no_own_sweep(folder, runs, make_run, locations):
    in_full = make_run("pima", "ce_frozen", 0.5, protocol="fair")  # displaces its shorter run
    for run in [*runs([0.8, 0.1] * 3), in_full]:
        Store(locations.results).put(run)
    arguments = ["--config-dir", str(folder.parents[1])]
    assert main(["report", *arguments]) == 0
    report = locations.results / "report"
    assert (report / "figures/vague_readings_curve.png").is_file()
    assert not list(report.glob("sweep*.html"))
    with (report / "tables/vague_readings_check.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["Method"] == "CE-SED"]
    shares = {row["Cells"]: row["Under the reading Reproduced"] for row in rows}
    assert shares == {"searched": "3 of 3", "held out": "0 of 3"}
    for name in ("vague_readings", "vague_readings_check"):
        assert "Protocol fair: " in (report / f"tables/{name}.tex").read_text()


def test_the_search_runs_each_distinct_cell_once_and_keeps_full_runs_whole(folder):
    opened = open_folder(folder)
    grids = sweeps.of_search(opened, opened.paper.readings)
    assert {tuple(grid["dataset"]) for grid in grids} == {DATASETS[::2]}
    assert sorted(
        (g["loss"], g.get("loss.kernel", ""), g.get("protocol.splits")) for g in grids
    ) == [
        ("ce", "", None),
        ("ce_frozen", "", "3"),
        ("ce_sed", "", None),
        ("ce_sed", "rbf", "3"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cosine: {}, ", "", "readings.points.kernel must list the default option first"),
        (
            "passage: Unstated.",
            "pasage: Unstated.",
            "Did you mean 'readings.points.kernel.passage'",
        ),
        ("splits: 3", "split: 3", "Did you mean 'readings.splits'"),
        ("splits: 3", "rows: [adult]", "'adult' is no dataset"),
        ("ce_frozen", "frozen", "Did you mean 'ce_frozen'"),
    ],
)
def test_a_mistake_names_its_key(folder, old, new, message):
    (folder / "paper.yaml").write_text(PAPER.replace(old, new))
    with pytest.raises(ConfigError, match=message):
        open_folder(folder)


@pytest.mark.slow
def test_reproduce_runs_the_search_and_then_the_check(folder, locations, capsys):
    small = PAPER.replace("protocol: fair", "protocol: quick").replace(
        ", ".join(DATASETS), "wine_quality, tic_tac_toe"
    )
    (folder / "paper.yaml").write_text(small)
    (folder.parents[1] / "protocol").mkdir()
    quick = "# @package _global_\nprotocol: {splits: 4}\ntrainer: {epochs: 3}"
    (folder.parents[1] / "protocol/quick.yaml").write_text(quick)
    lines = [f"1,{name},ce,accuracy,0.0" for name in ("wine_quality", "tic_tac_toe")]
    (folder / "published.csv").write_text("\n".join(["table,dataset,loss,metric,value", *lines]))
    arguments = ["--config-dir", str(folder.parents[1]), "workers=1", "isolation=thread"]
    assert main(["reproduce", "vague", *arguments]) == 0
    assert "the closest one, checked" in capsys.readouterr().out
    variants = {(run.cell.dataset, run.cell.variant) for run in Store(locations.results).runs()}
    assert ("wine_quality", "loss.kernel=rbf;protocol.splits=3") in variants
