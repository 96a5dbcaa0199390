"""A sweep from start to end: plan, leave out what is done, train, and say how it went."""

from typing import Any

from simloss.config.composing import Composer
from simloss.config.options import NOT_IN_KEY
from simloss.config.overrides import explicit_keys
from simloss.errors import DataError, DataUnavailableError, IncompatibleError, SimlossError, require
from simloss.locations import make_importable
from simloss.store.run import Cell
from simloss.sweep.announcing import announce, by_reason, problems, say
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.planning import Planner, Point
from simloss.sweep.queues import run_queues
from simloss.sweep.recording import record_plan, relabel
from simloss.text import counted
from simloss.training.checkpoints import Checkpoints


def sweep(composer: Composer, arguments: list[str], slurm: dict[str, Any] | None = None) -> None:
    """`slurm` has the settings of that launcher, if the jobs go to a cluster."""
    for override in map(composer.parse, arguments):
        if override.key_or_group in NOT_IN_KEY - {"tag"} and override.is_sweep_override():
            say(f"warning: {override.input_line} makes no new run, so its last value counts.")
    points = Planner(composer).plan(arguments)
    jobs = _runnable_jobs(points)
    options = jobs[0].options
    pending = {job.cell: job for job in jobs if options.force or not job.is_done()}
    announce(points, jobs, list(pending.values()), explicit_keys(composer, arguments))
    failures = problems(points, DataError)
    if options.dry_run:
        _check_arguments(list(pending.values()))
        print("\n".join(f"would run: {cell}" for cell in pending) or "Nothing would run.")
    else:
        record_plan(points)
        for job in jobs:
            if job.cell not in pending:
                relabel(job)
                job.store.clear_failure(job.cell)  # of a forced run, whose earlier result stands
            elif options.force:  # here, so that a job that is queued again keeps its progress
                Checkpoints(job.checkpoint_folder).discard()
        statuses = _train(list(pending.values()), slurm) if pending else {}
        _note_outcomes(points, statuses)
        failures |= {cell: s.cause for cell, s in statuses.items() if s.state == "failed"}
        unfinished = pending.keys() - {cell for cell, s in statuses.items() if s.state != "stopped"}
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


def _train(jobs: list[Job], slurm: dict[str, Any] | None) -> dict[Cell, JobStatus]:
    if slurm is None:
        return run_queues(jobs)
    from simloss.sweep.slurm import run_as_array

    return run_as_array(jobs, slurm)


def _note_outcomes(points: list[Point], statuses: dict[Cell, JobStatus]) -> None:
    """Pass on the new runs' warnings, and mark the cells whose parts turned out not to fit."""
    skipped, notes = [], []
    for point in points:
        if not (point.job and (status := statuses.get(point.cell))):
            continue
        if status.state == "skipped":
            point.problem = IncompatibleError(status.cause)
            skipped.append(point)
        elif status.state == "done" and (run := point.job.store.get(point.cell, arrays=False)):
            notes += [f"warning: {run.cell}: {warning}" for warning in run.warnings]
            if eager := run.provenance.get("eager"):
                notes.append(f"note: {run.cell} ran eagerly, which is only slower, since {eager}.")
    say(*dict.fromkeys(notes))
    if skipped:
        record_plan(skipped)
        if not any(point.job and not point.problem for point in points):
            raise SimlossError(by_reason(problems(skipped, IncompatibleError)))
        say("Skipped:", by_reason(problems(skipped, IncompatibleError)))
