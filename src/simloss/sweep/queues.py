"""Running jobs on this machine, from one queue for its GPUs and one for its cores."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import partial
from typing import Protocol

import joblib

from simloss.store.run import Cell
from simloss.sweep.execution import OnProgress
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.progress import Progress


class JobRunner(Protocol):
    """Carries out one job at a time. Another thread may close it, which stops the job."""

    def execute(self, job: Job, progress: OnProgress, wait: bool) -> JobStatus: ...

    def close(self) -> None: ...


def worker_gpus(jobs: list[Job]) -> list[int | None]:
    """Each worker's GPU, or None. A job takes one core, also when it drives a GPU."""
    options, gpu_jobs = jobs[0].options, sum(job.uses_gpu for job in jobs)
    gpus = [gpu for _, gpu in options.gpu_slots][:gpu_jobs]
    workers = options.workers or max(joblib.cpu_count(), len(gpus) + 1)
    return [*gpus, *[None] * (len(jobs) - gpu_jobs)][:workers]


def run_queues(
    jobs: list[Job], gpus: list[int | None], make_runner: Callable[[], JobRunner]
) -> dict[Cell, JobStatus]:
    """Run the jobs in their order, with one worker for each of `gpus`."""
    # With each job, whether to wait for it while another sweep trains it.
    gpu_queue = deque((job, False) for job in jobs if job.uses_gpu)
    cpu_queue = deque((job, False) for job in jobs if not job.uses_gpu)
    runners = [make_runner() for _ in gpus]
    statuses: dict[Cell, JobStatus] = {}
    stopping = threading.Event()

    def stop() -> None:
        stopping.set()
        for runner in runners:
            runner.close()

    def drain(waiting: deque[tuple[Job, bool]], runner: JobRunner, gpu: int | None) -> None:
        while not stopping.is_set():
            try:
                job, wait = waiting.popleft()
            except IndexError:
                return
            # A worker keeps to one GPU, since it holds memory on each that it has used.
            placed = job if gpu is None else job.with_options(devices=[gpu])
            status = runner.execute(placed, partial(progress.advance, job.cell), wait)
            if status.state == "locked":
                waiting.append((job, True))
            elif status.state != "stopped":
                statuses[job.cell] = status
                progress.end(job.cell, status)
            if status.state == "failed" and job.options.fail_fast:
                stop()

    def work(runner: JobRunner, gpu: int | None) -> None:
        if gpu is not None:
            drain(gpu_queue, runner, gpu)
        drain(cpu_queue, runner, None)

    with closing(Progress(jobs)) as progress, ThreadPoolExecutor(len(gpus)) as threads:
        try:
            if len(gpus) == 1:  # in the main thread, where Ctrl-C and a debugger reach the job
                work(runners[0], gpus[0])
            else:
                workers = [threads.submit(work, *pair) for pair in zip(runners, gpus, strict=True)]
                for ended in as_completed(workers):
                    ended.result()
        finally:
            stop()
    return statuses
