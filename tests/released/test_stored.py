"""What each release stored still opens. Never change the samples: mend the product."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import simloss
from simloss.store.store import Store

HERE = Path(__file__).parent


@pytest.fixture(params=["bd1f94c", "60547e1"])
def sample(request, command):
    shutil.copytree(HERE / request.param / "results", "results")
    return HERE / request.param


def test_runs_open_whole(sample):
    runs = {run.key: run for run in Store("results").runs()}
    assert {run.cell.model for run in runs.values()} == {"mlp3", "gated", "svc", "gin", "cnn"}
    for path in Path("results/runs").iterdir():
        written = json.loads(zipfile.ZipFile(path).read("run.json"))
        run = runs[written["key"]]
        for name in ("config", "data", "provenance", "seconds", "scores", "choices", "warnings"):
            assert getattr(run, name) == written[name]
        with np.load(path) as arrays:
            np.testing.assert_equal(run.arrays, {k: arrays[k] for k in arrays if k != "run.json"})


def test_runs_export_as_they_did(sample, command):
    assert command("export --results results") == (sample / "export.csv").read_text()


def test_kept_models_predict_as_they_did(sample, command):
    for name, then in pd.read_csv(sample / "predictions.csv").items():
        model, loss = name.split()
        printed = command(f"predict new_patients.csv --model {model} --loss {loss} --config-dir .")
        now = pd.read_csv(io.StringIO(printed))["prediction"]
        assert now.tolist() == pytest.approx(then.tolist(), abs=1e-4)
    assert simloss.load_model(model="cnn").network(torch.zeros(1, 3, 32, 32)).shape == (1, 2)
    assert simloss.load_model(model="gin").network.head.out_features == 2


@pytest.mark.parametrize("sample", ["60547e1"], indirect=True)
def test_tags_and_settings_select_runs(sample, command):
    def losses(flags):
        return set(pd.read_csv(io.StringIO(command(f"export {flags}")))["loss"])

    assert losses("--tag main") == {"ce", "ce_psed", "arcface", "mine"}
    assert losses("--tag 2026") == losses("--where condition=noise20") == {"ce", "gce"}
    assert losses("--where model=mlp3 loss.kernel=cosine") == {"ce_psed"}
    counts = command("status --tag noisy").splitlines()[1].split()[-5:]
    assert sum(map(int, counts)) == 2 and counts[-1] == "0"
    command("report --tag main --only 'sweep_*_classification' methods --label ce_psed=Ours")
    written = Path("results/report/sweeps/main")
    assert (written / "methods.tex").exists()
    assert any("Ours" in table.read_text("utf-8") for table in written.glob("tables/*.tex"))


@pytest.mark.slow
def test_runs_are_reported(sample, command):
    command("status --results results")
    command("report --results results --out page")
    pages = "".join(page.read_text("utf-8") for page in Path("page").rglob("*.html"))
    assert Path("page/index.html").exists()
    assert all(name in pages for name in ("patients", "MINE", "pets"))


@pytest.mark.slow
def test_a_reference_folder_opens_and_takes_more_runs(sample, command):
    shutil.copytree(sample / "reference", "reference")
    command("report --write-reference reference")
    cells = pd.read_csv("reference/tables/published_cells.csv")
    assert set(cells.query("status == 'reproduced'")["paper"]) == {"PSED", "GL"}
    command("report --from reference --out page --only psed_figure1 psed_table2_tsne")
    assert len(list(Path("page/figures").glob("psed_*.png"))) == 2
    (file,) = Path("reference").glob("scores.csv*")
    released = sample / "reference" / "scores.csv"
    now, then = (pd.read_csv(each, dtype={"variant": str}) for each in (file, released))
    assert len(then.merge(now, on=list(then))) == len(then) < len(now)
