"""The experiment, its shipped scores, and a newcomer's way from the command line to its place."""

import runpy
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from simloss.cli.main import main
from simloss.config.composing import Composer
from simloss.config.overrides import combinations
from simloss.config.spec import spec_from_dict
from simloss.leaderboard import experiment, page, tables
from simloss.leaderboard.board import (
    METRICS,
    SHIPPED,
    board_of,
    loss_settings_of,
    read_board,
    setup_of,
    write_board,
)
from simloss.leaderboard.experiment import experiment_spec
from simloss.leaderboard.field import CONDITIONS, FIELD
from simloss.leaderboard.standings import standings
from simloss.old_report.figures.style import Picture, render
from simloss.old_report.reference import merge_into_reference
from simloss.store.store import Store
from simloss.sweep.staleness import Staleness

BOARD = read_board()
HERE = ["isolation=thread", "workers=1", "device=cpu"]


@pytest.fixture(scope="module")
def composer():
    return Composer()


def swept(composer, *arguments):
    cells = combinations(composer, ["experiment=leaderboard", *arguments])
    return pd.DataFrame([dict(text.split("=", 1) for text in cell) for cell in cells])


def test_the_shipped_runs_are_the_experiments(composer):
    asked = swept(composer)[["condition", "dataset", "loss"]]
    assert (set(asked["loss"]), set(asked["condition"])) == (set(FIELD), set(CONDITIONS))
    assert len(asked.merge(BOARD.runs)) == len(BOARD.runs)
    assert set(BOARD.runs.groupby(["condition", "dataset"]).size()) == {24}
    assert len(BOARD.scores) == 10 * len(BOARD.runs)
    assert BOARD.scores[METRICS].notna().all(axis=None)
    assert set(BOARD.runs["candidates"]) == {3}


def test_the_shipped_settings_are_todays(composer):
    """If this fails, rerun the field and ship it again, as docs/leaderboard.md says."""
    for condition, setups in BOARD.runs.groupby("condition")["setup"]:
        assert set(setups) == {setup_of(experiment_spec(composer, condition, "ce"))}
    for loss, settings in BOARD.runs.groupby("loss")["loss_settings"]:
        assert set(settings) == {loss_settings_of(experiment_spec(composer, "clean", loss))}


def test_a_newcomer_trains_with_ce_alone(composer):
    cells = swept(composer, "loss=gce", "loss.q=0.5", "condition=few", "dataset=pima")
    assert cells[["loss", "loss.q"]].fillna("").to_numpy().tolist() == [["gce", "0.5"], ["ce", ""]]


def test_the_shipped_files_are_what_the_product_writes(tmp_path):
    write_board(BOARD, tmp_path)
    for file in SHIPPED.glob("*.csv.gz"):
        assert pd.read_csv(tmp_path / file.name).equals(pd.read_csv(file))


@pytest.mark.parametrize(
    ("condition", "loss"),
    [("noise40", "gce"), ("noise40", "nce_rce"), ("longtail", "logit_adjusted")],
)
def test_known_effects_appear(condition, loss):
    if (BOARD.runs["condition"] == condition).sum() < 24 * 20:
        pytest.skip(f"only part of {condition} is shipped")
    (standing,) = standings(BOARD.where(BOARD.runs["condition"] == condition))
    (verdict,) = standing.verdicts([loss], families=1, rivals=False)
    assert verdict.interval[0] > 0


def test_the_gains_are_means_over_data_sets_with_bonferronis_intervals():
    gains = tables.gains_over_baseline(standings(BOARD))
    scores = BOARD.scores.query("condition == 'noise40'")
    means = scores.pivot_table(index="dataset", columns="loss", values="accuracy")
    level = 1 - 0.05 / (23 * len(BOARD.conditions))
    expected = stats.ttest_rel(means["gce"], means["ce"]).confidence_interval(level)
    assert gains["noise40"]["gce"].interval == pytest.approx(tuple(expected))


def test_the_page_has_a_diagram_and_a_table_for_each_condition():
    part = page.shipped_part({"gce": "Renamed"})
    items = {item.name: item for exhibit in part.exhibits for item in exhibit.items}
    for condition in BOARD.conditions:
        assert isinstance(items[f"leaderboard_cd_{condition}"], Picture)
        assert len(items[f"leaderboard_{condition}"].rows) == 24
    assert "Renamed" in [row[0].text for row in items["leaderboard"].rows]
    assert "training rows: at most 1,000" in part.lead
    (headline,) = part.findings
    gains = tables.gains_over_baseline(standings(BOARD)).values()
    beaten = sum(any(verdict.outcome == "better" for verdict in each.values()) for each in gains)
    assert headline.count("most by") == beaten
    assert ("not " in headline) == (beaten < len(gains))
    assert len(items["leaderboard_map"].numbers()) == 23 * len(BOARD.conditions)
    assert render(items["leaderboard_map"])[0].startswith(b"%PDF")


def test_the_manual_shows_the_shipped_results():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "write_leaderboard.py"))
    assert script["results"]() in script["PAGE"].read_text("utf-8")


@pytest.fixture
def simloss(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))
    (tmp_path / "conf" / "loss").mkdir(parents=True)
    (tmp_path / "conf" / "loss" / "copy.yaml").write_text(
        "_target_: torch.nn.CrossEntropyLoss\nkind: logits\nlabel: A copy\n"
    )

    def call(*arguments):
        code, printed = main(list(arguments)), capsys.readouterr()
        assert code == 0, printed.err
        return printed.out

    return call


