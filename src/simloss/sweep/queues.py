"""Running jobs on this machine, from one queue for its GPUs and one for its cores."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

import joblib

from simloss.store.run import Cell
from simloss.sweep.announcing import say
from simloss.sweep.costs import cpu_advice, guessed_seconds
from simloss.sweep.gpus import usable_gpus
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.progress import Progress
from simloss.sweep.worker import Worker


def run_queues(jobs: list[Job]) -> dict[Cell, JobStatus]:
    """Run the jobs, the longest first. Those that were not finished have no status."""
    if not (gpus := usable_gpus(jobs)):
        jobs = [job.on("cpu") for job in jobs]
    options, jobs = jobs[0].options, sorted(jobs, key=guessed_seconds, reverse=True)
    # With each job, whether to wait for it while another sweep trains it.
    gpu_queue = deque((job, False) for job in jobs if job.uses_gpu)
    cpu_queue = deque((job, False) for job in jobs if not job.uses_gpu)
    gpus = (gpus * options.jobs_per_device)[: len(gpu_queue)]
    # A job takes one core, also when it drives a GPU.
    count = options.workers or max(joblib.cpu_count(), len(gpus) + 1)
    places = [*gpus, *[None] * len(cpu_queue)][: 1 if options.isolation == "thread" else count]
    say(*cpu_advice(jobs, len(places)))
    workers, progress = {Worker(): gpu for gpu in places}, Progress(jobs)

    def stop() -> None:
        for worker in workers:
            worker.close()

    def work(worker: Worker, gpu: int | None) -> None:
        for waiting in [cpu_queue] if gpu is None else [gpu_queue, cpu_queue]:
            while not worker.closed:
                try:
                    job, wait = waiting.popleft()
                except IndexError:
                    break
                # A worker keeps to one GPU, since it holds memory on each that it has used.
                placed = job.on(f"cuda:{gpu}") if job.uses_gpu else job
                status = worker.execute(placed, partial(progress.advance, job.cell), wait)
                if status.state == "locked":
                    waiting.append((job, True))
                elif status.state != "stopped":
                    progress.end(job.cell, status)
                if status.state == "failed" and options.fail_fast:
                    stop()

    with progress.bar, ThreadPoolExecutor(len(workers)) as threads:
        try:
            if len(workers) == 1:  # in the main thread, where Ctrl-C and a debugger reach the job
                work(*next(iter(workers.items())))
            else:
                for ended in as_completed([threads.submit(work, *w) for w in workers.items()]):
                    ended.result()
        finally:
            stop()
    return progress.statuses
