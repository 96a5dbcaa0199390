"""Showing how far a sweep is, and how long the rest may take."""

import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable

from tqdm import tqdm

from simloss.store.run import Cell
from simloss.sweep.costs import guessed_seconds
from simloss.sweep.execution import Ending
from simloss.sweep.job import Job

_TELLING_SHARE = 0.02  # of a job, from which on its pace says something
_RECENT = 8  # jobs, by whose pace those of their kind are judged


class Forecast:
    """Each waiting job's guess, corrected by the pace of the latest jobs that are most like it."""

    def __init__(
        self, jobs: list[Job], workers: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._workers, self._clock = workers, clock
        self._guesses = {job.cell: guessed_seconds(job) for job in jobs}
        self._waiting = set(self._guesses)
        self._running: dict[Cell, tuple[float, float, float, float]] = {}
        self._paces: dict[tuple[str, ...], deque[float]] = defaultdict(
            lambda: deque(maxlen=_RECENT)
        )

    def advance(self, cell: Cell, share: float) -> None:
        """The first report starts a job's clock, so that no import counts as its pace."""
        now = self._clock()
        self._waiting.discard(cell)
        started, first_share = self._running.get(cell, (now, share))[:2]
        self._running[cell] = started, first_share, now, share

    def end(self, cell: Cell, *, trained: bool) -> None:
        self._waiting.discard(cell)
        running = self._running.pop(cell, None)
        if trained and running:
            for kind in _kinds(cell):
                self._paces[kind].append((self._clock() - running[0]) / self._guesses[cell])

    def seconds_left(self) -> float | None:
        """None until some job has shown its pace."""
        paces = {kind: sum(seen) / len(seen) for kind, seen in self._paces.items()}
        whole = {}
        for cell, (started, first_share, reported, share) in self._running.items():
            if share - first_share > _TELLING_SHARE and reported > started:
                whole[cell] = (reported - started) * (1 - first_share) / (share - first_share)
                paces = dict.fromkeys(_kinds(cell), whole[cell] / self._guesses[cell]) | paces
        if not paces:
            return None

        def expected(cell: Cell) -> float:
            return self._guesses[cell] * next(paces[k] for k in _kinds(cell) if k in paces)

        left = [expected(cell) for cell in self._waiting] + [
            max((whole.get(cell) or expected(cell)) - (self._clock() - running[0]), 0)
            for cell, running in self._running.items()
        ]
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
