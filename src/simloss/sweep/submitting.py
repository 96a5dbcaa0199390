"""Jobs through submitit, with the settings of Hydra's launcher for it.

That launcher itself raises at the first job that it loses, and tells nothing of the others.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from omegaconf import DictConfig, OmegaConf

from simloss.errors import SimlossError, require
from simloss.store.run import Cell
from simloss.sweep.execution import Ending, lost
from simloss.sweep.job import Job
from simloss.sweep.progress import Progress
from simloss.sweep.worker import execute_within_limit
from simloss.text import counted

MAX_TASKS = 1000  # Slurm's default MaxArraySize allows no more; beyond it tasks take several jobs
_SHARED_SETTINGS = (
    "timeout_min",
    "cpus_per_task",
    "gpus_per_node",
    "tasks_per_node",
    "mem_gb",
    "nodes",
    "name",
    "stderr_to_stdout",
)


@dataclass(frozen=True)
class Task:
    jobs: list[str]  # as JSON
    environment: dict[str, str | None]

    def __call__(self) -> list[Ending]:
        for name, value in self.environment.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        return [execute_within_limit(Job.from_json(text)) for text in self.jobs]

    def checkpoint(self) -> Any:
        """What submitit queues after pre-emption or a time-out."""
        return require("submitit", extra="slurm").helpers.DelayedSubmission(self)


def run_locally(job: Job, progress: Callable[[float], None], launcher: DictConfig) -> Ending:
    # submitit hides every card, where the job is to take a slot on one of the sweep's.
    cards = {"CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES")}
    progress(0.0)
    try:
        (ending,) = _executor("local", launcher).submit(Task([job.to_json()], cards)).results()[0]
    except RuntimeError as error:
        return lost(job, str(error))
    return ending


def run_as_array(jobs: list[Job], launcher: DictConfig) -> dict[Cell, Ending]:
    options, executor = jobs[0].options, _executor("slurm", launcher)
    batches = [jobs[first::MAX_TASKS] for first in range(min(len(jobs), MAX_TASKS))]
    at_once = options.workers or launcher.array_parallelism
    executor.update_parameters(slurm_array_parallelism=at_once)
    try:
        tasks = executor.submit_array([Task([j.to_json() for j in each], {}) for each in batches])
    except RuntimeError as error:
        raise SimlossError(f"Slurm took no job: {error}") from error
    array = tasks[0].job_id.partition("_")[0]
    print(
        f"Submitted {counted(len(jobs), 'run')} as Slurm job {array}. "
        f"`scancel {array}` ends them; ending this command does not.",
        file=sys.stderr,
    )
    endings: dict[Cell, Ending] = {}
    waiting, started = dict(enumerate(tasks)), time.monotonic()
    with closing(Progress(jobs, at_once)) as progress:
        while waiting:
            # `done` looks for a result file. submitit asks sacct for all at once, ever more rarely.
            time.sleep(min(1 + (time.monotonic() - started) / 20, 30))
            for number in [number for number, task in waiting.items() if task.done()]:
                for cell, ending in _endings(waiting.pop(number), batches[number]).items():
                    endings[cell] = ending
                    progress.end(cell, ending)
            if options.fail_fast and any(ending.state == "failed" for ending in endings.values()):
                subprocess.run(["scancel", array], check=False)
                break
    return endings


def _endings(task: Any, batch: list[Job]) -> dict[Cell, Ending]:
    cause = ""
    # Asking a task that Slurm has killed for its result would wait long for a file to show.
    if task.paths.result_pickle.exists() or task.state == "COMPLETED":
        try:
            return dict(zip([job.cell for job in batch], task.results()[0], strict=True))
        except RuntimeError:
            cause = "It broke off. "
    cause = cause or f"Slurm reports {task.state}. "
    return {job.cell: lost(job, f"{cause}Its log is {task.paths.stderr}.") for job in batch}


def _executor(cluster: str, launcher: DictConfig) -> Any:
    settings: Any = OmegaConf.to_container(launcher, resolve=True)
    del settings["_target_"]
    requeues = settings.pop("max_num_timeout", 0)
    executor = require("submitit", extra="slurm").AutoExecutor(
        settings.pop("submitit_folder"), cluster, slurm_max_num_timeout=requeues
    )
    executor.update_parameters(
        **{k if k in _SHARED_SETTINGS else f"{cluster}_{k}": v for k, v in settings.items()}
    )
    return executor
