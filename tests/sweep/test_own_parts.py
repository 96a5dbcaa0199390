"""A user's loss, encoder and data, from the command line and from Python."""

import io
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from torch import nn

import simloss
from simloss.errors import ConfigError
from simloss.losses import PSEDLoss

EXAMPLES = Path(__file__).parents[2] / "examples"
SHORT = {"protocol.splits": 2, "trainer.epochs": 3}


def test_the_examples_train(project):
    pytest.importorskip("pytorch_metric_learning")
    for example in ("supcon", "own_loss"):
        shutil.copytree(EXAMPLES / example, "conf", dirs_exist_ok=True)
    assert project.run("model=mlp3,gated", "loss=ce,supcon,centre", "protocol.splits=1").code == 0
    assert project.export().query("metric == 'd_ed'")["value"].nunique() == 6


class OneAtATime(nn.Module):
    def forward(self, embeddings, labels):
        assert embeddings.ndim == 2
        return PSEDLoss()(embeddings, labels)


def test_a_loss_that_knows_nothing_of_stacks_trains_alike(make_table):
    table = make_table()
    scores = simloss.compare(table.inputs, table.targets, ["ce_psed", OneAtATime()], settings=SHORT)
    distances = scores.pivot(index="split", columns="loss", values="d_ed")
    np.testing.assert_allclose(distances["OneAtATime"], distances["ce_psed"], rtol=1e-3)


def test_a_losss_own_weights_are_trained_for_each_network(make_table):
    seen = {}

    class Proxies(nn.Module):
        def __init__(self):
            super().__init__()
            self.centres = nn.Parameter(torch.zeros(3, 64))

        def forward(self, embeddings, labels):
            seen.setdefault(self, []).append(self.centres.abs().sum().item())
            return (embeddings - self.centres[labels]).square().mean()

    table, loss = make_table(), Proxies()
    simloss.compare(table.inputs, table.targets, [loss], settings=SHORT | {"loss.weight": 1})
    trained = [sizes for sizes in seen.values() if max(sizes, default=0) > 0]
    assert [sizes[0] for sizes in trained] == [0] * 4  # two splits times two rates start afresh
    assert not loss.centres.any()


def test_compare_takes_a_frame_and_regression(make_table):
    table = make_table(300, "regression")
    frame = pd.DataFrame(table.inputs, columns=list("abcde")).assign(price=table.targets)
    scores = simloss.compare(frame, "price", settings=SHORT | {"trainer.epochs": 15})
    assert list(scores["loss"]) == ["standard"] * 2 + ["gl_g"] * 2
    assert scores["mse"].max() < 0.1 * table.targets.var()
    with pytest.raises(ConfigError, match=r"Did you mean 'trainer\.epochs'"):
        simloss.compare(frame, "price", settings={"trainer.epoch": 1})


@pytest.mark.parametrize(
    "overrides",
    [["loss=ce_psed"], ["dataset.target=a"], ["model=svc,mlp3", "loss=gl_g", "budget=smoke"]],
)
def test_a_kept_model_repeats_its_test_predictions_on_a_new_file(project, overrides):
    assert "keep_model=true" in project.call("predict", "mine.csv").err
    project.run(*overrides)
    assert "0 already done" in project.run(*overrides, "keep_model=true").err
    for run in project.store.runs():
        frame = pd.read_csv("mine.csv").iloc[run.arrays["test_rows_0"], ::-1]
        frame = frame.drop(columns=run.config["dataset"]["target"])
        frame.to_csv("new.csv", sep=";", decimal=",", index=False)
        printed = project.call("predict", "new.csv", "--model", run.cell.model).out
        found, (stored,) = (
            pd.read_csv(io.StringIO(printed))["prediction"],
            run.arrays["predictions_0"],
        )
        expected = [run.data["classes"][n] for n in stored] if run.data["classes"] else stored
        assert list(found) == pytest.approx(list(expected), abs=1e-5)
        assert list(simloss.load_model(run.key).predict(frame)) == pytest.approx(list(found))


def test_the_studies_are_stored(project):
    quick = ["isolation=thread", "summary=false"]
    project.call("run", "experiment=psed_properties", *quick)
    project.call("run", "experiment=psed_bound", "dataset=yeast", "budget=smoke", *quick)
    properties, bound = project.store.runs()
    assert properties.arrays["convexity_primal"][[0, 10, 20]] == pytest.approx([2, 3, 2], abs=0.01)
    assert properties.arrays["figure2_psed"][[1, -1]] == pytest.approx(0, abs=1e-9)
    assert np.ptp(properties.arrays["figure1_informativeness"][2:5]) == pytest.approx(0)
    scores = {score["metric"]: score["value"] for score in bound.scores}
    assert 0 < abs(scores["psed_train"] - scores["psed_test"]) < scores["psed_bound"]


def test_a_folder_of_images_trains_at_the_budgets_size(project):
    pytest.importorskip("torchvision")
    for number in range(20):
        (folder := Path("pets", "ab"[number % 2])).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (9, 7), (number % 2 * 200, number, 0)).save(folder / f"{number}.png")
    images = ["dataset=image_folder", "dataset.path=pets", "model=vit", "protocol=psed_paper"]
    quick = ["budget=smoke", "isolation=thread", "summary=false"]
    assert project.call("run", *images, *quick).code == 0
    (run,) = project.store.runs()
    assert run.data["shape"] == [3, 32, 32]


def test_compare_takes_a_module_for_regression_and_nested_settings(make_table):
    class Small(nn.Module):
        def forward(self, embeddings, targets):
            return embeddings.square().mean()

    table = make_table(300, "regression")
    settings = {"protocol": {"splits": 2}, "trainer": {"epochs": 15}}
    scores = simloss.compare(table.inputs, table.targets, [Small()], settings=settings)
    assert len(scores) == 2 and scores["mse"].max() < 0.1 * table.targets.var()


@pytest.mark.parametrize("layer", ["nn.Tanh()", "nn.Linear(4, 4)"])
def test_a_kept_model_whose_encoder_was_edited_is_refused(project, tmp_path, layer):
    module = f"encoder_{tmp_path.name}"
    code = "from torch import nn\ndef make(): return nn.Sequential(nn.Linear(5, 4), {})"
    Path(f"{module}.py").write_text(code.format("nn.ReLU()"))
    Path("conf/model").mkdir()
    Path("conf/model/own.yaml").write_text(f"_target_: {module}.make\n")
    project.run("model=own,mlp3", "keep_model=true")
    assert project.call("predict", "mine.csv", "--model", "own").code == 0
    Path(f"{module}.py").write_text(code.format(layer) + "  # edited")
    del sys.modules[module]
    assert "no longer computes" in project.call("predict", "mine.csv", "--model", "own").err
