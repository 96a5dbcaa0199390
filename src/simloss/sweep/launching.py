"""Getting jobs run: on this machine through joblib, or by one of Hydra's launchers."""

import queue
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from hydra.plugins.launcher import Launcher
from joblib import Parallel, delayed
from omegaconf import DictConfig

from simloss.files import atomic_write
from simloss.store.run import Cell
from simloss.sweep.execution import Ending, execute, fail
from simloss.sweep.job import Job
from simloss.sweep.progress import Progress, cost
from simloss.sweep.slots import with_cards, worker_count
from simloss.sweep.worker import Worker

Endings = dict[Cell, Ending]


def run_here(jobs: list[Job]) -> Endings:
    jobs = [replace(job, options=with_cards(job.options)) for job in jobs]
    workers = [Worker() for _ in range(worker_count(jobs))]
    idle: queue.Queue[Worker] = queue.Queue()
    for worker in workers:
        idle.put(worker)

    def stop() -> None:
        for worker in workers:
            worker.stop()

    def attempt(job: Job, progress: Callable[[float], None], wait: bool) -> Ending:
        if job.options.isolation == "thread":
            return execute(job, progress, wait=wait)
        worker = idle.get()
        try:
            return worker.execute(job, progress, wait=wait)
        finally:
            idle.put(worker)

    return _run_all(jobs, len(workers), attempt, stop)


def run_with_launcher(jobs: list[Job], launcher: Launcher, config: DictConfig) -> Endings:
    """Each job is handed over as a file, so what runs is exactly what was planned."""
    folder = Path(config.hydra.sweep.dir).absolute()
    numbers = {job.cell: number for number, job in enumerate(jobs)}

    def overrides(job: Job) -> list[str]:
        with atomic_write(path := folder / "jobs" / f"{job.key}.json") as scratch:
            scratch.write_text(job.to_json())
        return [*job.overrides, f'+planned="{path.as_posix()}"']

    def launch(batch: list[Job]) -> list[Ending]:
        try:
            returns = launcher.launch(list(map(overrides, batch)), numbers[batch[0].cell])
            return [Ending(**returned.return_value) for returned in returns]
        except Exception as error:
            cause = f"The launcher lost it: {' '.join(str(error).split())[:300]}"
            return [
                Ending("done") if job.is_whole_and_done() else fail(job, cause) for job in batch
            ]

    if "submitit_folder" not in config.hydra.launcher:
        return dict(zip(numbers, launch(jobs), strict=True))
    # submitit raises at the first job that it loses, so each job gets a launch of its own.
    at_once = config.hydra.launcher.get("array_parallelism") or worker_count(jobs)
    return _run_all(jobs, min(at_once, len(jobs)), lambda job, *_: launch([job])[0], lambda: None)


def run_planned(config: DictConfig) -> dict[str, str]:
    """Hydra's task function, which a launcher calls for each job."""
    return vars(execute(Job.from_json(Path(config.planned).read_text())))


def _run_all(
    jobs: list[Job],
    at_once: int,
    attempt: Callable[[Job, Callable[[float], None], bool], Ending],
    stop: Callable[[], None],
) -> Endings:
    endings: Endings = {}
    progress, stopping = Progress(jobs), threading.Event()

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

    try:
        # What another sweep is training is left to the end, and then waited for.
        for wait in (False, True):
            left = sorted((job for job in jobs if job.cell not in endings), key=cost, reverse=True)
            Parallel(at_once, backend="threading", batch_size=1)(
                delayed(run)(job, wait) for job in left
            )
    finally:
        stopping.set()
        stop()
        progress.close()
    return endings
