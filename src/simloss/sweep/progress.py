"""Showing how far a sweep is, and how long the rest may take."""

import sys
import threading
import time

from tqdm import tqdm

from simloss.store.run import Cell
from simloss.sweep.costs import guessed_seconds
from simloss.sweep.job import Job, JobStatus

_TIMES = "{elapsed} gone, about {remaining} left"


class Progress:
    """A bar on a terminal, and a line for each finished job. Jobs weigh as their guessed time."""

    def __init__(self, jobs: list[Job]) -> None:
        self._weights = {job.cell: guessed_seconds(job) for job in jobs}
        self._done = dict.fromkeys(self._weights, 0.0)
        self._total, self._ended = sum(self._weights.values()), 0
        self._started = time.monotonic()
        self._lock = threading.Lock()
        self._bar = tqdm(
            total=self._total * 1.0001,  # tqdm warns if rounding takes it past its total
            bar_format="{percentage:3.0f}% |{bar}| " + _TIMES,
            smoothing=0,
            miniters=0,
            disable=None,
            leave=False,
        )

    def advance(self, cell: Cell, share: float) -> None:
        with self._lock:
            done = share * self._weights[cell]
            self._bar.update(done - self._done[cell])
            self._done[cell] = done

    def end(self, cell: Cell, status: JobStatus) -> None:
        self.advance(cell, 1.0)
        with self._lock:
            self._ended += 1
            done, seconds = sum(self._done.values()), time.monotonic() - self._started
            layout = _TIMES if self._ended < len(self._done) else "{elapsed} gone"
            times = tqdm.format_meter(done, self._total, seconds, bar_format=layout)
            count = f"[{self._ended}/{len(self._done)}]"
            tqdm.write(f"{count} {status.state}: {cell}; {times}", file=sys.stderr)

    def close(self) -> None:
        self._bar.close()