@pytest.mark.mirror
def test_a_copy_of_ce_is_placed_beside_the_shipped_ce(simloss, locations):
    """Fails when training has changed, so that the shipped scores no longer stand."""
    sweep = ["experiment=leaderboard", "loss=copy", "condition=noise40", "dataset=blood,pima"]
    printed = " ".join(simloss("run", *sweep, *HERE, "--config-dir", "conf").split())
    store = Store(locations.results)
    assert sorted(run.cell.loss for run in store.runs()) == ["ce", "ce", "copy", "copy"]
    assert "of 25 by accuracy on 2 data sets" in printed
    assert "Not paired" not in printed
    assert "is better than CE" not in printed
    assert "is worse than CE" not in printed
    part = page.own_part(store, store.runs(arrays=False), {})
    assert part.exhibits[0].title == "A copy on the leaderboard"
    assert len(part.cells) == 4

    verdicts = locations.results / "report" / "tables" / "leaderboard_copy_verdicts.csv"
    before = verdicts.read_text()
    assert "worse" not in before
    simloss("run", *sweep[:-1], "dataset=pima", *HERE, "--config-dir", "conf")
    assert verdicts.read_text() == before
    assert len(list(locations.results.glob(f"report/sweeps/*/tables/{verdicts.name}"))) == 1


@pytest.mark.slow
def test_other_settings_are_not_paired_until_the_printed_command_has_trained_the_rivals(simloss):
    sweep = ["run", "experiment=leaderboard", "loss=copy", "condition=few", "dataset=pima"]
    sweep += ["trainer.epochs=1", "protocol.splits=2", *HERE, "--config-dir", "conf"]
    printed = simloss(*sweep)
    assert "of 2 by accuracy" in printed
    simloss(*shlex.split(next(x for x in printed.splitlines() if "simloss run" in x))[1:])
    printed = simloss(*sweep)
    assert "of 25 by accuracy" in printed
    assert "Not paired" not in printed


def test_a_long_tails_table_gives_the_imbalance_reached(simloss, locations):
    sweep = ["dataset=pima", "loss=ce", "condition=longtail", "trainer.epochs=1"]
    simloss("run", *sweep, "protocol.splits=1", "summary=false", *HERE)
    store = Store(locations.results)
    (standing,) = standings(board_of(store, store.runs(arrays=False)))
    # The training half has 250 rows of the larger class, and keeps 12 of the other.
    assert "has 21 to 21 times" in " ".join(tables.scores_table("tail", standing).notes)


def test_shipping_needs_a_whole_field(tmp_path, capsys):
    assert main(["leaderboard", "--ship", str(tmp_path / "shipped")]) == 1
    assert "lacks 2,880 of the leaderboard's 2,880 runs" in capsys.readouterr().err
    assert not (tmp_path / "shipped").exists()


def test_stale_runs_are_not_shown_or_shipped_in_silence(simloss, locations, monkeypatch, capsys):
    """One short run is the whole field here."""
    spec = ["dataset=pima", "loss=ce", "trainer.epochs=1", "protocol.splits=1"]
    simloss("run", *spec, "summary=false", *HERE)
    store = Store(locations.results)
    (run,) = store.runs()
    for name, value in (("CONDITIONS", ["clean"]), ("FIELD", ["ce"])):
        monkeypatch.setattr(experiment, name, value)
    monkeypatch.setattr(experiment, "suite", lambda *_: ["pima"])
    monkeypatch.setattr(experiment, "experiment_spec", lambda *_: spec_from_dict(run.config))
    monkeypatch.setattr(page, "leaderboard_runs", list)
    assert main(["leaderboard", "--ship", "shipped"]) == 0
    assert "stale" not in capsys.readouterr().err

    run.provenance["numerics_version"] = 0
    store.put(run)
    assert main(["leaderboard", "--ship", "shipped"]) == 0
    assert "1 stale run in this leaderboard: it has numerics version 0" in capsys.readouterr().err
    assert "1 stale run" in page.own_part(store, [run], {}).findings[0]
    merge_into_reference(store, [], Path("ref"), Path("cache"), [run], Staleness(store).reason)
    assert "1 stale run in the reference" in capsys.readouterr().err


@pytest.mark.parametrize(("device", "cost"), [("cpu", 2), ("cuda:0", 5)])
def test_cost_is_cpu_time_except_on_a_card(simloss, locations, device, cost):
    spec = ["dataset=pima", "loss=ce", "trainer.epochs=1", "protocol.splits=1"]
    simloss("run", *spec, "summary=false", *HERE)
    store = Store(locations.results)
    (run,) = store.runs()
    runs = [
        replace(
            run,
            cell=replace(run.cell, loss=loss),
            seconds=wall,
            provenance=run.provenance | {"device": device, "cpu_seconds": cpu},
        )
        for loss, wall, cpu in (("ce", 4, 3), ("gce", 20, 6))
    ]
    assert list(board_of(store, runs).runs["cost"]) == [1, cost]


def test_two_losses_with_one_label_are_both_ranked():
    board = BOARD.where(BOARD.runs["condition"] == "clean")
    (standing,) = standings(board.labelled({"gce": "Ours", board.labels["sce"]: "Ours"}))
    ranks = standing.ranking().ranks
    assert len(ranks) == 24 and {"Ours (gce)", "Ours (sce)"} < set(ranks)


def test_the_command_prints_the_standings(simloss):
    printed = simloss("leaderboard")
    assert all(label in printed for label in BOARD.labels.values())
    assert len(simloss("leaderboard", "--scores").splitlines()) == len(BOARD.scores) + 1
