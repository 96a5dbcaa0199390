"""Showing how far a sweep is, and how long the rest may take."""

import sys
import threading
import time

from tqdm import tqdm

from simloss.store.run import Cell
from simloss.sweep.execution import Ending
from simloss.sweep.job import Job

_USUAL_ROWS = 2000  # for a data set that does not state its size


def cost(job: Job) -> float:
    """A rough guess, good for starting long jobs first and for weighing progress."""
    spec = job.spec
    sizes = (spec.dataset.get("expect") or {}) | (spec.dataset.get("expected") or {})
    stated = sizes.get("rows") or sizes.get("images") or _USUAL_ROWS
    rows = min(stated, spec.protocol.max_rows or sys.maxsize)
    fits = spec.protocol.splits * spec.protocol.repeats * len(spec.candidates)
    if spec.trainer is None:
        return fits * rows**2 / 100
    width, depth = (spec.model.arguments.get(name) for name in ("width", "depth"))
    size = (
        depth * (1 + (width / 90) ** 2) if isinstance(width, int) and isinstance(depth, int) else 3
    )
    return fits * rows * spec.trainer.epochs * size


class Progress:
    """A bar on a terminal, and one line for each finished job everywhere."""

    def __init__(self, jobs: list[Job]) -> None:
        total = sum(map(cost, jobs))
        self._weights = {job.cell: cost(job) / total for job in jobs}
        self._shares: dict[Cell, float] = {}
        self._ended = 0
        self._started = time.monotonic()
        self._lock = threading.Lock()
        layout = "{percentage:3.0f}% |{bar}| {desc}"
        self._bar = tqdm(total=1.0, bar_format=layout, disable=None, leave=False)

    def advance(self, cell: Cell, share: float) -> None:
        with self._lock:
            self._shares[cell] = share
            self._bar.n = min(self._done(), 1.0)
            self._bar.set_description_str(self._time_left())

    def end(self, cell: Cell, ending: Ending) -> None:
        self.advance(cell, 1.0)
        with self._lock:
            self._ended += 1
            count = f"[{self._ended}/{len(self._weights)}]"
            tqdm.write(f"{count} {ending.state}: {cell}; {self._time_left()}", file=sys.stderr)

    def close(self) -> None:
        self._bar.close()

    def _done(self) -> float:
        return sum(self._weights[cell] * share for cell, share in self._shares.items())

    def _time_left(self) -> str:
        elapsed, done = time.monotonic() - self._started, max(self._done(), 1e-9)
        left = tqdm.format_interval(max(elapsed * (1 - done) / done, 0))
        return f"{tqdm.format_interval(elapsed)} gone, about {left} left"
