"""The CIFAR-10 board, on generated runs: no network is trained here."""

import shutil
from dataclasses import asdict

import numpy as np
import pytest

from simloss.cli.main import main
from simloss.config.composing import Composer
from simloss.data.dataset import Source
from simloss.leaderboard import page, shipping
from simloss.leaderboard.board import CIFAR
from simloss.leaderboard.standings import standings
from simloss.leaderboard.summary import summarise
from simloss.report.loading import from_store
from simloss.store.run import Run
from simloss.store.store import Store
from simloss.sweep import planning
from simloss.training.numerics import NUMERICS_VERSION

ROWS = 10_000
TARGETS = np.arange(ROWS) % 10
DIFFICULTY = np.random.default_rng(0).random(ROWS)
LEVELS = {"ce": 0.80, "focal": 0.80, "gce": 0.836, "nce_mae": 0.86}  # the last is no rival


@pytest.fixture
def sweep(monkeypatch, tmp_path):
    """Stores what a sweep of the board would, with the accuracies of LEVELS; gives its jobs."""
    monkeypatch.setattr(planning, "locate", lambda *_: Source("abc", "classification"))
    monkeypatch.setattr(shipping, "SHIPPED", tmp_path / "shipped")
    generator = np.random.default_rng(1)

    def run(overrides, shift=0.0):
        points = planning.Planner(Composer()).plan([f"experiment={CIFAR.name}", *overrides.split()])
        jobs = [point.job for point in points]
        for job in jobs:
            job.store.put(generated(job, LEVELS[job.cell.loss] + shift, generator))
        return jobs

    return run


def generated(job, level, generator):
    """Seeds differ by about 0.2 points."""
    right = generator.normal(level, 0.05, (job.spec.protocol.repeats, ROWS)) > DIFFICULTY
    predictions = np.where(right, TARGETS, (TARGETS + 1) % 10)
    scores = [
        {"split": 0, "repeat": repeat, "metric": metric, "value": accuracy - fall}
        for repeat, accuracy in enumerate(right.mean(axis=1))
        for metric, fall in (("accuracy", 0), ("balanced_accuracy", 0), ("accuracy_last", 0.1))
    ]
    data = {"checksum": "abc", "origin": "original", "task": "classification", "rows": 60_000}
    made = {"device": "cuda:0", "numerics_version": NUMERICS_VERSION}
    choices = [{"split": 0, "settings": {}, "train_rows": 45_000, "test_rows": ROWS}]
    arrays = {
        "test_rows_0": np.arange(ROWS),
        "test_targets_0": TARGETS,
        "predictions_0": predictions,
    }
    seconds = 40.0 if job.cell.loss == "ce" else 60.0
    config = asdict(job.spec)
    return Run(job.cell, job.key, config, data, made, seconds, scores, choices, arrays=arrays)


@pytest.fixture
def shipped(sweep, locations):
    """A board of three losses under two conditions, and then an empty store."""
    sweep("loss=focal,gce condition=human40,longtail100")
    assert main(["leaderboard", "--ship", str(shipping.SHIPPED)]) == 0
    stored = from_store(Store(locations.results))
    results = shipping.read_shipped(CIFAR)
    for key, run in stored.records.items():
        ours = f"{run['condition']}/cifar10/{run['loss']}"
        assert results.sample(ours, "accuracy") == pytest.approx(stored.sample(key, "accuracy"))
        blocks = stored.left_out(key, run["metric"])
        assert len(blocks) == 30 and results.left_out(ours, run["metric"]) == pytest.approx(blocks)
    shutil.rmtree(locations.results)
    return results


def test_every_loss_searches_the_same_rates_and_nothing_else(monkeypatch):
    monkeypatch.setattr(planning, "locate", lambda *_: Source("abc", "classification"))
    points = planning.Planner(Composer()).plan([f"experiment={CIFAR.name}", "condition=clean"])
    specs = [point.job.spec for point in points]
    rates = {tuple(candidate["lr"] for candidate in spec.candidates) for spec in specs}
    assert rates == {(0.003, 0.01, 0.03, 0.1, 0.3)}
    decays = {spec.loss.name: spec.grid["weight_decay"] for spec in specs}
    assert [name for name, decay in decays.items() if decay != [5e-4]] == ["anl_ce"]  # it has L1


def test_a_shipped_board_tells_losses_apart_and_places_a_newcomer(shipped, sweep, locations):
    for standing in standings(shipped):
        assert standing.groups == {"GCE": (1, 1), "CE": (2, 3), "Focal": (2, 3)}
    printed = summarise(sweep("loss=nce_mae condition=human40"))
    assert "NCE+MAE has place 1 of 4" in printed and "Not paired" not in printed

    stored = from_store(Store(locations.results))
    (own,) = page.pages(stored.only(page.board_runs(stored)), {"nce_mae": "Ours"}, shipped=True)
    places, verdicts, *_ = own.items
    assert own.is_own and "better" in [entry.text for entry in verdicts.rows[0]]
    label, _, score, cost = places.rows[0]
    assert (label.text, cost.text) == ("Ours", "1.5")
    assert list(score.fields.values()) == pytest.approx([0.86, 0.76], abs=0.01)


@pytest.mark.parametrize(("overrides", "shift"), [("", -0.04), ("budget=cpu", 0)])
def test_a_ce_out_of_line_or_a_reduced_budget_is_not_ranked_with_it(
    shipped, sweep, overrides, shift
):
    printed = summarise(sweep(f"loss=nce_mae condition=human40 {overrides}", shift))
    assert "of 2 by" in printed and "Not paired" in printed


def test_without_shipped_scores_the_rivals_are_those_trained_at_the_same_budget(sweep):
    sweep("loss=gce condition=noise40 budget=cpu")
    sweep("loss=focal condition=noise40")
    printed = summarise(sweep("loss=nce_mae condition=noise40 budget=cpu"))
    assert "of 3 by" in printed and "GCE" in printed and "Focal" not in printed


def test_a_loss_that_diverges_under_one_condition_comes_last_there(shipped, sweep):
    jobs = sweep("loss=nce_mae condition=human40,longtail100")
    lost = next(j for j in jobs if (j.cell.loss, j.spec.condition.name) == ("nce_mae", "human40"))
    lost.store.path(lost.cell).unlink()
    lost.store.record_failure(lost.cell, lost.key, "Diverged: the loss is NaN")
    printed = " ".join(summarise(jobs).split())
    assert "NCE+MAE has place 4 of 4" in printed and "NCE+MAE diverged on CIFAR-10" in printed
