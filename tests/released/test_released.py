"""What release 0.1.0 (commit bd1f94c) wrote still opens, and what was written for it still runs.

Never change what these tests expect, nor the files beside them: mend the product.
"""

import io
import json
import runpy
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import simloss
from simloss.cli.main import main
from simloss.config.composing import Composer
from simloss.store.store import Store
from simloss.sweep.planning import Planner
from simloss.sweep.staleness import Staleness

HERE = Path(__file__).parent
TABLE = "dataset=table dataset.path=patients.csv dataset.target=outcome"
HERE_AND_SHORT = "isolation=thread workers=1 device=cpu protocol.splits=2 summary=false"
TRAINED = [
    "experiment=mine mirror=.",
    f"{TABLE} loss=centre,supcon,spread,smoothed model=mlp3,gated trainer.epochs=1",
    "dataset=image_folder dataset.path=pets model=flat loss=ce budget=cpu",
]
PLANNED = {
    "sweep": f"""-m {TABLE} loss=ce,ce_psed seed=range(2) metric=f_measure keep_model=true
        results_dir=elsewhere data_dir=data mirror=. offline=true force=true fail_fast=true
        strict=true summary=false workers=2 memory_mb=500 checkpoint_seconds=5 device=auto
        devices=[0,1] jobs_per_device=2 isolation=thread""",
    "protocol": f"""{TABLE} protocol.scheme=folds protocol.splits=3 protocol.repeats=2
        protocol.test_fraction=0.2 protocol.validation_fraction=0.1 protocol.inner_folds=0
        protocol.shuffle=false protocol.standardise=false protocol.standardise_targets=false
        protocol.select_on=test protocol.select_per=run protocol.epoch=last protocol.max_rows=70
        budget.max_splits=2 budget.max_repeats=1 budget.max_epochs=3 budget.max_values=2
        budget.small=true""",
    "trainer": f"""{TABLE} trainer.epochs=3 trainer.batch_size=8 trainer.optimizer=sgd
        trainer.lr=0.001 trainer.weight_decay=[0,0.1] trainer.betas=[0.8,0.9] trainer.momentum=0.9
        trainer.passes=2 trainer.precision=bfloat16 model.width=16 model.depth=2 model.dropout=0""",
    "losses": f"""{TABLE} loss=standard,ce_sed,ce_inform,ce_frozen,gl_i,gl_g,gl_q,gl_m
        loss.kernel=rbf loss.gamma=2 loss.coupling=detached loss.weight=[0.03,3] loss.gamma_s=[1,2]
        loss.by_class=true loss.relative=true""",
    "models": f"{TABLE} model=mlp5,mlp8,mlp_shallow protocol=psed_paper,gl_paper",
    "svms": f"""{TABLE} model=svc,l1r,l2r,mkl model.C=[1,10] model.gamma=0.1 model.lam=0.5
        model.solver=paper model.standard_solver=mm""",
    "table": """dataset=table dataset.path=patients.csv dataset.target=age dataset.task=regression
        model=svr,mlp3 loss=standard dataset.drop=[dose] dataset.categorical=[ward]
        dataset.missing=[unknown,-999] dataset.drop_small_classes=false dataset.match_case=true
        dataset.decimal=point dataset.day_first=true dataset.header_row=1 dataset.sheet=null
        dataset.separator=comma dataset.encoding=cp1250 dataset.positive=null""",
    "graphs": """dataset=tu dataset.name=MINE dataset.path=graphs model=gin loss=gl_g model.layers=2
        model.width=8 dataset.node_features=degree dataset.task=classification dataset.target=null
        dataset.merge_nodes=false dataset.graph2vec.backend=gensim dataset.graph2vec.dimensions=8
        dataset.graph2vec.wl_iterations=1 dataset.graph2vec.epochs=2 dataset.graph2vec.min_count=1
        dataset.graph2vec.seed=1""",
    "images": """dataset=image_folder dataset.path=pets dataset.channels=1 dataset.table_size=[4,6]
        model=cnn,cnn_masks,cnn_cifar,vit,convnext,mlp3 dataset.components=3 dataset.extractor=null
        dataset.extractor_size=null model.pretrained=false""",
    "augmenting": """dataset=image_folder dataset.path=pets model=cnn +trainer.augment.flip=0.5
        +trainer.augment.rotation=5 +trainer.augment.shift=0.1 +trainer.augment.zoom=0.1
        +trainer.augment.brightness=0.1""",
}
SHOWN = [
    "dataset=uci dataset.id=53",
    "dataset=mnist dataset.share=1",
    "dataset=caltech101 dataset.stand_in=null dataset.path=here",
    "hydra/launcher=slurm hydra.launcher.partition=gpu hydra.launcher.gres=gpu:1",
    *(
        f"experiment={name}"
        for name in """audit benchmark gl_graphs gl_images gl_regression gl_svm gl_svm_fair
        gl_svm_solver psed_bound psed_depth psed_properties psed_table1 psed_table12 psed_table2
        psed_tune""".split()  # noqa: SIM905
    ),
]
DATA_SETS = """abalone adult blood breast caltech101 cardiotocography cifar10 german haberman heart
    imagenet10 imdb_binary iono masks mnist mpeg7 mushroom nci1 nursery oocytes ozone page_blocks
    parkinsons pendigits pima proteins qsar ringnorm semeion sonar steel thyroid_test thyroid_train
    tic_tac_toe waveform wdbc wine_qt wine_quality wine_red wine_white yeast zinc"""
