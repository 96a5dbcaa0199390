"""A sweep as one Slurm array, through submitit and with the settings of Hydra's launcher for it.

That launcher itself raises at the first job that it loses, and tells nothing of the others.
"""

import subprocess
import time
from contextlib import closing, suppress
from typing import Any

import submitit

from simloss.errors import SimlossError
from simloss.store.run import Cell
from simloss.sweep.announcing import say
from simloss.sweep.costs import guessed_seconds
from simloss.sweep.execution import fail
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.progress import Progress
from simloss.sweep.worker import Worker

MAX_TASKS = 1000  # Slurm's default MaxArraySize allows no more; beyond it tasks take several jobs
POLL_SECONDS = 60  # the longest pause between two questions to sacct
# Any other state, such as SUSPENDED, is of a task that may still finish.
_FINAL_STATES = (
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "REVOKED", "TIMEOUT"),
)
_SHARED_SETTINGS = (
    *("timeout_min", "cpus_per_task", "gpus_per_node", "tasks_per_node"),
    *("mem_gb", "nodes", "name", "stderr_to_stdout"),
)


class Task(submitit.helpers.Checkpointable):
    """submitit queues it again after pre-emption or a time-out."""

    def __call__(self, jobs: list[Job]) -> list[JobStatus]:
        with closing(Worker()) as worker:
            return [worker.execute(job, lambda _: None, wait=True) for job in jobs]


def run_as_array(jobs: list[Job], launcher: dict[str, Any]) -> dict[Cell, JobStatus]:
    options, jobs = jobs[0].options, sorted(jobs, key=guessed_seconds, reverse=True)
    if options.devices:
        raise SimlossError(
            "Slurm chooses the GPUs. Leave out devices, and set hydra.launcher.gres."
        )
    batches = [jobs[first::MAX_TASKS] for first in range(min(len(jobs), MAX_TASKS))]
    at_once = options.workers or launcher["array_parallelism"]
    tasks = _submit(batches, launcher | {"array_parallelism": at_once})
    array = tasks[0].job_id.partition("_")[0]
    say(f"Submitted Slurm job {array}. `scancel {array}` ends it; ending this command does not.")
    waiting, started = dict(zip(tasks, batches, strict=True)), time.monotonic()
    progress = Progress(jobs)
    preempted: dict[Any, float] = {}  # since when. One that stays so was not queued again
    with progress.bar:
        while waiting:
            time.sleep(min(1 + (time.monotonic() - started) / 5, POLL_SECONDS))
            states, now = _states(array, list(waiting)), time.monotonic()
            preempted = {t: preempted.get(t, now) for t in states if states[t] == "PREEMPTED"}
            for task, state in states.items():
                ended = state.startswith(_FINAL_STATES) or task.paths.result_pickle.exists()
                if ended or now - preempted.get(task, now) > POLL_SECONDS:
                    batch = waiting.pop(task)
                    for job, status in zip(batch, _results(task, state, batch), strict=True):
                        progress.end(job.cell, status)
            if options.fail_fast and any(s.state == "failed" for s in progress.statuses.values()):
                subprocess.run(["scancel", array], check=False)
                break
    return progress.statuses


def _submit(batches: list[list[Job]], settings: dict[str, Any]) -> list[Any]:
    del settings["_target_"]
    folder, requeues = settings.pop("submitit_folder"), settings.pop("max_num_timeout")
    try:
        executor = submitit.AutoExecutor(folder, "slurm", slurm_max_num_timeout=requeues)
        executor.update_parameters(
            **{k if k in _SHARED_SETTINGS else f"slurm_{k}": v for k, v in settings.items()}
        )
        return executor.map_array(Task(), batches)
    except RuntimeError as error:
        raise SimlossError(f"Slurm took no job: {error}") from error


def _states(array: str, tasks: list[Any]) -> dict[Any, str]:
    """submitit's own `done` takes a suspended task for finished, and stops asking about it."""
    command = ["sacct", "-o", "JobID,State", "--parsable2", "-j", array]
    found = tasks[0].watcher.read_info(subprocess.run(command, capture_output=True).stdout)
    return {task: found.get(task.job_id, {}).get("State", "") for task in tasks}


def _results(task: Any, state: str, batch: list[Job]) -> list[JobStatus]:
    # Asking a task that Slurm has killed for its result would wait long for a file to show.
    if task.paths.result_pickle.exists() or state == "COMPLETED":
        with suppress(RuntimeError):
            return task.results()[0]
    cause = f"Its task broke off, and Slurm reports {state}. The log is {task.paths.stderr}."
    return [
        JobStatus("done") if job.is_done() and not job.options.force else fail(job, cause)
        for job in batch
    ]
