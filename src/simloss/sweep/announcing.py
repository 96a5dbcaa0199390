"""What a sweep tells its user on stderr: its data, doubtful settings, and cells left out."""

import sys
from collections.abc import Iterable, Iterator

from simloss.config.unused import without_effect
from simloss.errors import DataUnavailableError, IncompatibleError
from simloss.store.run import Cell
from simloss.sweep.job import Job
from simloss.sweep.planning import Point
from simloss.text import counted

_NAMED_CELLS = 3  # for each reason


def announce(
    points: list[Point], jobs: list[Job], pending: list[Job], typed: frozenset[str]
) -> None:
    for name, source in dict.fromkeys((job.cell.dataset, job.source) for job in jobs):
        say(f"{name}: {remark}" for remark in source.remarks)
        say([f"{name} is a stand-in: {source.note}"] * (source.origin != "original"))
    say(_copies(jobs))
    overrides = {text for job in jobs for text in job.overrides}
    unused = without_effect(overrides, [job.spec for job in jobs])
    # An experiment's own settings were meant for its own losses and models.
    replaced = typed & {"loss", "model"}
    say(f"warning: {k} has no effect on these runs." for k in unused if k in typed or not replaced)
    if jobs[0].options.tensorboard and sum(bool(job.spec.trainer) for job in pending) < len(jobs):
        say(["warning: tensorboard=true logs only the networks that are trained now."])
    if skipped := problems(points, IncompatibleError):
        say([f"Skipped:\n{by_reason(skipped)}"])
    missing = {cell.dataset: why for cell, why in problems(points, DataUnavailableError).items()}
    say(f"{name} is missing: {why}" for name, why in missing.items())
    runs = counted(len(jobs), "run")
    say([f"{runs}: {len(jobs) - len(pending):,} already done, {len(pending):,} to train."])


def problems(points: list[Point], kind: type[Exception]) -> dict[Cell, str]:
    return {point.cell: str(point.problem) for point in points if isinstance(point.problem, kind)}


def by_reason(reasons: dict[Cell, str], most: int = _NAMED_CELLS) -> str:
    lines = []
    for reason in dict.fromkeys(reasons.values()):
        cells = [cell for cell, why in reasons.items() if why == reason]
        lines += [f"  {cell}" for cell in cells[:most]]
        lines += [f"  and {len(cells) - most} more"] * (len(cells) > most)
        lines.append(f"    {reason}")
    return "\n".join(lines)


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _copies(jobs: list[Job]) -> Iterator[str]:
    paths: dict[str, set[str]] = {}
    for job in jobs:
        if path := job.spec.dataset.get("path"):
            paths.setdefault(job.source.checksum, set()).add(path)
    for same in paths.values():
        if len(same) > 1:
            yield f"warning: {' and '.join(sorted(same))} hold the same data. Keep one of them."
