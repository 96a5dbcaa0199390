"""Showing how far a sweep is."""

import sys
import time

from tqdm import tqdm

from simloss.store.run import Cell
from simloss.sweep.costs import guessed_seconds
from simloss.sweep.job import Job, JobStatus

_TIMES = "{elapsed} gone, about {remaining} left"


class Progress:
    """A bar on a terminal, and a line for each finished job. Jobs weigh as their guessed time."""

    def __init__(self, jobs: list[Job]) -> None:
        self.statuses: dict[Cell, JobStatus] = {}
        self._weights = {job.cell: guessed_seconds(job) for job in jobs}
        self._done = dict.fromkeys(self._weights, 0.0)
        self._total = 1.0001 * sum(self._weights.values())  # tqdm warns if rounding exceeds it
        self._started = time.monotonic()
        layout = "{percentage:3.0f}% |{bar}| " + _TIMES
        self.bar = tqdm(
            total=self._total, bar_format=layout, smoothing=0, miniters=0, disable=None, leave=False
        )

    def advance(self, cell: Cell, share: float) -> None:
        self._done[cell] = share * self._weights[cell]
        self.bar.update(sum(self._done.values()) - self.bar.n)

    def end(self, cell: Cell, status: JobStatus) -> None:
        self.statuses[cell] = status
        self.advance(cell, 1.0)
        done, seconds = sum(self._done.values()), time.monotonic() - self._started
        times = tqdm.format_meter(done, self._total, seconds, bar_format=_TIMES)
        count = f"[{len(self.statuses)}/{len(self._done)}]"
        tqdm.write(f"{count} {status.state}: {cell}; {times}", file=sys.stderr)
