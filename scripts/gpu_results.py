"""Work through gpu_results.yaml until the time is up. Repeat the command to go on.

    python scripts/gpu_results.py [minutes=N] [key=value ...]

Other settings go to every sweep.
"""

import math
import shlex
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import yaml

from simloss.cli.main import main as simloss
from simloss.locations import Locations
from simloss.sweep import gpus

PLAN = Path(__file__).with_suffix(".yaml")
INTERRUPTED = 130


def main(arguments: list[str], plan_file: Path = PLAN) -> int:
    minutes = next((text for text in arguments if text.startswith("minutes=")), None)
    overrides = ["summary=false", *(text for text in arguments if text != minutes)]
    deadline = time.time() + _seconds(minutes)
    if minutes:
        overrides.append(f"deadline='{datetime.fromtimestamp(deadline, UTC).isoformat()}'")
    if all(problems := gpus.probe()):
        sys.exit(f"error: This needs a GPU. {' '.join(problems) or 'None was found.'}")
    plan = yaml.safe_load(plan_file.read_text())
    for name, command in plan["checks"].items():
        _check(name, command, deadline)
    failed = []
    for command in plan["sweeps"]:
        if time.time() > deadline:
            break
        print(f"\n== simloss {command}", flush=True)
        if (code := simloss([*shlex.split(command), *overrides])) == INTERRUPTED:
            return code
        if code:
            failed.append(command)
    if time.time() > deadline:
        print("\nThe time is up. Repeat the command to go on.")
    print("`make reference` and `make ship-leaderboard` take in the finished runs.")
    for command in failed:
        print(f"error: some runs failed in `simloss {command}`.", file=sys.stderr)
    return 1 if failed else 0


def _seconds(minutes: str | None) -> float:
    try:
        seconds = 60 * float(minutes.partition("=")[2]) if minutes else math.inf
    except ValueError:
        seconds = 0
    if minutes and not 0 < seconds < 1e9:
        sys.exit(f"error: Write a number above 0, as in minutes=9, not {minutes}.")
    return seconds


def _check(name: str, command: str, deadline: float) -> None:
    """Run a check unless it has passed before, and keep what it printed."""
    log = Locations.from_environment().results / "gpu" / f"{name}.txt"
    left = deadline - time.time()
    if log.exists() or left < 0:
        return
    print(f"== python {command}", flush=True)
    try:
        ended = subprocess.run(
            [sys.executable, *shlex.split(command)],
            stdout=subprocess.PIPE,
            text=True,
            timeout=left if math.isfinite(left) else None,
        )
    except subprocess.TimeoutExpired:
        return
    print(ended.stdout, flush=True)
    if ended.returncode:
        sys.exit(f"error: `python {command}` failed, so nothing was trained.")
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(ended.stdout)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
