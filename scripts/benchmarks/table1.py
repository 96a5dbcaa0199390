"""Table 1's 80 cells as a whole command, against release 0.1.0 from the repository's history."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).parents[2]
RELEASE = "bd1f94c"
# The release's `experiment=psed_table1`; today's has the 20 joint cells too.
SWEEP = ["run", "experiment=benchmark", "protocol=psed_paper", "summary=false"]
LOSSES = "loss=ce,ce_sed,ce_inform,ce_psed"


def sweep(tree: Path, results: Path, *overrides: str) -> tuple[float, float]:
    """Wall seconds, and the peak in GB of all the processes' resident memory."""
    command = [sys.executable, "-m", "simloss", *SWEEP, f"results_dir={results}", *overrides]
    environment = os.environ | {"PYTHONPATH": str(tree / "src")}
    started, peak = time.monotonic(), 0
    process = psutil.Popen(command, env=environment, cwd=CHECKOUT, stdout=sys.stderr)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.5)
    if process.returncode:
        raise SystemExit(f"The sweep in {tree} failed.")
    return time.monotonic() - started, peak / 1e9


def measure(*overrides: str) -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        old = Path(scratch, "release")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, old], check=True)
        subprocess.run(["git", "-C", old, "checkout", "--quiet", RELEASE], check=True)
        measured = []
        for name, tree in (("now", CHECKOUT), ("then", old)):
            # A short sweep first compiles, and fills the cache of tables.
            sweep(tree, Path(scratch, f"warm-{name}"), "budget=smoke", "loss=ce_psed")
            measured.append(sweep(tree, Path(scratch, name), LOSSES, *overrides))
    seconds, memory = zip(*measured, strict=True)
    return [
        (" ".join([f"Table 1 in wall seconds, against {RELEASE}", *overrides]), *seconds),
        ("The same, in GB at the peak", *memory),
    ]
