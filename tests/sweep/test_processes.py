"""Sweeps as real processes: signals, several workers, and Hydra's launchers."""

import signal
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

pytestmark = pytest.mark.slow

SGD = "trainer.optimizer=sgd"  # so that no worker has to compile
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


def test_a_killed_or_hung_worker_costs_one_job(project):
    project.add_loss("fatal", "os.kill(os.getpid(), signal.SIGKILL)")
    # A pending read of stdin deadlocks on Windows, and a loss that reads it would take a job.
    project.add_loss("sound", "assert os.path.samestat(os.fstat(0), os.stat(os.devnull))")
    ended = project.run("loss=fatal,sound", "isolation=process", "workers=1", SGD)
    assert ended.code == 1 and "1 of 2 runs failed" in ended.err and "by SIGKILL" in ended.err
    assert [run.cell.loss for run in project.store.runs()] == ["sound"]
    project.add_loss("hung", "os.system('echo $$ > child; exec sleep 1000')")
    ended = project.run("loss=hung", "isolation=process", "time_limit=6", SGD)
    assert ended.code == 1 and "stopped at time_limit=6 seconds" in ended.err
    child = int(Path("child").read_text())
    assert not psutil.pid_exists(child) or is_gone(psutil.Process(child))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_no_process_and_loses_nothing(project, how):
    project.add_loss("slow", WAITS_FOR_A_FILE)
    # With two workers the sweep waits in threads, and with one in its main thread.
    seeds = "seed=0,1" if how == signal.SIGINT else "seed=0"
    sweep = project.start("loss=slow", seeds, "workers=2", SGD)
    wait_for(Path("in").exists)
    assert "running: mine mlp3 slow" in project.call("status").out
    workers = psutil.Process(sweep.pid).children(recursive=True)
    sweep.send_signal(how)
    printed = sweep.communicate(timeout=PATIENCE)[1]
    assert workers and "Traceback" not in printed
    wait_for(lambda: all(map(is_gone, workers)))
    if how == signal.SIGINT:
        assert sweep.returncode == 130 and printed.splitlines()[-1].startswith("Interrupted")
    assert not any(project.store.root.glob("failures/*"))
    Path("go").touch()
    assert project.run("loss=slow", SGD).code == 0


@pytest.mark.parametrize(("launcher", "seeds"), [("submitit_local", "0"), ("joblib", "0,1")])
def test_hydras_launchers_give_the_same_scores(project, launcher, seeds):
    pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    sweep = ["run", "dataset=wdbc", "model=l2r", "budget=smoke", f"seed={seeds}", "summary=false"]
    assert project.call(*sweep, "workers=2", f"hydra/launcher={launcher}").code == 0
    project.call(*sweep, "isolation=thread", "results_dir=alone")
    assert len(project.export())
    pd.testing.assert_frame_equal(project.export(), project.export("--results", "alone"))
