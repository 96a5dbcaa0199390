"""Handing jobs to this machine's workers, or to one of Hydra's launchers."""

from collections.abc import Callable
from pathlib import Path

from hydra.plugins.launcher import Launcher
from omegaconf import DictConfig

from simloss.files import atomic_write
from simloss.store.run import Cell
from simloss.sweep import slurm
from simloss.sweep.announcing import say
from simloss.sweep.costs import cpu_advice, guessed_seconds
from simloss.sweep.execution import execute, lost
from simloss.sweep.gpus import assign_gpus
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.queues import run_queues, worker_gpus
from simloss.sweep.worker import Worker, execute_within_limit


class _InProcess:
    execute = staticmethod(execute)

    def close(self) -> None:
        pass


def launch(
    jobs: list[Job], config: DictConfig, make_launcher: Callable[[], Launcher]
) -> dict[Cell, JobStatus]:
    """Run the jobs, the longest first. Those that were not reached have no status."""
    launcher = config.hydra.launcher
    kind = launcher._target_.rpartition(".")[2]
    in_process = jobs[0].options.isolation == "thread"
    if in_process and kind != "BasicLauncher":
        say("warning: isolation=thread has no effect under this launcher.")
    if kind in ("BasicLauncher", "LocalLauncher", "JoblibLauncher"):
        jobs = assign_gpus(jobs, at_most=launcher.get("gpus_per_node"))
    jobs = sorted(jobs, key=guessed_seconds, reverse=True)
    if kind == "SlurmLauncher":
        return slurm.run_as_array(jobs, launcher)
    gpus = worker_gpus(jobs)
    if kind == "BasicLauncher":
        gpus = gpus[:1] if in_process else gpus
        say(*cpu_advice(jobs, len(gpus)))
        return run_queues(jobs, gpus, _InProcess if in_process else Worker)
    if kind == "LocalLauncher":
        return run_queues(jobs, gpus, lambda: slurm.LocalRunner(launcher))
    if kind == "JoblibLauncher" and (jobs[0].options.workers or launcher.n_jobs == -1):
        launcher.n_jobs = len(gpus)
    return _run_with_launcher(jobs, make_launcher(), Path(config.hydra.sweep.dir).absolute())


def run_planned(config: DictConfig) -> dict[str, str]:
    """Hydra's task function, which a launcher calls for each job."""
    return vars(execute_within_limit(Job.from_json(Path(config.planned).read_text())))


def _run_with_launcher(jobs: list[Job], launcher: Launcher, folder: Path) -> dict[Cell, JobStatus]:
    """Each job is handed over as a file, so what runs is exactly what was planned."""

    def overrides(job: Job) -> list[str]:
        with atomic_write(path := folder / "jobs" / f"{job.key}.json") as scratch:
            scratch.write_text(job.to_json())
        return [*job.overrides, f'+planned="{path.as_posix()}"']

    try:
        returns = launcher.launch(list(map(overrides, jobs)), 0)
        return {job.cell: JobStatus(**r.return_value) for job, r in zip(jobs, returns, strict=True)}
    except Exception as error:
        return {job.cell: lost(job, str(error)) for job in jobs}
