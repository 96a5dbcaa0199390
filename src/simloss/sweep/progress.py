"""Showing how far a sweep is, and how long the rest may take."""

import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from tqdm import tqdm

from simloss.store.run import Cell
from simloss.sweep.costs import guessed_seconds
from simloss.sweep.execution import Ending
from simloss.sweep.job import Job

_TELLING_SHARE = 0.02  # of a job, from which on its pace says something
_RECENT = 8  # jobs, by whose pace those of their kind are judged


@dataclass
class _Running:
    started: float
    reports: list[tuple[float, float]] = field(default_factory=list)  # time and share: first, last

    def whole_seconds(self) -> float | None:
        """At its pace since its first epoch, so that no compiling or resumed work counts."""
        if len(self.reports) < 2:
            return None
        (first, first_share), (last, share) = self.reports
        gained = share - first_share
        return (last - first) / gained if gained > _TELLING_SHARE else None


class Forecast:
    """Each waiting job's guess, corrected by the pace of the latest jobs that are most like it."""

    def __init__(
        self, jobs: list[Job], workers: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._workers, self._clock = workers, clock
        self._guesses = {job.cell: guessed_seconds(job) for job in jobs}
        self._waiting = set(self._guesses)
        self._running: dict[Cell, _Running] = {}
        self._paces: dict[tuple[str, ...], deque[float]] = defaultdict(
            lambda: deque(maxlen=_RECENT)
        )

    def advance(self, cell: Cell, share: float) -> None:
        self._waiting.discard(cell)
        running = self._running.setdefault(cell, _Running(self._clock()))
        if share > 0:
            running.reports[1:] = [(self._clock(), share)]

    def end(self, cell: Cell, *, trained: bool) -> None:
        if trained and cell in self._running:
            self.advance(cell, 1.0)
            seconds = self._clock() - self._running[cell].started
            steady = self._running[cell].whole_seconds() or seconds
            if not steady / 1.3 < seconds < steady * 1.3:  # it compiled, or was resumed
                seconds = steady
            for kind in _kinds(cell):
                self._paces[kind].append(seconds / self._guesses[cell])
        self._waiting.discard(cell)
        self._running.pop(cell, None)

    def seconds_left(self) -> float | None:
        """None until some job has shown its pace."""
        paces = {kind: sum(seen) / len(seen) for kind, seen in self._paces.items()}
        for cell, running in self._running.items():
            if whole := running.whole_seconds():
                paces = dict.fromkeys(_kinds(cell), whole / self._guesses[cell]) | paces
        if not paces:
            return None

        def expected(cell: Cell) -> float:
            return self._guesses[cell] * next(paces[k] for k in _kinds(cell) if k in paces)

        left = [expected(cell) for cell in self._waiting]
        for cell, running in self._running.items():
            reported, share = running.reports[-1] if running.reports else (running.started, 0)
            rest = (running.whole_seconds() or expected(cell)) * (1 - share)
            left.append(max(rest - (self._clock() - reported), 0))
        # The last job runs alone, however many workers there are.
        return max(sum(left) / self._workers, max(left, default=0))


def _kinds(cell: Cell) -> list[tuple[str, ...]]:
    """The groups that a cell belongs to, the narrowest first."""
    model = cell.model, cell.protocol
    return [(*model, cell.loss, cell.dataset), (*model, cell.loss), model, ()]


class Progress:
    """A bar on a terminal, and one line for each finished job everywhere."""

    def __init__(self, jobs: list[Job], workers: int) -> None:
        self._forecast = Forecast(jobs, workers)
        self._ended, self._total = 0, len(jobs)
        self._started = time.monotonic()
        self._lock = threading.Lock()
        layout = "{percentage:3.0f}% |{bar}| {desc}"
        self._bar = tqdm(total=1.0, bar_format=layout, disable=None, leave=False)

    def advance(self, cell: Cell, share: float) -> None:
        with self._lock:
            self._forecast.advance(cell, share)
            if not self._bar.disable and time.time() - self._bar.last_print_t > 0.5:
                self._show()

    def end(self, cell: Cell, ending: Ending) -> None:
        with self._lock:
            self._forecast.end(cell, trained=ending.state == "done")
            self._ended += 1
            count = f"[{self._ended}/{self._total}]"
            tqdm.write(f"{count} {ending.state}: {cell}; {self._show()}", file=sys.stderr)

    def close(self) -> None:
        self._bar.close()

    def _show(self) -> str:
        gone, left = time.monotonic() - self._started, self._forecast.seconds_left()
        times = f"{tqdm.format_interval(gone)} gone"
        if left and self._ended < self._total:
            times += f", about {tqdm.format_interval(left + 1)} left"
            self._bar.n = gone / (gone + left)
        self._bar.last_print_t = time.time()
        self._bar.set_description_str(times)
        return times
