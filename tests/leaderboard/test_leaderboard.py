"""The board of tables: its shipped scores, and a newcomer's way to its place."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simloss.cli.main import main
from simloss.leaderboard import page, shipping
from simloss.leaderboard.board import BOARDS, TABLES
from simloss.leaderboard.pairing import labelled, pair
from simloss.leaderboard.standings import gains_over_baseline, standings
from simloss.report.loading import from_store
from simloss.report.results import Results
from simloss.store.store import Store

HERE = ["isolation=thread", "workers=1", "device=cpu"]
LOSSES = len(TABLES.losses)


@pytest.fixture(scope="module")
def shipped():
    return shipping.read_shipped(TABLES)


@pytest.fixture(scope="module")
def noisy(shipped):
    return shipped.only(shipped.runs.query("condition == 'noise40'").index)


def means(condition, metric):
    """Straight from the file."""
    scores = pd.read_csv(shipping.SHIPPED / "scores.csv.gz").query("condition == @condition")
    return scores.pivot_table(index="dataset", columns="loss", values=metric)


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_the_shipped_runs_have_the_experiments_settings(board):
    """If this fails, rerun the board and ship it again, as docs/leaderboard.md says."""
    if not (results := shipping.read_shipped(board)):
        pytest.skip("no scores ship for this board")
    assert all(board.has_rival(run) and not board.setup(run) for run in results.records.values())
    if board is TABLES:
        assert len(results.runs) == LOSSES * len(board.conditions) * len(board.datasets)
        assert set(results.runs["candidates"]) == {3}


def test_places_groups_and_gains_agree_with_scipy(shipped):
    """Under a long tail, since groups are only drawn where Friedman's test rejects."""
    (standing,) = standings(shipped.only(shipped.runs.query("condition == 'longtail'").index))
    labels = dict(shipped.runs[["loss", "label"]].to_numpy())
    scores = means("longtail", standing.metric.name).rename(columns=labels)
    ranks = pd.Series(stats.rankdata(-scores.round(9), axis=1).mean(axis=0), scores.columns)
    assert standing.places == ranks.round(9).rank(method="min").to_dict()

    spread = np.sqrt(LOSSES * (LOSSES + 1) / (12 * len(scores)))
    reach = stats.studentized_range.ppf(0.95, LOSSES, np.inf) * spread
    assert standing.groups == {
        label: (1 + (ranks <= rank - reach).sum(), (ranks < rank + reach).sum())
        for label, rank in ranks.items()
    }

    level = 1 - 0.05 / (LOSSES - 1)
    expected = stats.ttest_rel(scores["VS"], scores["CE"]).confidence_interval(level)
    gain = gains_over_baseline([standing])[standing]["VS"]
    assert gain.interval == pytest.approx(tuple(expected))


def test_the_page_has_a_map_and_a_diagram_and_keeps_namesakes_apart(noisy):
    results = labelled(TABLES, noisy, {"gce": "Ours", "SCE": "Ours"})
    items = {item.name: item for item in page.field_page(TABLES, results).items}
    ranked = set(items["leaderboard_cd_noise40"].numbers()["method"])
    assert len(ranked) == len(items["leaderboard_noise40"].rows) == LOSSES
    assert {"Ours (gce)", "Ours (sce)"} < ranked
    assert len(items["leaderboard_map"].numbers()) == LOSSES - 1
    assert len(items["leaderboard_map"].draw().axes[0].texts) == LOSSES - 1


def test_figures_of_a_reduced_budget_say_so_in_the_image(noisy):
    runs = [run | {"budget": "cpu"} for run in noisy.records.values()]
    results = labelled(TABLES, Results.of(runs, noisy.scores), {})
    items = {item.name: item for item in page.field_page(TABLES, results).items}
    for name in ("leaderboard_map", "leaderboard_cd_noise40"):
        assert "budget=cpu" in items[name].draw().get_suptitle()


def few_of(shipped, *conditions):
    chosen = "condition in @conditions and loss in ('ce', 'gce')"
    return labelled(TABLES, shipped.only(shipped.runs.query(chosen).index), {})


def test_a_page_says_which_condition_had_what_and_the_imbalance_reached(shipped):
    found = page.placed_page(TABLES, few_of(shipped, "clean", "longtail"), ["GCE"])
    assert "20 to 1 (for CE under Long tail 20 and GCE under" in found.sections[0].methods
    assert "20 to 116 times the training rows" in found.items[-1].notes[-1]


def test_settings_that_differ_only_at_their_end_get_files_of_their_own(shipped):
    shared = ("model.width=128", "protocol.splits=5", "trainer.epochs=10")
    few = few_of(shipped, "clean")
    runs = [
        run | {"setup": (*shared, f"trainer.lr={1 if run['dataset'] < 'p' else 2}")}
        for run in few.records.values()
    ]
    names = [item.name for item in page.field_page(TABLES, Results.of(runs, few.scores)).items]
    assert len(names) == len(set(names))


