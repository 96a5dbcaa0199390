"""A sweep from start to end: plan, leave out what is done, launch, and say how it went."""

from functools import partial
from pathlib import Path

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from simloss.config.composing import Composer
from simloss.config.options import NOT_IN_KEY
from simloss.config.overrides import explicit_keys, repeated_settings
from simloss.errors import ConfigError, DataError, DataUnavailableError, SimlossError, require
from simloss.locations import make_importable
from simloss.store.run import Cell, DamagedRunError
from simloss.sweep.announcing import announce, by_reason, problems, say
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.launching import launch
from simloss.sweep.planning import Planner, Point
from simloss.sweep.recording import record_plan, record_tags, relabel
from simloss.text import counted
from simloss.training.checkpoints import Checkpoints


def sweep(
    arguments: list[str], context: HydraContext, task: TaskFunction, config: DictConfig
) -> None:
    """What simloss does as Hydra's sweeper."""
    if (name := config.hydra.job.config_name) not in ("config", "config.yaml"):
        raise ConfigError(
            f"simloss cannot start from --config-name {name}. Save its settings as "
            "experiment/NAME.yaml in your --config-dir folder, and add experiment=NAME."
        )
    composer = Composer(context.config_loader, list(config.hydra.overrides.hydra))
    points = _plan(composer, arguments)
    jobs = _runnable_jobs(points)
    options = jobs[0].options
    pending = [job for job in jobs if options.force or not _is_done(job)]
    announce(points, jobs, pending, explicit_keys(composer, arguments))
    failures = problems(points, DataError)
    if options.dry_run:
        _check_arguments(pending)
        print("\n".join(f"would run: {job.cell}" for job in pending) or "Nothing would run.")
        if failures:
            raise SimlossError(f"Some data cannot be read.\n{by_reason(failures)}")
        return
    _prepare_store(points, jobs, pending)
    make_launcher = partial(Plugins.instance().instantiate_launcher, context, task, config)
    statuses = launch(pending, config, make_launcher) if pending else {}
    failures |= _causes(statuses, "failed")
    points = _without_skipped(points, _causes(statuses, "skipped"))
    unfinished = set()
    for job in pending:
        state = statuses.get(job.cell, JobStatus("stopped")).state
        if state == "stopped":
            unfinished.add(job.cell)
        elif state == "done" and (run := job.store.get(job.cell, arrays=False)):
            say(*(f"warning: {job.cell}: {warning}" for warning in run.warnings))
            if eager := run.provenance.get("eager"):
                say(f"note: {job.cell} ran eagerly, which is only slower, since {eager}.")
    if unfinished and not (failures and options.fail_fast):
        left = counted(len(unfinished), "run")
        say(f"Stopped at the deadline with {left} left. Repeat the command to go on.")
    elif options.summary:
        from simloss.sweep.summary import print_summaries

        finished = [point for point in points if point.cell not in unfinished]
        print_summaries(finished, set(failures), composer.user_folders)
    if failures:
        tried = {point.cell for point in points if point.job or point.cell in failures}
        raise SimlossError(
            f"{len(failures)} of {len(tried)} runs failed. Mend the causes and run it again.\n"
            + by_reason(failures, most=len(failures))
        )


def _plan(composer: Composer, arguments: list[str]) -> list[Point]:
    for text in repeated_settings(composer, arguments):
        say(f"warning: {text} is replaced by a later value. Use commas to run both.")
    points = Planner(composer).plan(arguments)
    for file in composer.replaced():
        built_in = f"{Path(file).parent.name} '{Path(file).stem}'"
        say(f"note: your {file} is used in place of the built-in {built_in}.")
    for text in arguments:
        key = composer.parse(text).key_or_group
        if key in NOT_IN_KEY - {"tag"} and composer.count([text]) > 1:
            say(f"warning: {key} makes no new run, so only the last value of {text} counts.")
    return points


def _runnable_jobs(points: list[Point]) -> list[Job]:
    """Each cell's job, unless the sweep must not start."""
    jobs = list({point.cell: point.job for point in points if point.job}.values())
    if not jobs:
        reasons = dict.fromkeys(str(point.problem) for point in points)
        raise SimlossError("\n".join(reasons) or "The sweep has no job: a glob or range is empty.")
    options = jobs[0].options
    if options.tensorboard:
        require("tensorboard", extra="tensorboard")
    if options.strict and (unavailable := problems(points, DataUnavailableError)):
        raise SimlossError(f"strict=true, and some data is missing.\n{by_reason(unavailable)}")
    if options.fail_fast and (unreadable := problems(points, DataError)):
        raise SimlossError(by_reason(unreadable))
    return jobs


def _is_done(job: Job) -> bool:
    if job.is_done():
        return True
    try:
        job.store.get(job.cell, arrays=False)
    except DamagedRunError:
        say(f"warning: {job.store.path(job.cell)} is damaged, and will be trained again.")
    return False


def _check_arguments(jobs: list[Job]) -> None:
    """For a dry run. Only a loss's constructor knows its values, so each is built."""
    distinct = {repr((job.spec.model, job.spec.loss, job.spec.grid)): job for job in jobs}
    for job in distinct.values():
        make_importable(job.import_paths)
        if job.spec.trainer is None:
            from simloss.training.estimators import build_estimator

            build_estimator(job.spec)
            continue
        import torch

        from simloss.training.building import build_objective, check_arguments

        check_arguments(job.spec)
        counts = torch.tensor([3.0, 2.0, 1.0])
        facts = {"num_classes": 3, "embedding_size": 64, "class_counts": counts, "num_samples": 6}
        for candidate in job.spec.candidates:
            build_objective(job.spec.loss, candidate, epochs=job.spec.trainer.epochs, **facts)


def _prepare_store(points: list[Point], jobs: list[Job], pending: list[Job]) -> None:
    record_plan(points)
    record_tags([point.job for point in points if point.job])
    to_train = {job.cell for job in pending}
    for job in jobs:
        if job.cell not in to_train:
            relabel(job)
            job.store.clear_failure(job.cell)  # of a forced run, whose earlier result stands
        elif job.options.force:  # here, so that a job that is queued again keeps its progress
            Checkpoints(job.checkpoint_folder).discard()


def _causes(statuses: dict[Cell, JobStatus], state: str) -> dict[Cell, str]:
    return {cell: status.cause for cell, status in statuses.items() if status.state == state}


def _without_skipped(points: list[Point], skipped: dict[Cell, str]) -> list[Point]:
    """Some cells show only in training that their parts do not fit together."""
    if not skipped:
        return points
    record_plan([point for point in points if point.cell in skipped], skipped)
    left = [point for point in points if point.cell not in skipped]
    if not any(point.job for point in left):
        raise SimlossError("\n".join(dict.fromkeys(skipped.values())))
    say("Skipped:", by_reason(skipped))
    return left
