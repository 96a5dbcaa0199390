"""Jobs through submitit, with the settings of Hydra's launcher for it.

That launcher itself raises at the first job that it loses, and tells nothing of the others.
"""

import os
import shutil
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from omegaconf import DictConfig, OmegaConf

from simloss.errors import SimlossError, require
from simloss.store.run import Cell
from simloss.sweep.announcing import say
from simloss.sweep.execution import OnProgress, lost
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.progress import Progress
from simloss.sweep.worker import execute_within_limit
from simloss.text import counted

MAX_TASKS = 1000  # Slurm's default MaxArraySize allows no more; beyond it tasks take several jobs
POLL_SECONDS = 60  # the longest pause between two questions to sacct
REQUEUE_SECONDS = 60  # a task that stays PREEMPTED for longer was not queued again
# Any other state, such as SUSPENDED, is of a task that may still finish.
_FINAL_STATES = (
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "REVOKED", "TIMEOUT"),
)
_SHARED_SETTINGS = (
    *("timeout_min", "cpus_per_task", "gpus_per_node", "tasks_per_node"),
    *("mem_gb", "nodes", "name", "stderr_to_stdout"),
)


@dataclass(frozen=True)
class Task:
    jobs: list[str]  # as JSON
    environment: dict[str, str | None]

    def __call__(self) -> list[JobStatus]:
        for name, value in self.environment.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        return [execute_within_limit(Job.from_json(text)) for text in self.jobs]

    def checkpoint(self) -> Any:
        """What submitit queues after pre-emption or a time-out."""
        return require("submitit", extra="slurm").helpers.DelayedSubmission(self)


class LocalRunner:
    """Runs jobs as `hydra/launcher=submitit_local`."""

    def __init__(self, launcher: DictConfig) -> None:
        self._executor = _executor("local", launcher)
        self._task: Any = None

    def execute(self, job: Job, progress: OnProgress, wait: bool) -> JobStatus:
        # submitit hides every GPU, where the job is to take a slot on one of the sweep's.
        visible = {"CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES")}
        self._task = self._executor.submit(Task([job.to_json()], visible))
        try:
            return self._task.results()[0][0]
        except RuntimeError as error:
            return lost(job, str(error)) if self._task else JobStatus("stopped")

    def close(self) -> None:
        task, self._task = self._task, None
        if task and not task.done():
            task.cancel()


def run_as_array(jobs: list[Job], launcher: DictConfig) -> dict[Cell, JobStatus]:
    options = jobs[0].options
    batches = [jobs[first::MAX_TASKS] for first in range(min(len(jobs), MAX_TASKS))]
    tasks = _submit(batches, launcher, options.workers or launcher.array_parallelism)
    array = tasks[0].job_id.partition("_")[0]
    say(
        f"Submitted {counted(len(jobs), 'run')} as Slurm job {array}. "
        f"`scancel {array}` ends them; ending this command does not."
    )
    statuses: dict[Cell, JobStatus] = {}
    waiting, started = dict(enumerate(tasks)), time.monotonic()
    preempted: dict[int, float] = {}  # since when
    with closing(Progress(jobs)) as progress:
        while waiting:
            time.sleep(min(1 + (time.monotonic() - started) / 5, POLL_SECONDS))
            states, now = _states(array, tasks[0].watcher), time.monotonic()
            for number, task in list(waiting.items()):
                state = states.get(task.job_id, "")
                since = preempted.pop(number, now)
                if state == "PREEMPTED":
                    preempted[number] = since
                abandoned = state == "PREEMPTED" and now - since > REQUEUE_SECONDS
                if (
                    state.startswith(_FINAL_STATES)
                    or abandoned
                    or task.paths.result_pickle.exists()
                ):
                    del waiting[number]
                    batch = batches[number]
                    for job, status in zip(batch, _results(task, state, batch), strict=True):
                        statuses[job.cell] = status
                        progress.end(job.cell, status)
            if options.fail_fast and any(status.state == "failed" for status in statuses.values()):
                subprocess.run(["scancel", array], check=False)
                break
    return statuses


def _submit(batches: list[list[Job]], launcher: DictConfig, at_once: int) -> list[Any]:
    for command in ("srun", "sbatch", "sacct"):
        if shutil.which(command) is None:
            raise SimlossError(
                f"Slurm's {command} is not on the PATH. Run this on the cluster's login node, "
                "or leave out hydra/launcher."
            )
    executor = _executor("slurm", launcher)
    executor.update_parameters(slurm_array_parallelism=at_once)
    try:
        return executor.submit_array([Task([j.to_json() for j in each], {}) for each in batches])
    except RuntimeError as error:
        raise SimlossError(f"Slurm took no job: {error}") from error


def _states(array: str, watcher: Any) -> dict[str, str]:
    """submitit's own `done` takes a suspended task for finished, and stops asking about it."""
    command = ["sacct", "-o", "JobID,State", "--parsable2", "-j", array]
    answer = subprocess.run(command, capture_output=True, text=True).stdout
    return {task: info.get("State", "") for task, info in watcher.read_info(answer).items()}


def _results(task: Any, state: str, batch: list[Job]) -> list[JobStatus]:
    cause = f"Slurm reports {state}."
    # Asking a task that Slurm has killed for its result would wait long for a file to show.
    if task.paths.result_pickle.exists() or state == "COMPLETED":
        try:
            return task.results()[0]
        except RuntimeError:
            cause = "It broke off."
    return [lost(job, f"{cause} Its log is {task.paths.stderr}.") for job in batch]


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
