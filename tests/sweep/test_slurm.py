"""Slurm, against stand-ins for its commands."""

import os
import sys
from pathlib import Path

import pandas as pd
import pytest

from simloss.sweep import slurm

SLURM = ("hydra/launcher=slurm", "isolation=process")


@pytest.fixture
def calls(project, monkeypatch):
    """Puts the stand-ins first on the path, and counts the calls of one."""
    pytest.importorskip("submitit").SlurmJob.watcher.clear()
    source = Path(__file__).with_name("stand_in_slurm.py").read_text()
    folder = Path("slurm").absolute()
    folder.mkdir()
    for name in ("sbatch", "srun", "sacct", "scontrol", "scancel"):
        (folder / name).write_text(f"#!{sys.executable} -S\n{source}")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(slurm, "POLL_SECONDS", 0.2)
    return lambda name: (folder / "calls").read_text().split().count(name)


def test_a_sweep_is_one_array(project, calls):
    Path("slurm/down").write_text("NODE_FAIL")
    ended = project.run(*SLURM, "seed=range(9)", "workers=5", "hydra.launcher.partition=gpu")
    assert calls("sbatch") == 1
    script = Path("slurm/script").read_text()
    assert "--array=0-8%5" in script and "--partition=gpu" in script
    assert "9 of 9 runs failed" in ended.err and "Slurm reports NODE_FAIL" in ended.err


def test_fail_fast_cancels_the_array(project, calls):
    Path("slurm/down").write_text("NODE_FAIL")
    assert project.run(*SLURM, "seed=0,1", "fail_fast=true").code == 1
    assert calls("scancel") == 1


def test_a_task_that_stays_preempted_is_given_up(project, calls, monkeypatch):
    monkeypatch.setattr(slurm, "REQUEUE_SECONDS", 0.3)
    Path("slurm/down").write_text("PREEMPTED")
    assert "Slurm reports PREEMPTED" in project.run(*SLURM, "seed=0,1").err
    assert calls("sacct") > 1


def test_a_missing_srun_is_one_short_error(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    ended = project.run(*SLURM)
    assert ended.code == 1 and ended.err.splitlines()[-1].startswith("error: Slurm's srun is not")


@pytest.mark.slow
def test_suspension_is_awaited_and_a_lost_task_costs_only_its_runs(project, calls, monkeypatch):
    monkeypatch.setattr(slurm, "MAX_TASKS", 2)
    Path("slurm/suspended").touch()
    project.add_loss("fatal", "os.kill(os.getpid(), signal.SIGKILL)")
    ended = project.run(*SLURM, "loss=ce,fatal,ce_psed")
    assert "1 of 3 runs failed" in ended.err and "Slurm reports FAILED" in ended.err
    project.run("loss=ce,ce_psed", "results_dir=alone")
    pd.testing.assert_frame_equal(project.export(), project.export("--results", "alone"))


@pytest.mark.slow
def test_a_preempted_task_is_queued_again_under_a_time_limit(project, calls):
    """Slurm signals every process of a task: here the worker, and the task that started it."""
    warn = "[os.kill(p, s) for s in (signal.SIGTERM, signal.SIGUSR2) for p in (os.getpid(), os.getppid())]"  # noqa: E501
    project.add_loss(
        "warned", f"if not os.path.exists('once'): open('once', 'w'); {warn}; time.sleep(60)"
    )
    ended = project.run(*SLURM, "loss=warned", "time_limit=600", "trainer.optimizer=sgd")
    assert (ended.code, calls("scontrol"), len(list(project.store.runs()))) == (0, 1, 1)