def as_own(noisy, changes=(), shift=0.0, mine=()):
    """The shipped CE as a user's rerun, and a copy of it as their loss."""
    ce = noisy.only(noisy.runs.query("loss == 'ce'").index)
    newcomer = {"loss": "mine", "label": "Mine", "is_rival": False, **dict(mine)}
    runs = [
        run | {"run": name + key} | own | (dict(changes) if run["dataset"] == "pima" else {})
        for name, own in (("ce", {}), ("mine", newcomer))
        for key, run in ce.records.items()
    ]
    scores = ce.scores.assign(value=ce.scores["value"] + np.resize(shift, len(ce.scores)))
    both = pd.concat(scores.assign(run=name + scores["run"]) for name in ("ce", "mine"))
    return Results.of(runs, both)


def placed(own, noisy, label="Mine"):
    paired, _ = pair(TABLES, own, noisy)
    return page.placed_page(TABLES, labelled(TABLES, paired, {}), [label])


def test_a_data_set_that_differs_is_judged_against_ce_alone(noisy):
    for changes in (
        {"checksum": "other"},
        {"splits_checksum": "other"},
        {"model.width": 32},
        {"setup": ("budget=cpu",)},
    ):
        paired, notes = pair(TABLES, as_own(noisy, changes), noisy)
        counts = paired.runs["dataset"].value_counts()
        assert counts[counts != LOSSES + 1].to_dict() == {"pima": 2} and "pima" in notes[0]
    first, second = placed(as_own(noisy, changes), noisy).findings[:2]
    assert f"of {LOSSES + 1} " in first and "19 data sets" in first
    assert "of 2 " in second and "Pima" in second


@pytest.mark.parametrize(
    ("moved", "shift", "agrees"), [(0.4, 0, True), (0.9, 0, False), (0.4, -0.05, False)]
)
def test_the_rerun_of_ce_tells_rounding_from_other_training(noisy, moved, shift, agrees):
    generator = np.random.default_rng(0)
    noise = generator.normal(shift, 0.03, 200) * (generator.random(200) < moved)
    assert bool(pair(TABLES, as_own(noisy, shift=noise), noisy)[1]) != agrees


def test_a_loss_with_a_rivals_name_stands_beside_it(noisy):
    rival = noisy["noise40/pima/supcon"]
    assert not TABLES.has_rival(rival | {"code": "mine.SupCon"})
    assert not TABLES.has_rival(rival | {"loss.temperature": 0.5})
    own = as_own(noisy, mine={"loss": "supcon", "label": "SupCon", "candidates": 9})
    found = placed(own, noisy, "SupCon (yours)")
    assert {"SupCon", "SupCon (yours)"} < {row[0].text for row in found.items[0].rows}
    assert "is equivalent to CE" in found.findings[1]
    assert "9 for SupCon (yours)" in found.items[0].caption  # more than the rivals had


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


def test_the_command_prints_the_shipped_scores(simloss):
    printed = pd.read_csv(io.StringIO(simloss("leaderboard", "--scores")))
    assert printed.equals(pd.read_csv(shipping.SHIPPED / "scores.csv.gz"))


@pytest.mark.mirror
def test_a_copy_of_ce_is_placed_beside_the_shipped_ce(simloss, locations):
    """Fails when training has changed, so that the shipped scores no longer stand."""
    sweep = ["experiment=leaderboard", "loss=copy", "condition=noise40", "dataset=blood"]
    printed = " ".join(simloss("run", *sweep, *HERE, "--config-dir", "conf").split())
    assert f"of {LOSSES + 1} by" in printed and "Not paired" not in printed
    verdicts = pd.read_csv(locations.results / "report/tables/leaderboard_copy_verdicts.csv")
    assert not {"better", "worse"} & set(verdicts["Verdict"])

    stored = from_store(Store(locations.results))
    assert sorted(stored.runs["loss"]) == ["ce", "copy"]
    assert len(page.board_runs(stored)) == 2
    assert main(["leaderboard", "--ship", "shipped"]) == 1 and not Path("shipped").exists()


@pytest.mark.slow
def test_other_settings_are_placed_among_the_rivals_that_were_trained_with_them(simloss):
    sweep = ["run", "experiment=leaderboard", "condition=few", "dataset=pima", *HERE]
    sweep += ["trainer.epochs=1", "protocol.splits=2", "--config-dir", "conf"]
    simloss(*sweep, "loss=gce", "summary=false")
    printed = simloss(*sweep, "loss=copy")
    assert "of 3 by" in printed and "Not paired" in printed
