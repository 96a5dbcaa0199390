"""Losses as people publish them, from a YAML file to a stored run."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simloss

CASES = Path(__file__).with_name("plug_ins")


@pytest.fixture
def run(project):
    shutil.copytree(CASES, "conf", dirs_exist_ok=True)
    yield lambda *overrides: project.run("dataset.path=conf/seeds.csv", *overrides)
    sys.modules.pop("mine", None)


def add_line(loss, line):
    with Path(f"conf/loss/{loss}.yaml").open("a") as file:
        print(line, file=file)


def test_a_logit_loss_needs_its_kind_and_then_replaces_cross_entropy(run, project):
    refused = run("loss=my_focal")
    assert refused.code and "kind: logits" in refused.err and not list(project.store.runs())
    add_line("my_focal", "kind: logits\ngamma: 0.0")
    add_line("torchs", "_target_: torch.nn.CrossEntropyLoss\nkind: logits")
    assert run("loss=ce,my_focal,torchs").code == 0
    ours, *others = project.store.runs()
    assert len(others) == 2
    for other in others:
        assert other.choices == ours.choices
        found, expected = (each.arrays["probabilities_1"] for each in (other, ours))
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_each_candidate_of_a_knob_gets_its_own_gamma(run, project):
    assert "kind: logits" in run("loss=my_focal_searched").err
    add_line("my_focal_searched", "kind: logits")
    add_line("my_focal", "kind: logits\ngamma: 5.0")
    common = ["metric=nll", "trainer.lr=0.01", "trainer.weight_decay=0"]
    assert run("loss=my_focal,my_focal_searched", *common).code == 0
    fixed, searched = project.store.runs()
    scores = searched.arrays["held_out_scores"]
    assert len(np.unique(scores[0])) == 3
    np.testing.assert_allclose(scores[..., 2:], fixed.arrays["held_out_scores"], rtol=1e-5)
    chosen = [choice["settings"]["gamma"] for choice in searched.choices]
    assert chosen == [[0.5, 2, 5][best] for best in scores[:, 0].argmin(1)]


@pytest.mark.parametrize("loss", ["my_cosface", "my_triplet", "my_normalised"])
def test_a_loss_on_embeddings_trains(run, project, loss):
    pytest.importorskip("pytorch_metric_learning")
    assert run(f"loss=ce,{loss}", "trainer.batch_size=42", "trainer.lr=0.01").code == 0
    plain, own = project.store.runs()
    assert own.choices[0]["train_rows"] == 43 and not own.warnings
    assert (own.arrays["curve_loss"] != plain.arrays["curve_loss"]).all()


def test_the_logit_and_objective_examples_train_each_candidate(run, project):
    for example in ("logit_loss", "objective"):
        shutil.copytree(CASES.parents[2] / "examples" / example, "conf", dirs_exist_ok=True)
    assert run("loss=bootstrap,short", "metric=nll", "trainer.lr=0.01").code == 0
    distinct = [len(np.unique(each.arrays["held_out_scores"][0])) for each in project.store.runs()]
    assert distinct == [3, 3]


def test_a_kept_cosine_head_repeats_its_test_predictions(run, project):
    assert run("loss=arcface", "keep_model=true").code == 0
    (stored,) = project.store.runs()
    rows = pd.read_csv("conf/seeds.csv").iloc[stored.arrays["test_rows_0"]].drop(columns="kind")
    model = simloss.load_model(loss="arcface")
    expected = np.array(stored.data["classes"])[stored.arrays["predictions_0"][0]]
    assert list(model.predict(rows)) == list(expected)
    assert type(model.network.head).__name__ == "CosineHead"
