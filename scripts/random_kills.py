"""Kill a small sweep at random moments, and check that no score is lost or changed.

    python scripts/random_kills.py [--kills 100] [--seed 0]

Most sweeps are forked from this process, which spares their imports. Every tenth is the real
command with two workers, of which the sweep or a worker is killed. It needs Linux.
"""

import argparse
import contextlib
import io
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

from simloss.cli.main import main as simloss
from simloss.store.run import Cell, Run, read_run

EXPERIMENT = """# @package _global_
protocol: {splits: 2, max_rows: 300}
grids:
  - {dataset: abalone, model: mlp3, loss: [ce, ce_psed], trainer.epochs: 6}
  - {dataset: abalone, loss: ce, trainer.optimizer: sgd, trainer.epochs: 2, trainer.lr: 0.1}
  - {dataset: abalone, model: l2r, loss: standard}
"""
SWEEP = ["run", "-cd", ".", "experiment=kills", "summary=false", "checkpoint_seconds=0.02"]
IN_ONE_PROCESS = ["isolation=thread", "workers=1"]


def run_sweep(results: Path) -> None:
    with contextlib.redirect_stderr(io.StringIO()) as said:
        code = simloss([*SWEEP, *IN_ONE_PROCESS, "device=cpu", f"results_dir={results}"])
    if code:
        sys.exit(said.getvalue())


def stored(results: Path) -> dict[Cell, Run]:
    """Raises for a damaged file, which the store would pass over."""
    return {run.cell: run for run in map(read_run, results.glob("runs/*.npz"))}


def kill_forked(results: Path, delay: float) -> str | None:
    sweep = multiprocessing.get_context("fork").Process(target=run_sweep, args=[results])
    sweep.start()
    sweep.join(delay)
    sweep.kill()
    sweep.join()
    assert sweep.exitcode is not None and sweep.exitcode <= 0, "the sweep failed by itself"
    return "a forked sweep" if sweep.exitcode else None


def kill_real(results: Path, delay: float, *, worker: bool) -> str | None:
    def written() -> set[tuple[Path, int]]:
        with contextlib.suppress(FileNotFoundError):
            return {(path, path.stat().st_mtime_ns) for path in results.glob("checkpoints/*")}
        return set()

    command = [sys.executable, "-m", "simloss", *SWEEP, "workers=2", "device=cpu"]
    before = written()
    sweep = psutil.Popen([*command, f"results_dir={results}"], stderr=subprocess.DEVNULL)
    while sweep.poll() is None and written() <= before:  # until it trains
        time.sleep(0.02)
    time.sleep(delay)
    if sweep.poll() is not None or not (workers := sweep.children()):
        assert sweep.wait() == 0, "the sweep failed by itself"
        return None
    with contextlib.suppress(psutil.NoSuchProcess):
        (random.choice(workers) if worker else sweep).kill()
    sweep.wait()
    while any(each.is_running() and each.status() != "zombie" for each in workers):
        time.sleep(0.02)
    return "a worker" if worker else "a sweep with workers"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random.seed(options.seed)
    Path("experiment").mkdir()
    Path("experiment/kills.yaml").write_text(EXPERIMENT)
    run_sweep(Path("warm"))
    started = time.monotonic()
    run_sweep(Path("whole"))
    seconds, expected = time.monotonic() - started, stored(Path("whole"))

    kills: Counter[str] = Counter()
    finished = with_checkpoints = 0
    before: dict[Cell, Run] = {}
    while kills.total() < options.kills or Path(f"killed{finished}").exists():
        results, number = Path(f"killed{finished}"), kills.total()
        if number == options.kills:
            killed = run_sweep(results)
        elif number % 10 == 9:
            killed = kill_real(results, random.uniform(0, seconds / 10), worker=number % 20 == 9)
        else:
            killed = kill_forked(results, random.uniform(0, seconds * 0.7))
        now = stored(results)
        assert before.keys() <= now.keys(), "a stored run is gone"
        for cell, run in now.items():
            assert (run.scores, run.choices) == (expected[cell].scores, expected[cell].choices), (
                cell
            )
            np.testing.assert_equal(run.arrays, expected[cell].arrays, err_msg=str(cell))
        assert killed or now.keys() == expected.keys(), "a sweep ended without all its runs"
        if killed:
            kills[killed] += 1
            with_checkpoints += any(results.glob("checkpoints/*/*"))
        finished, before = (finished + 1, {}) if now.keys() == expected.keys() else (finished, now)
    print(", ".join(f"{count} kills of {what}" for what, count in kills.items()) + ".")
    print(f"{with_checkpoints} of them left a checkpoint to go on from.")
    print(f"{finished} sweeps of {len(expected)} runs ended with every score and array unchanged.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SIMLOSS_DATA"] = str(Path(folder, "data"))
        main()
