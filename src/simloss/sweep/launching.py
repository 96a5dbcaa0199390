"""Getting jobs run, the longest first: by this machine's workers, or by a Hydra launcher."""

import queue
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from hydra.plugins.launcher import Launcher
from joblib import Parallel, delayed
from omegaconf import DictConfig

from simloss.files import atomic_write
from simloss.store.run import Cell
from simloss.sweep import submitting
from simloss.sweep.costs import longest_first
from simloss.sweep.execution import Ending, execute, lost
from simloss.sweep.job import Job
from simloss.sweep.progress import Progress
from simloss.sweep.slots import with_cards, worker_count
from simloss.sweep.worker import Worker, execute_within_limit

Endings = dict[Cell, Ending]


def launch(jobs: list[Job], config: DictConfig, make_launcher: Callable[[], Launcher]) -> Endings:
    jobs, launcher = longest_first(jobs), config.hydra.launcher
    kind = launcher._target_.rpartition(".")[2]
    if kind == "BasicLauncher":
        return _run_here(with_cards(jobs))
    if jobs[0].options.isolation == "thread":
        print("warning: isolation=thread has no effect under this launcher.", file=sys.stderr)
    if kind == "SlurmLauncher":  # Slurm gives each job its own cards
        return submitting.run_as_array(jobs, launcher)
    if kind == "LocalLauncher":
        jobs = with_cards(jobs, at_most=launcher.gpus_per_node)
        attempt = partial(submitting.run_locally, launcher=launcher)
        return _run_all(jobs, worker_count(jobs), lambda job, progress, _: attempt(job, progress))
    if kind == "JoblibLauncher":
        jobs = with_cards(jobs)
        if jobs[0].options.workers or launcher.n_jobs == -1:
            launcher.n_jobs = worker_count(jobs)
    return _run_with_launcher(jobs, make_launcher(), Path(config.hydra.sweep.dir).absolute())


def run_planned(config: DictConfig) -> dict[str, str]:
    """Hydra's task function, which a launcher calls for each job."""
    return vars(execute_within_limit(Job.from_json(Path(config.planned).read_text())))


def _run_here(jobs: list[Job]) -> Endings:
    count = worker_count(jobs)
    if jobs[0].options.isolation == "thread":
        return _run_all(jobs, count, lambda job, progress, wait: execute(job, progress, wait=wait))
    workers = [Worker() for _ in range(count)]
    idle: queue.Queue[Worker] = queue.Queue()
    for worker in workers:
        idle.put(worker)

    def stop() -> None:
        for worker in workers:
            worker.stop()

    def attempt(job: Job, progress: Callable[[float], None], wait: bool) -> Ending:
        worker = idle.get()
        try:
            return worker.execute(job, progress, wait=wait)
        finally:
            idle.put(worker)

    return _run_all(jobs, count, attempt, stop)


def _run_with_launcher(jobs: list[Job], launcher: Launcher, folder: Path) -> Endings:
    """Each job is handed over as a file, so what runs is exactly what was planned."""

    def overrides(job: Job) -> list[str]:
        with atomic_write(path := folder / "jobs" / f"{job.key}.json") as scratch:
            scratch.write_text(job.to_json())
        return [*job.overrides, f'+planned="{path.as_posix()}"']

    try:
        returns = launcher.launch(list(map(overrides, jobs)), 0)
        return {job.cell: Ending(**r.return_value) for job, r in zip(jobs, returns, strict=True)}
    except Exception as error:
        return {job.cell: lost(job, str(error)) for job in jobs}


def _run_all(
    jobs: list[Job],
    at_once: int,
    attempt: Callable[[Job, Callable[[float], None], bool], Ending],
    stop: Callable[[], None] = lambda: None,
) -> Endings:
    endings: Endings = {}
    stopping = threading.Event()

    def run(job: Job, wait: bool) -> None:
        if stopping.is_set():
            return
        ending = attempt(job, partial(progress.advance, job.cell), wait)
        if ending.state == "elsewhere":
            return
        endings[job.cell] = ending
        progress.end(job.cell, ending)
        if ending.state == "failed" and job.options.fail_fast:
            stopping.set()
            stop()

    with closing(Progress(jobs, at_once)) as progress:
        try:
            # What another sweep is training is left to the end, and then waited for.
            for wait in (False, True):
                left = [job for job in jobs if job.cell not in endings]
                Parallel(at_once, backend="threading", batch_size=1)(
                    delayed(run)(job, wait) for job in left
                )
        finally:
            stopping.set()
            stop()
    return endings
