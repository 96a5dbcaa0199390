"""Slurm, against stand-ins for its commands."""

import os
import sys
from pathlib import Path

import pytest

slurm = pytest.importorskip("simloss.sweep.slurm")

SLURM = "hydra/launcher=slurm"


@pytest.fixture
def calls(project, monkeypatch):
    """Puts the stand-ins first on the path, and counts the calls of one."""
    slurm.submitit.SlurmJob.watcher.clear()
    source = Path(__file__).with_name("stand_in_slurm.py").read_text()
    folder = Path("slurm").absolute()
    folder.mkdir()
    for name in ("sbatch", "srun", "sacct", "scontrol", "scancel"):
        (folder / name).write_text(f"#!{sys.executable} -S\n{source}")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(slurm, "POLL_SECONDS", 0.2)
    return lambda name: (folder / "calls").read_text().split().count(name)


def test_a_sweep_is_one_array_which_fail_fast_cancels(project, calls):
    Path("slurm/down").write_text("NODE_FAIL")
    settings = ["workers=5", "hydra.launcher.partition=gpu", "fail_fast=true"]
    ended = project.run(SLURM, "seed=range(9)", *settings)
    assert (calls("sbatch"), calls("scancel")) == (1, 1)
    script = Path("slurm/script").read_text()
    assert "--array=0-8%5" in script and "--partition=gpu" in script
    assert "of 9 runs failed" in ended.err and "Slurm reports NODE_FAIL" in ended.err


def test_a_task_that_stays_preempted_is_given_up(project, calls):
    Path("slurm/down").write_text("PREEMPTED")
    Path("conf/experiment").mkdir()  # which can name the launcher too
    defaults = "# @package _global_\ndefaults: [override /hydra/launcher: slurm]\n"
    Path("conf/experiment/far.yaml").write_text(defaults)
    assert "Slurm reports PREEMPTED" in project.run("experiment=far", "seed=0,1").err
    assert calls("sacct") > 1


def test_a_missing_srun_is_one_short_error(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    ended = project.run(SLURM)
    assert ended.code == 1 and "srun" in ended.err.splitlines()[-1]


@pytest.mark.slow
def test_suspension_is_awaited_and_a_lost_task_costs_only_its_runs(
    project, risky, calls, monkeypatch
):
    monkeypatch.setattr(slurm, "MAX_TASKS", 2)
    Path("slurm/suspended").touch()
    ended = project.call(*risky, SLURM, "dataset.does=this,die,that", "isolation=thread")
    assert "1 of 3 runs failed" in ended.err and "Slurm reports FAILED" in ended.err
    assert set(project.export()["variant"]) == {"dataset.does=this", "dataset.does=that"}


@pytest.mark.slow
def test_a_preempted_task_is_queued_again(project, risky, calls):
    ended = project.call(*risky, SLURM, "dataset.does=get_preempted")
    assert (ended.code, calls("scontrol"), len(list(project.store.runs()))) == (0, 1, 1)