TARGETS = """help install install-karateclub test test-slow lint bench reproduce-table1 tune-psed
    reproduce-table2 reproduce-depth reproduce-table12 reproduce-theory reproduce-gl-svm
    reproduce-gl-regression reproduce-gl-graphs reproduce-gl-images audit reproduce-psed
    reproduce-gl reproduce-all report figures reference"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """The command line, in a copy of the user's folder with its stored runs."""
    shutil.copytree(HERE / "project", tmp_path, dirs_exist_ok=True)
    shutil.copytree(HERE / "results", tmp_path / "results")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(sys, "argv", list(sys.argv))

    def call(line):
        code = main(shlex.split(line))
        printed = capsys.readouterr()
        assert code == 0, printed.err
        return printed.out

    return call


def test_stored_runs_open_whole():
    runs = {run.key: run for run in Store(HERE / "results").runs()}
    assert {run.cell.model for run in runs.values()} == {"mlp3", "gated", "svc", "gin", "cnn"}
    for path in (HERE / "results" / "runs").iterdir():
        written = json.loads(zipfile.ZipFile(path).read("run.json"))
        run = runs[written["key"]]
        for name in ("config", "data", "provenance", "seconds", "scores", "choices", "warnings"):
            assert getattr(run, name) == written[name]
        with np.load(path) as arrays:
            np.testing.assert_equal(run.arrays, {k: arrays[k] for k in arrays if k != "run.json"})


def test_stored_runs_export_as_they_did(command):
    assert command("export --results results") == (HERE / "export.csv").read_text()


def test_kept_models_predict_as_they_did(command):
    for name, then in pd.read_csv(HERE / "predictions.csv").items():
        model, loss = name.split()
        printed = command(f"predict new_patients.csv --model {model} --loss {loss} --config-dir .")
        assert pd.read_csv(io.StringIO(printed))["prediction"].tolist() == then.tolist()
    assert simloss.load_model(model="cnn").network(torch.zeros(1, 3, 32, 32)).shape == (1, 2)
    assert simloss.load_model(model="gin").network.head.out_features == 2


@pytest.mark.parametrize("part", "losses svms comparing statistics tables results".split())  # noqa: SIM905
def test_the_program_runs(command, part):
    runpy.run_path(str(HERE / "program.py"))[part]()


@pytest.mark.parametrize("overrides", TRAINED, ids=["experiment", "losses", "encoder"])
def test_a_users_yaml_files_train(command, overrides):
    command(f"run --config-dir . {overrides} {HERE_AND_SHORT} results_dir=new")
    cells = {(run.cell.model, run.cell.loss) for run in Store("new").runs()}
    assert len(cells) == [2, 8, 1][TRAINED.index(overrides)]


