"""Sweeps as real processes: signals, several workers, and Hydra's launchers."""

import signal
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

pytestmark = pytest.mark.slow

PATIENCE = 300  # seconds, after which a stuck sweep fails its test
WAITS_FOR_A_FILE = (
    "pathlib.Path('in').touch()\n        while not os.path.exists('go'): time.sleep(0.05)"
)


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("the sweep did not get there")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_worker_costs_one_job(project):
    project.add_loss("fatal", "os.kill(os.getpid(), signal.SIGKILL)")
    sweep = project.start("loss=fatal,ce,ce_psed", "workers=2")
    printed = sweep.communicate(timeout=PATIENCE)[1]
    assert sweep.returncode == 1 and "killed by SIGKILL" in printed
    project.run("loss=ce,ce_psed", "results_dir=alone")
    pd.testing.assert_frame_equal(project.export(), project.export("--results", "alone"))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_no_process_and_loses_nothing(project, how):
    project.add_loss("slow", WAITS_FOR_A_FILE)
    sweep = project.start("loss=ce,slow", "workers=1")
    wait_for(Path("in").exists)
    assert "running: mine mlp3 slow" in project.call("status").out
    workers = psutil.Process(sweep.pid).children(recursive=True)
    sweep.send_signal(how)
    lines = sweep.communicate(timeout=PATIENCE)[1].splitlines()
    assert workers
    wait_for(lambda: all(map(is_gone, workers)))
    if how == signal.SIGINT:
        assert (sweep.returncode, lines[-2][:10], lines[-1][:11]) == (
            130,
            "[1/2] done",
            "Interrupted",
        )
    Path("go").touch()
    assert "1 already done, 1 to train" in project.run("loss=ce,slow").err


@pytest.mark.parametrize("launcher", ["basic", "joblib"])
def test_a_hung_loss_is_stopped_at_the_time_limit(project, launcher):
    project.run("loss=ce", "results_dir=warm")  # compiling would count towards the limit
    project.add_loss("hung", "os.system('echo $$ > child; exec sleep 1000')")
    sweep = project.start("loss=hung,ce", "time_limit=6", "workers=1", f"hydra/launcher={launcher}")
    printed = sweep.communicate(timeout=PATIENCE)[1]
    assert sweep.returncode == 1 and "stopped at time_limit=6 seconds" in printed
    assert [run.cell.loss for run in project.store.runs()] == ["ce"]
    child = int(Path("child").read_text())
    assert not psutil.pid_exists(child) or is_gone(psutil.Process(child))


def test_a_worker_leaves_stdin_alone(project):
    """A pending read of it deadlocks on Windows, and a loss that reads it would take a job."""
    project.add_loss("reads", "assert os.path.samestat(os.fstat(0), os.stat(os.devnull))")
    sweep = project.start("loss=reads")
    printed = sweep.communicate(timeout=PATIENCE)[1]
    assert sweep.returncode == 0, printed


def test_two_sweeps_share_a_folder(project):
    note = "open('trainers', 'a').write(f'{os.getpid()} ')\n        "
    project.add_loss("slow", note + WAITS_FOR_A_FILE)
    first = project.start("loss=slow")
    wait_for(Path("in").exists)
    second = project.start("loss=slow,ce", "workers=1")
    wait_for(lambda: any(project.store.runs()))
    Path("go").touch()
    assert (first.wait(PATIENCE), second.wait(PATIENCE)) == (0, 0)
    assert len(set(Path("trainers").read_text().split())) == 1
    assert sorted(run.cell.loss for run in project.store.runs()) == ["ce", "slow"]


@pytest.mark.parametrize("launcher", ["submitit_local", "joblib"])
def test_hydras_launchers_give_the_same_scores(project, launcher):
    pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    project.add_loss("own")
    project.add_loss("bad", "raise RuntimeError('it broke')")
    sweep = project.start("loss=own,bad", f"hydra/launcher={launcher}")
    printed = sweep.communicate(timeout=PATIENCE)[1]
    assert sweep.returncode == 1 and "1 of 2 runs failed" in printed and "it broke" in printed
    project.run("loss=own", "results_dir=alone")
    pd.testing.assert_frame_equal(project.export(), project.export("--results", "alone"))
