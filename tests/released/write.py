"""Write this folder's inputs and stored results. It was run once, with commit bd1f94c."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import simloss

HERE = Path(__file__).parent.absolute()
PROJECT = HERE / "project"
SHORT = "protocol.splits=2 workers=1 summary=false device=cpu"
TABLE = "dataset=table dataset.path=patients.csv dataset.target=outcome keep_model=true"
RUNS = [
    f"{TABLE} loss=ce,ce_psed,centre model.width=8 trainer.epochs=8 trainer.lr=0.03",
    f"{TABLE} loss=ce model=gated trainer.epochs=8 trainer.lr=0.03",
    f"{TABLE} loss=gl_g model=svc model.C=[0.1,1] model.gamma=0.1 loss.gamma_s=[1,10]",
    "dataset=tu dataset.name=MINE dataset.path=graphs model=gin model.width=8 loss=ce_psed "
    "trainer.epochs=3 keep_model=true",
    "dataset=image_folder dataset.path=pets model=cnn model.channels=[4,4,4] model.width=8 "
    "loss=ce_psed trainer.epochs=3 keep_model=true",
]
SAMPLED = (
    "(dataset in ['yeast', 'pima', 'blood'] and model == 'mlp3' and protocol == 'psed_paper')"
    " or (dataset == 'sonar' and model == 'svc' and protocol == 'gl_paper' and variant == '')"
    " or (dataset == 'pendigits' and model == 'mlp3' and loss == 'ce')"
    " or dataset == 'psed_properties'"
)


def write_inputs(random):
    patients = pd.DataFrame(random.normal(size=(100, 3)).round(3), columns=["age", "dose", "pulse"])
    patients["ward"] = random.choice(["east", "west"], 100)
    patients["outcome"] = np.where(patients.age + patients.dose > 0.2, "ill", "well")
    patients.loc[[3, 90], "pulse"] = np.nan
    patients[:80].to_csv(PROJECT / "patients.csv", index=False)
    patients[80:].drop(columns="outcome").to_csv(PROJECT / "new_patients.csv", index=False)

    edges, graph_of_node = [], []
    for graph in range(30):  # paths against stars
        first, size = len(graph_of_node) + 1, random.integers(4, 8)
        edges += [(first if graph % 2 else first + n - 1, first + n) for n in range(1, size)]
        graph_of_node += [graph + 1] * size
    (PROJECT / "graphs").mkdir(exist_ok=True)
    files = {"A": edges, "graph_indicator": graph_of_node, "graph_labels": np.arange(30) % 2}
    for name, rows in files.items():
        np.savetxt(PROJECT / "graphs" / f"MINE_{name}.txt", rows, "%d", ",")

    for name, brightness in {"cat": 0, "dog": 80}.items():
        (PROJECT / "pets" / name).mkdir(parents=True, exist_ok=True)
        for number in range(10):
            pixels = random.integers(brightness, brightness + 170, (6, 6, 3), np.uint8)
            Image.fromarray(pixels).save(PROJECT / "pets" / name / f"{number}.png")


def write_runs(scratch):
    os.environ.update(SIMLOSS_RESULTS=str(scratch / "results"), SIMLOSS_DATA=str(scratch / "data"))
    command = [sys.executable, "-B", "-m", "simloss"]
    for run in RUNS:
        subprocess.run([*command, "run", "-cd", ".", *f"{run} {SHORT}".split()], check=True)
    shutil.copytree(scratch / "results" / "runs", HERE / "results" / "runs", dirs_exist_ok=True)
    (HERE / "export.csv").write_bytes(subprocess.check_output([*command, "export"]))
    sys.path.append(str(PROJECT))
    predictions = {
        f"{model} {loss}": simloss.load_model(model=model, loss=loss).predict("new_patients.csv")
        for model, loss in [("mlp3", "ce_psed"), ("gated", "ce"), ("svc", "gl_g")]
    }
    pd.DataFrame(predictions).to_csv(HERE / "predictions.csv", index=False)


def write_reference_sample(whole, sample):
    """Whole lines of the released files, so that their format is kept to the byte."""
    sample.mkdir(exist_ok=True)
    keys = set(pd.read_csv(whole / "runs.csv", keep_default_na=False).query(SAMPLED)["run"])
    for name in ("runs.csv", "scores.csv", "curves.csv", "tsne.csv"):
        header, *lines = (whole / name).read_text("utf-8").splitlines(keepends=True)
        kept = [line for line in lines if next(csv.reader([line]))[0] in keys]
        (sample / name).write_text("".join([header, *kept]), "utf-8")
    studies = json.loads((whole / "studies.json").read_text())
    kept = {key: arrays for key, arrays in studies.items() if key in keys}
    (sample / "studies.json").write_text(json.dumps(kept, indent=1) + "\n")


if __name__ == "__main__":
    os.chdir(PROJECT)
    write_inputs(np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as folder:
        write_runs(Path(folder))
    checkout = Path(simloss.__file__).parents[2]
    write_reference_sample(checkout / "results" / "reference", HERE / "reference")