@pytest.mark.parametrize("name", PLANNED)
def test_config_keys_are_taken(command, name):
    assert "would run" in command(f"run {PLANNED[name]} dry_run=true")


@pytest.mark.slow
@pytest.mark.parametrize("overrides", SHOWN)
def test_configs_compose(command, overrides):
    assert "protocol:" in command(f"run {overrides} --cfg job")


@pytest.mark.slow
def test_data_sets_keep_their_names(command):
    listed = command(f"data list {DATA_SETS}")
    assert [name for name in DATA_SETS.split() if name not in listed] == []
    command("data fetch yeast --strict")


def test_compare_takes_its_flags_and_gives_its_keys(command):
    rows = [f"{name},{method},{score}" for name in "xyz" for score, method in enumerate("ab")]
    Path("scores.csv").write_text("\n".join(["set,how,result", *rows]))
    found = json.loads(
        command(
            """compare scores.csv --lower-is-better --alpha 0.1 --margin 0.01 --drop-incomplete
            --dataset-column set --method-column how --score-column result --separator comma
            --decimal point --encoding utf-8 --header-row 1 --missing gone --where how=a,b
            --json --out compared"""
        )
    )
    keys = "friedman_chi2 iman_davenport_f p_value cd groups datasets alpha higher_is_better notes"
    assert found["ranks"] == {"a": 1, "b": 2} and set(keys.split()) < set(found)
    assert {"p_value", "p_holm", "outcome"} < set(found["pairs"][0])


@pytest.mark.slow
def test_stored_runs_are_reported(command):
    command("status --results results")
    command("report --results results --out page")
    page = Path("page/index.html").read_text("utf-8")
    assert all(name in page for name in ("patients", "MINE", "pets"))


@pytest.mark.slow
def test_a_reference_folder_opens_and_takes_more_runs(command):
    shutil.copytree(HERE / "reference", "reference")
    command("report --from reference --out page")
    cells = pd.read_csv("page/tables/published_cells.csv")
    assert set(cells.query("status == 'reproduced'")["paper"]) == {"PSED", "GL"}
    assert Path("page/figures/psed_figure1.png").exists()
    assert Path("page/figures/psed_table2_tsne.png").exists()
    command("report --write-reference reference")
    now, then = (pd.read_csv(folder / "reference" / "scores.csv") for folder in (Path(), HERE))
    assert len(then.merge(now, on=list(then))) == len(then) < len(now)


def test_make_targets_exist():
    make = ["make", "--dry-run", *TARGETS.split(), "budget=smoke", "ARGS=seed=1"]
    printed = subprocess.check_output(make, cwd=HERE.parents[1], text=True)
    assert "'budget=smoke' seed=1" in printed


def test_a_users_experiment_has_the_suites_and_the_studies(command):
    Path("experiment/bounded.yaml").write_text(
        """# @package _global_
study: simloss.studies.bound.measure
keep_model: true
grids: [{loss: "${suites.psed_losses}", loss.kernel: rbf}]"""
    )
    ours = f"--config-dir . experiment=bounded {TABLE} {HERE_AND_SHORT} results_dir=new"
    assert command(f"run {ours} dry_run=true").count("would run") == 4
    command(f"run {ours} loss=ce_psed trainer.epochs=1")
    assert ",psed_bound," in command("export --results new")


def test_the_studies_keep_their_cells(command):
    then = pd.read_csv(HERE / "reference" / "runs.csv", na_filter=False)
    for experiment, dataset in (("psed_bound", "yeast"), ("psed_properties", "psed_properties")):
        (point,) = Planner(Composer()).plan([f"experiment={experiment}", f"dataset={dataset}"])
        assert len(then.merge(pd.DataFrame([vars(point.cell)]))) == 1


def test_stored_runs_are_stale_only_for_the_numerics_version(command, monkeypatch):
    store = Store("results")
    reasons = {Staleness(store).reason(run) for run in store.runs()}
    assert len(reasons) == 1 and "numerics version 1" in reasons.pop()
    monkeypatch.setattr("simloss.sweep.staleness.NUMERICS_VERSION", 1)
    assert not any(map(Staleness(store).reason, store.runs()))
