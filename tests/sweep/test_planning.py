import subprocess
import sys
from pathlib import Path

import hydra
import pytest
from omegaconf import OmegaConf

from simloss.config.composing import Composer
from simloss.config.overrides import fit_settings
from simloss.config.unused import without_effect
from simloss.data.dataset import Source
from simloss.locations import CONF
from simloss.sweep.planning import Planner


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["trainer.epoch=3"], "Did you mean 'trainer.epochs'?"),
        (["+typo=1"], "There is no setting 'typo'"),
        (["+protocol.split=1"], "Did you mean 'protocol.splits'?"),
        (["loss=ce_pesd"], "Did you mean 'ce_psed'?"),
        (["trainer.epochs=many"], "trainer.epochs must be a whole number, not 'many'"),
        (["trainer.lr=-1"], "trainer.lr must be above 0"),
        (["loss=ce_psed", "loss.kernel=rfb", "dry_run=true"], "kernel must be one of cosine"),
        (["trainer.epochs=true"], "trainer.epochs must be a whole number, not True"),
        (["trainer.lr=[0.1,nan]"], "trainer.lr must be a finite number"),
        (["trainer.betas=[0.9]"], "trainer.betas must be two numbers below 1"),
        (["seed=range(200)", "model.width=range(1,10000000000)"], "over 10,000"),
        (["seed=range(0,5,0)"], "never ends"),
        (["seed=interval(0,1)"], "sweep"),
        (["+hydra.sweeper._target_=optuna.Sweeper"], "no other sweeper"),
        (["-cn", "mine"], "does not take --config-name"),
        (["trainer.warmup_epochs=2"], "must be below trainer.epochs"),
        (["condition=pair30", "condition.noise=0.6"], "inverts the task"),
        (["tag=1.10"], "tag must be text"),
        (["offline=no"], "offline must be true or false"),
        (["deadline=soon"], "deadline must be a time"),
        (["time_limit=5"], "Leave out isolation=thread"),
        (["model=svc,mlp3", "+model.widht=8", "dry_run=true"], "widht"),
        (["protocol.shuffle=false"], "protocol.scheme=folds"),
        (["model.training.lr=0.1"], "Write trainer.lr"),
        (["loss=focal", "loss.search.gamma=[1,2]"], "Write loss.gamma"),
        (["trainer.augment.crpo=4"], "Did you mean 'trainer.augment.crop'"),
        (["protocol=official"], "no test part of its own"),
        (["device=gpu"], "device must be auto, cpu, cuda or cuda:N"),
        (["model.width=0"], "width must be a whole number above 0"),
        (["~trainer.lr"], "settings that a run needs"),
        (["trainer=3"], "settings that a run needs"),
        (["model=null"], "model"),
        (["loss=mse"], "loss=mse is for regression"),
        (["--dry-run"], "dry_run=true"),
        (["dataset=mine.csv"], "dataset=table"),
        (["model=gin"], "model=gin takes graphs"),
        (["loss=glob(nothing*)"], "no job"),
        (["device=cuda:99"], "Use device=cpu"),
        (["dataset.path=a (1).csv"], "quote a value"),
        (["dataset.path=absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_gets_a_short_message(project, overrides, message):
    ended = project.run(*overrides)
    assert ended.code == 1 and message in ended.err
    assert "Traceback" not in ended.err and len(ended.err.splitlines()) < 12


def test_a_group_given_twice_is_refused(project):
    ended = project.call("run", "dataset=yeast", "loss=ce", "loss=focal")
    assert ended.code == 1 and "loss=ce is replaced" in ended.err


def test_hydras_help_lists_the_options(project, capsys):
    with pytest.raises(SystemExit):
        project.call("run", "--help")
    assert "ce_psed" in capsys.readouterr().out


@pytest.mark.parametrize("plus", ["", "+"])
def test_an_experiments_sweeper_params_are_swept(project, plus):
    Path("conf/experiment").mkdir()
    params = "# @package _global_\nhydra: {sweeper: {params: {seed: '1,2'}}}\n"
    Path("conf/experiment/seeds.yaml").write_text(params)
    assert project.run(f"{plus}experiment=seeds", "dry_run=true").out.count("would run") == 2


def test_one_process_is_said_to_take_one_job_on_a_gpu(project):
    ended = project.run("device=cuda", "jobs_per_device=2", "dry_run=true")
    assert "jobs_per_device has no effect" in ended.err


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_hydras_local_launchers_train(project, launcher):
    pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    setting = {"joblib": "pre_dispatch", "submitit_local": "timeout_min"}[launcher]
    assert project.run(f"hydra/launcher={launcher}", f"hydra.launcher.{setting}=1").code == 1
    assert project.run(f"hydra/launcher={launcher}").code == 0 and len(project.export())


@pytest.mark.parametrize("plus", ["", "+"])
def test_one_augmentation_is_set_beside_the_models_own(composer, plus):
    def augment(*overrides):
        (fitted,) = fit_settings(composer, [["model=cnn_cifar", *overrides]])
        return composer.compose(fitted).config["trainer"]["augment"]

    usual = augment()
    assert usual["flip"] and "crop" not in usual
    changed = augment(f"{plus}trainer.augment.crop=4", f"{plus}trainer.augment.flip=0")
    assert changed == usual | {"crop": 4, "flip": 0}


def test_a_users_file_wins_over_a_built_in(project):
    project.add_loss("supcon")
    assert project.run("loss=supcon,ce").code == 0
    targets = {run.cell.loss: run.config["loss"]["target"] for run in project.store.runs()}
    assert targets["supcon"].startswith("supcon_") and targets["ce"].startswith("simloss.")
    shown = project.call("run", "--config-dir", "conf", "loss=supcon", "--cfg", "job", "--resolve")
    assert targets["supcon"] in shown.out


def test_a_misfit_is_skipped_with_its_reason(project):
    ended = project.run("model=gin,mlp3")
    assert ended.code == 0 and "takes graphs" in ended.err
    assert [run.cell.model for run in project.store.runs()] == ["mlp3"]


def test_missing_data_leaves_a_gap_unless_strict(project):
    sweep = [
        "run",
        "experiment=psed_table1",
        "budget=smoke",
        "dataset=yeast,ozone",
        "loss=ce",
        "isolation=thread",
    ]
    assert project.call(*sweep, "strict=true").code == 1
    ended = project.call(*sweep, "workers=1")
    assert ended.code == 0 and "ozone is missing" in ended.err and "onehr.data" in ended.err
    assert "Yeast" in ended.out and "missing" in ended.out


def test_a_corrupt_data_file_is_named(project, locations):
    corrupt = locations.data / "tabular" / "yeast" / "yeast.data"
    corrupt.parent.mkdir(parents=True)
    corrupt.write_text("not yeast")
    ended = project.call("run", "dataset=yeast")
    assert ended.code == 1 and str(corrupt) in ended.err
    ended = project.call("run", "dataset=yeast,wdbc", "model=l2r", "dry_run=true")
    assert ended.code == 1 and str(corrupt) in ended.err and "would run: wdbc" in ended.out


def test_what_a_sweep_cannot_obey_is_pointed_out(project):
    planned = ["model=l2r", "dry_run=true"]
    ended = project.call("run", "dataset=wdbc", *planned, "results_dir=a,b", "tag=a,b")
    assert ended.err.count("makes no new run") == 1 and "results_dir=a,b" in ended.err


def test_precedence_and_variants(jobs):
    (tuning,) = jobs("experiment=psed_tune", "dataset=yeast", "model.width=7", "budget=smoke")
    assert (tuning.spec.protocol.splits, tuning.spec.grid["lr"]) == (2, [0.001, 0.003])
    assert tuning.cell.variant == "model.width=7;trainer.lr=[0.001,0.003]"
    (longer,) = jobs("dataset=yeast", "budget=smoke", "trainer.epochs=9")
    assert (longer.spec.trainer.epochs, longer.cell.variant) == (9, "trainer.epochs=9")
    plain, spelled = (
        jobs("dataset=yeast", *extra)[0] for extra in ([], ["loss=ce", "model.width=64"])
    )
    assert (plain.cell, plain.key, plain.cell.variant) == (spelled.cell, spelled.key, "")
    variants = [
        job.cell.variant for job in jobs("dataset=yeast", "loss=ce,ce_sed", "loss.kernel=rbf")
    ]
    assert variants == ["", "loss.kernel=rbf"]


def test_every_experiment_plans(composer, monkeypatch):
    monkeypatch.setattr("simloss.sweep.planning.locate", lambda *_: Source("", "classification"))
    planner = Planner(composer)
    for name in (file.stem for file in CONF.glob("experiment/*.yaml")):
        points = planner.plan([f"experiment={name}", "dataset=yeast", "condition=clean"])
        assert points and all(p.job or "Choose another" in str(p.problem) for p in points), name


def test_status_imports_nothing_heavy():
    script = "import sys, simloss.cli.main as cli; cli.main(['status']); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"torch", "pandas", "sklearn", "matplotlib"} & set(printed.stdout.split())


@pytest.mark.parametrize(
    ("setting", "unused_by", "used_by"),
    [
        ("loss.weight=5", "loss=ce", "loss=ce,ce_sed"),
        ("loss.gamma=5", "loss=ce_sed", "loss=ce_sed,focal"),
        ("trainer.momentum=0.5", "loss=ce", "trainer.optimizer=sgd"),
        ("trainer.nesterov=true", "loss=ce", None),
        ("trainer.final_lr_factor=0.1", "loss=ce", "trainer.schedule=cosine"),
        ("trainer.batch_size=4", "model=l2r", "loss=ce"),
        ("+trainer.augment.flip=1", "loss=ce", None),
        ("protocol.validation_fraction=0.1", "protocol.select_on=test", "loss=ce"),
    ],
)
def test_a_setting_without_effect_is_pointed_out(jobs, setting, unused_by, used_by):
    def unused(cell):
        specs = [job.spec for job in jobs("dataset=yeast", setting, cell)]
        return without_effect([setting], specs)

    assert len(unused(unused_by)) == 1 and not (used_by and unused(used_by))


def test_a_sweep_warns_of_what_was_typed_and_not_of_its_experiments_settings(project):
    ended = project.run("experiment=psed_table1", "loss=ce", "loss.weight=5", "dry_run=true")
    assert "loss.weight has no effect" in ended.err and "loss.coupling" not in ended.err


def test_a_removed_argument_makes_a_variant(jobs):
    assert jobs("dataset=yeast", "~model.dropout")[0].cell.variant == "model.dropout=null"


def test_two_data_sets_of_one_name_are_refused(project):
    recipe = (CONF / "dataset" / "yeast.yaml").read_text()
    Path("conf/dataset").mkdir()
    Path("conf/dataset/copy.yaml").write_text(recipe + "edition: 2\n")
    ended = project.call("run", "--config-dir", "conf", "dataset=yeast,copy")
    assert "would both be stored as yeast" in ended.err


def test_cells_that_share_their_composition_equal_hydras_own():
    composer = Composer()
    cells = [
        "dataset=yeast loss=focal condition=longtail protocol=gl_paper",
        "dataset=pima loss=gl_g condition=few protocol=gl_paper",
        "dataset=yeast loss=gl_g condition=longtail protocol=gl_paper",  # from the two above
        "dataset=zinc loss=gl_g condition=few protocol=gl_paper",  # has a file of its own
        "dataset=blood loss=ce_psed protocol=psed_paper ~model.dropout +loss.x=${.gamma}",
        "dataset=qsar loss=ce_psed protocol=psed_paper +trainer.augment.flip=1",
        "loss=ce model.training.lr=0.5 model.training.weight_decay=0.1 seed=${model.width}",
    ]
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        for overrides in map(str.split, cells):
            ours = composer.compose(overrides).config
            wanted = OmegaConf.to_container(hydra.compose("config", overrides), resolve=True)
            assert "trainer" in ours and ours == {key: wanted[key] for key in ours}


def test_a_condition_shows_in_the_variant_and_is_skipped_where_it_cannot_apply(
    project, composer, jobs
):
    clean, noisy, long = jobs("dataset=yeast", "condition=clean,noise40,longtail")
    assert clean.key == jobs("dataset=yeast")[0].key and clean.cell.variant == ""
    assert (noisy.cell.variant, noisy.spec.condition.noise) == ("condition=noise40", 0.4)
    assert (long.cell.variant, long.spec.metric) == ("condition=longtail", "balanced_accuracy")
    prices = ["dataset=table", "dataset.path=mine.csv", "dataset.target=a"]
    for sweep in ("condition=clean,noise40", "condition.noise=0,0.2"):
        kept, skipped = Planner(composer).plan([*prices, sweep])
        assert kept.job and "the task is regression" in str(skipped.problem)


def test_a_budget_keeps_the_warm_ups_share(jobs):
    (job,) = jobs("dataset=yeast", "budget=cpu", "trainer.warmup_epochs=6")
    assert (job.spec.trainer.epochs, job.spec.trainer.warmup_epochs) == (20, 2)


def test_naming_the_losses_leaves_out_table1s_joint_column(jobs):
    def cells(*losses):
        found = jobs("experiment=psed_table1", "dataset=abalone", *losses)
        return [(job.cell.loss, job.cell.variant) for job in found]

    assert ("ce_psed", "loss.coupling=joint") in cells()
    assert cells("loss=ce,ce_sed") == [("ce", ""), ("ce_sed", "")]
