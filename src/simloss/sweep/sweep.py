"""A sweep from start to end: plan, leave out what is done, launch, and say how it went."""

import importlib
import pkgutil
import threading
from collections.abc import Callable
from pathlib import Path

from simloss.config.options import locations_of, options_of
from simloss.errors import DataError, DataUnavailableError, IncompatibleError, SimlossError, require
from simloss.locations import make_importable
from simloss.store.run import Cell, DamagedRunError
from simloss.sweep.announcing import announce, by_reason, problems, say
from simloss.sweep.execution import Ending
from simloss.sweep.job import Job
from simloss.sweep.planning import Point
from simloss.sweep.recording import record_plan, record_tags, relabel
from simloss.training.checkpoints import Checkpoints


def sweep(
    points: list[Point],
    launch: Callable[[list[Job]], dict[Cell, Ending]],
    config_folders: list[Path],
    typed: frozenset[str],
) -> None:
    """`typed` has the keys on the command line."""
    jobs = list({point.cell: point.job for point in points if point.job}.values())
    if not jobs:
        reasons = dict.fromkeys(str(point.problem) for point in points)
        raise SimlossError("\n".join(reasons) or "The sweep has no job: a glob or range is empty.")
    options = options_of(points[0].asked.config)
    if options.tensorboard:
        require("tensorboard", extra="tensorboard")
    unavailable = problems(points, DataUnavailableError)
    if unavailable and options.strict:
        raise SimlossError(f"strict=true, and some data is missing.\n{by_reason(unavailable)}")
    failures = problems(points, DataError)
    if failures and options.fail_fast:
        raise SimlossError(by_reason(failures))
    pending = [job for job in jobs if options.force or not _is_done(job)]
    announce(points, jobs, pending, typed)
    if options.dry_run:
        _build_losses(pending)
        print("\n".join(f"would run: {job.cell}" for job in pending) or "Nothing would run.")
        if failures:
            raise SimlossError(f"Some data cannot be read.\n{by_reason(failures)}")
        return
    record_plan(points)
    record_tags(points)
    to_train = {job.cell for job in pending}
    for job in jobs:
        if job.cell not in to_train:
            relabel(job)
            job.store.clear_failure(job.cell)  # of a forced run, whose earlier result stands
        elif options.force:  # here, so that a job that is queued again keeps its progress
            Checkpoints(job.checkpoint_folder).discard()
    preloading = threading.Thread(target=importlib.import_module, args=["simloss.report.summary"])
    if options.summary and options.isolation == "process":  # while this process only waits
        preloading.start()
    endings = launch(pending) if pending else {}
    if preloading.ident is not None:
        preloading.join()
    points = _without_skipped(points, endings)
    failures |= {cell: ending.cause for cell, ending in endings.items() if ending.state == "failed"}
    for job in pending:
        done = endings.get(job.cell) == Ending("done")
        if done and (run := job.store.get(job.cell, arrays=False)):
            say(f"warning: {job.cell}: {warning}" for warning in run.warnings)
    if options.summary:
        reasons_by_dataset = {cell.dataset: why for cell, why in unavailable.items()}
        # What fail_fast left untrained may still hold a run of older code.
        reached = [p for p in points if p.cell in endings or p.cell not in to_train]
        _summarise(reached, reasons_by_dataset, set(failures), config_folders)
    if failures:
        tried = {point.cell for point in points if point.job or point.cell in failures}
        raise SimlossError(
            f"{len(failures)} of {len(tried)} runs failed. Mend the causes and run it again.\n"
            + by_reason(failures, most=len(failures))
        )


def _without_skipped(points: list[Point], endings: dict[Cell, Ending]) -> list[Point]:
    """Some cells show only in training that their parts do not fit together."""
    skipped = {cell: ending.cause for cell, ending in endings.items() if ending.state == "skipped"}
    left = [point for point in points if point.cell not in skipped]
    record_plan([point for point in points if point.cell in skipped], skipped)
    if not any(point.job for point in left):
        raise SimlossError("\n".join(dict.fromkeys(skipped.values())))
    say([f"Skipped:\n{by_reason(skipped)}"] * bool(skipped))
    return left


def _build_losses(jobs: list[Job]) -> None:
    """A loss's constructor is what knows its arguments. The sizes stand in for the data's."""
    networks = {repr((job.spec.loss, job.spec.grid)): job for job in jobs if job.spec.trainer}
    if not networks:
        return
    import torch

    from simloss.training.building import build_objective

    sizes = {"num_classes": 3, "embedding_size": 64, "class_counts": torch.tensor([3.0, 2.0, 1.0])}
    for job in networks.values():
        make_importable(job.import_paths)
        for candidate in job.spec.candidates:
            build_objective(job.spec.loss, candidate, **sizes)


def _is_done(job: Job) -> bool:
    try:
        return job.is_done()
    except DamagedRunError:
        say([f"warning: {job.store.path(job.cell)} is damaged, and will be trained again."])
        return False


def _summarise(
    points: list[Point], unavailable: dict[str, str], failed: set[Cell], config_folders: list[Path]
) -> None:
    from simloss.papers.loading import load_papers
    from simloss.report.summary import summarise

    sweeps: dict[tuple[str, str], list[Point]] = {}
    for point in points:
        if not isinstance(point.problem, IncompatibleError):
            tag = "+".join(options_of(point.asked.config).tags)
            sweeps.setdefault((point.asked.choices["experiment"], tag), []).append(point)
    for (experiment, tag), own in sweeps.items():
        # A failed cell may still hold a run of older code, which must not pass for this one.
        cells = [point.cell for point in own if point.cell not in failed]
        if summariser := own[0].asked.config["summariser"]:
            jobs = [point.job for point in own if point.job and point.cell not in failed]
            print(pkgutil.resolve_name(summariser)(jobs, config_folders, tag or None))
        elif cells:
            text = summarise(
                locations_of(own[0].asked.config).results,
                cells,
                load_papers(config_folders if experiment else []),
                experiment=experiment or None,
                unavailable=unavailable,
                tag=tag or None,
                failed=[point.cell for point in own if point.cell in failed],
            )
            print(text)
