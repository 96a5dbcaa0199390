"""What a sweep tells its user on stderr: its data, settings without effect, and cells left out."""

import sys
from collections import defaultdict
from collections.abc import Iterator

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
    say(*(f"warning: {text}" for text in _warnings(jobs, pending, typed)))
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
    lines = []
    for reason in dict.fromkeys(reasons.values()):
        cells = [cell for cell, why in reasons.items() if why == reason]
        lines += [f"  {cell}" for cell in cells[:most]]
        if len(cells) > most:
            lines.append(f"  and {len(cells) - most} more")
        lines.append(f"    {reason}")
    return "\n".join(lines)


def _warnings(jobs: list[Job], pending: list[Job], typed: frozenset[str]) -> Iterator[str]:
    paths = defaultdict(set)
    for job in jobs:
        if path := job.spec.dataset.get("path"):
            paths[job.source.checksum].add(path)
    for same in paths.values():
        if len(same) > 1:
            yield f"{' and '.join(sorted(same))} hold the same data. Keep one of them."
    overrides = {text for job in jobs for text in job.overrides}
    for key in without_effect(overrides, [job.spec for job in jobs]):
        # An experiment's own settings were meant for its own losses and models.
        if key in typed or not typed & {"loss", "model"}:
            yield f"{key} has no effect on these runs."
    options = jobs[0].options
    if options.isolation == "thread" and max(options.workers or 1, options.jobs_per_device) > 1:
        yield "isolation=thread trains one run at a time. Leave it out to train several."
    if typed & {"devices", "jobs_per_device"} and not any(job.uses_gpu for job in jobs):
        yield "These runs train on the CPU. Add device=cuda to put every network on a GPU."
    if options.tensorboard and sum(bool(job.spec.trainer) for job in pending) < len(jobs):
        yield "tensorboard=true logs only the networks that are trained now."
