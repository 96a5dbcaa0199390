"""Store a sample of what the installed release writes: `python write.py COMMIT`, once a release."""

import csv
import json
import os
import shutil
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd

import simloss
from simloss.cli.main import main

HERE = Path(__file__).parent.absolute()
SHORT = "protocol.splits=2 isolation=thread workers=1 summary=false device=cpu keep_model=true"
TABLE = "dataset=table dataset.path=patients.csv dataset.target=outcome"
SMALL = "model.width=8 trainer.epochs=8 trainer.lr=0.03"
RUNS = [
    f"{TABLE} {SMALL} loss=ce,ce_psed,arcface,mine tag=main",
    f"{TABLE} {SMALL} loss=ce,gce condition=noise20 tag=[noisy,2026] keep_model=false",
    f"{TABLE} {SMALL} loss=ce model=gated",
    f"{TABLE} {SMALL} loss=mse dataset.target=age dataset.drop=[outcome]",
    f"{TABLE} loss=gl_g model=svc model.C=[0.1,1] model.gamma=0.1 loss.gamma_s=[1,10]",
    "dataset=tu dataset.name=MINE dataset.path=graphs model=gin model.width=8 loss=ce_psed "
    "trainer.epochs=3",
    "dataset=image_folder dataset.path=pets model=cnn model.channels=[4,4,4] model.width=8 "
    "loss=ce_psed trainer.epochs=3",
]
PREDICTED = ["mlp3 ce_psed", "mlp3 arcface", "mlp3 mine", "mlp3 mse", "gated ce", "svc gl_g"]
SAMPLED = (
    "(dataset in ['yeast', 'pima'] and model == 'mlp3' and protocol == 'psed_paper'"
    " and variant == '')"
    " or (dataset == 'sonar' and model == 'svc' and protocol == 'gl_paper' and variant == '')"
    " or (dataset == 'pendigits' and model == 'mlp3' and loss == 'ce' and variant == '')"
    " or dataset == 'psed_properties'"
)


def write_runs(sample):
    for run in RUNS:
        overrides = dict(text.split("=", 1) for text in f"{SHORT} {run}".split())
        assert main(["run", "-cd", ".", *map("=".join, overrides.items())]) == 0
    for folder in ("runs", "sweeps", "tags"):
        shutil.copytree(Path("results", folder), sample / "results" / folder)
    with (sample / "export.csv").open("w") as file, redirect_stdout(file):
        main(["export"])
    models = {
        name: simloss.load_model(model=name.split()[0], loss=name.split()[1]) for name in PREDICTED
    }
    predictions = {name: model.predict("new_patients.csv") for name, model in models.items()}
    pd.DataFrame(predictions).to_csv(sample / "predictions.csv", index=False)


def write_reference(whole, sample):
    """Whole lines of the released files, so that their format is kept to the byte."""
    sample.mkdir()
    keys = set(pd.read_csv(whole / "runs.csv", keep_default_na=False).query(SAMPLED)["run"])
    for name in ("runs.csv", "scores.csv", "curves.csv", "tsne.csv"):
        header, *lines = (whole / name).read_text("utf-8").splitlines(keepends=True)
        kept = [line for line in lines if next(csv.reader([line]))[0] in keys]
        (sample / name).write_text("".join([header, *kept]), "utf-8")
    studies = json.loads((whole / "studies.json").read_text())
    kept = {key: arrays for key, arrays in studies.items() if key in keys}
    (sample / "studies.json").write_text(json.dumps(kept, indent=1) + "\n")


if __name__ == "__main__":
    folder = HERE / sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(HERE / "project", Path(scratch, "project")))
        write_runs(folder)
    checkout = Path(simloss.__file__).parents[2]
    write_reference(checkout / "results" / "reference", folder / "reference")
