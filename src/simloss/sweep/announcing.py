"""What a sweep tells its user on stderr: its data, settings without effect, and cells left out."""

import sys
from collections import defaultdict

from simloss.config.unused import without_effect
from simloss.errors import DataUnavailableError, IncompatibleError
from simloss.store.run import Cell
from simloss.sweep.job import Job
from simloss.sweep.planning import Point
from simloss.text import counted


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def announce(
    points: list[Point], jobs: list[Job], pending: list[Job], typed: frozenset[str]
) -> None:
    """`typed` has the keys on the command line."""
    for name, source in dict.fromkeys((job.cell.dataset, job.source) for job in jobs):
        say(*(f"{name}: {remark}" for remark in source.remarks))
        if source.origin != "original":
            say(f"{name} is a stand-in: {source.note}")
    overrides = {text for job in jobs for text in job.overrides}
    unused = without_effect(overrides, [job.spec for job in jobs])
    if typed & {"loss", "model"}:  # an experiment's settings were meant for its own
        unused = [key for key in unused if key in typed]
    if not any(job.uses_gpu for job in jobs):
        unused += typed & {"devices", "jobs_per_device"}
    if jobs[0].options.isolation == "thread":
        unused += typed & {"workers", "jobs_per_device"}
    say(*(f"warning: {key} has no effect on these runs." for key in sorted(set(unused))))
    if skipped := problems(points, IncompatibleError):
        say("Skipped:", by_reason(skipped))
    missing = {cell.dataset: why for cell, why in problems(points, DataUnavailableError).items()}
    say(*(f"{name} is missing: {why}" for name, why in missing.items()))
    done = len(jobs) - len(pending)
    say(f"{counted(len(jobs), 'run')}: {done:,} already done, {len(pending):,} to train.")


def problems(points: list[Point], kind: type[Exception]) -> dict[Cell, str]:
    return {point.cell: str(point.problem) for point in points if isinstance(point.problem, kind)}


def by_reason(reasons: dict[Cell, str], most: int = 3) -> str:
    """Each reason once, below the `most` first cells that it holds for."""
    cells = defaultdict(list)
    for cell, reason in reasons.items():
        cells[reason].append(f"  {cell}")
    lines = []
    for reason, own in cells.items():
        more = [f"  and {len(own) - most} more"] if len(own) > most else []
        lines += [*own[:most], *more, f"    {reason}"]
    return "\n".join(lines)
