"""Sweeps as real processes: signals, crashes and several workers."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

pytestmark = pytest.mark.slow

PATIENCE = 300  # seconds, after which a stuck sweep fails its test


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


def test_a_killed_or_hung_worker_costs_one_job(project, risky):
    ended = project.call(*risky, "dataset.does=die,use_streams", "workers=1")
    assert ended.code == 1 and "1 of 2 runs failed" in ended.err and "code -9" in ended.err
    project.call(*risky, "isolation=thread", "results_dir=alone")
    pd.testing.assert_series_equal(project.export().value, project.export("--results=alone").value)
    ended = project.call(*risky, "dataset.does=hang", "time_limit=2")
    assert ended.code == 1 and "stopped at time_limit=2 seconds" in ended.err
    child = int(Path("child").read_text())
    assert not psutil.pid_exists(child) or is_gone(psutil.Process(child))


# With two workers the sweep waits in threads, and with one in its main thread.
@pytest.mark.parametrize(("how", "seeds"), [(signal.SIGINT, "0,1"), (signal.SIGKILL, "0")])
def test_an_interrupted_sweep_leaves_no_process_and_loses_nothing(project, risky, how, seeds):
    command = [*risky, "dataset.does=wait", f"seed={seeds}"]
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    sweep = psutil.Popen(
        [sys.executable, "-m", "simloss", *command, "workers=2"], stderr=subprocess.PIPE, text=True
    )
    signal.signal(signal.SIGINT, usual)
    try:
        wait_for(Path("in").exists)
        assert "running: risky l2r" in project.call("status").out
        workers = sweep.children(recursive=True)
    finally:
        sweep.send_signal(how)
    printed = sweep.communicate(timeout=PATIENCE)[1]
    assert workers and "Traceback" not in printed
    wait_for(lambda: all(map(is_gone, workers)))
    assert sweep.wait() == (130 if how == signal.SIGINT else -how)
    assert not any(project.store.root.glob("failures/*"))
    Path("go").touch()
    assert project.call(*command, "isolation=thread").code == 0
