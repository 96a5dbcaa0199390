"""What the manual of commit 60547e1 shows still works. Never change it: mend the product."""

import argparse
import json
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from simloss.cli.main import main
from simloss.data.dataset import Source
from simloss.store.store import Store
from simloss.sweep import planning

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
LINES = (HERE / "commands.txt").read_text().splitlines()
RUNS = [line for line in LINES if line.startswith("simloss run")]
OTHERS = [line for line in LINES if line.startswith("simloss") and line not in RUNS]
TABLE = "dataset=table dataset.path=patients.csv dataset.target=outcome"
TRAINED = {
    "experiment=mine mirror=.": 2,
    f"{TABLE} loss=centre,supcon,spread,smoothed,mine model=mlp3,gated trainer.epochs=1": 10,
    "dataset=image_folder dataset.path=pets model=flat loss=ce budget=cpu": 1,
}
TARGETS = """help install install-karateclub test test-slow lint bench reproduce-table1 tune-psed
    reproduce-table2 reproduce-depth reproduce-table12 reproduce-theory reproduce-gl-svm
    reproduce-gl-regression reproduce-gl-graphs reproduce-gl-images audit reproduce-readings
    leaderboard ship-leaderboard reproduce-psed reproduce-gl reproduce-all report figures
    reference"""


@pytest.mark.parametrize("line", RUNS)
def test_a_sweep_is_planned(command, line, monkeypatch):
    """The user's own files are read. Any other data set passes for present."""

    def locate(config, *rest, real=planning.locate):
        is_own = config.get("path") and Path(config["path"]).exists()
        return real(config, *rest) if is_own else Source("absent", "classification")

    monkeypatch.setattr(planning, "locate", locate)
    shutil.copytree(ROOT / "examples", "examples")
    line = line.removeprefix("simloss ")
    if "--cfg" in line:
        assert "protocol:" in command(line)
        return
    if "dataset=" not in line:
        line += " dataset=mnist budget=cpu" if "table12" in line else " dataset=yeast"
    assert "would run" in command(line.replace("dry_run=true", "") + " dry_run=true")


@pytest.mark.parametrize("line", OTHERS)
def test_a_commands_flags_are_parsed(line, monkeypatch):
    def stopping(parse):
        def parse_and_stop(parser, *given):
            parse(parser, *given)
            raise SystemExit("parsed")

        return parse_and_stop

    for name in ("parse_args", "parse_intermixed_args"):
        parse = getattr(argparse.ArgumentParser, name)
        monkeypatch.setattr(argparse.ArgumentParser, name, stopping(parse))
    with pytest.raises(SystemExit, match="parsed"):
        main(shlex.split(line)[1:])


@pytest.mark.parametrize("part", ["losses", "svms", "comparing", "statistics", "tables", "results"])
def test_the_program_runs(command, part):
    shutil.copytree(HERE / "60547e1" / "results", "results")
    runpy.run_path(str(HERE / "program.py"))[part]()


@pytest.mark.parametrize("overrides", TRAINED, ids=["experiment", "losses", "encoder"])
def test_a_users_yaml_files_train(command, overrides):
    short = "isolation=thread device=cpu protocol.splits=2 summary=false"
    command(f"run --config-dir . {overrides} {short}")
    assert len(list(Store("results").runs())) == TRAINED[overrides]


def test_a_users_experiment_has_suites_extra_grids_and_a_baseline(command):
    Path("experiment/own.yaml").write_text(
        """# @package _global_
baseline: ce
grids: [{loss: "${suites.psed_losses}"}, {loss: ce_psed, loss.kernel: rbf, extra: true}]"""
    )
    planning = f"run --config-dir . experiment=own {TABLE} dry_run=true"
    assert command(planning).count("would run") == 5
    assert command(f"{planning} loss=gce").count("would run") == 2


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


def test_make_targets_and_extras_exist():
    make = ["make", "--dry-run", *TARGETS.split(), "budget=smoke", "ARGS=seed=1"]
    assert "'budget=smoke' seed=1" in subprocess.check_output(make, cwd=ROOT, text=True)
    project = (ROOT / "pyproject.toml").read_text()
    for extra in ("graphs", "images", "slurm", "tensorboard", "notebooks"):
        assert f"\n{extra} = [" in project
