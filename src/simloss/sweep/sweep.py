"""A sweep from start to end: plan, leave out what is done, launch, and say how it went."""

import importlib
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from simloss.config.options import locations_of, options_of
from simloss.config.overrides import without_effect
from simloss.errors import DataError, DataUnavailableError, IncompatibleError, SimlossError, require
from simloss.store.run import Cell, DamagedRunError
from simloss.sweep.execution import Ending
from simloss.sweep.job import Job
from simloss.sweep.planning import Point
from simloss.sweep.recording import record_plan, record_tags, relabel
from simloss.text import counted
from simloss.training.checkpoints import Checkpoints

_NAMED_CELLS = 3  # for each reason


def sweep(
    points: list[Point],
    launch: Callable[[list[Job]], dict[Cell, Ending]],
    config_folders: list[Path],
) -> None:
    jobs = list({point.cell: point.job for point in points if point.job}.values())
    if not jobs:
        reasons = dict.fromkeys(str(point.problem) for point in points)
        raise SimlossError("\n".join(reasons) or "The sweep has no job: a glob or range is empty.")
    options = options_of(points[0].asked.config)
    if options.tensorboard:
        require("tensorboard", extra="tensorboard")
    unavailable = _problems(points, DataUnavailableError)
    if unavailable and options.strict:
        raise SimlossError(f"strict=true, and some data is missing.\n{_by_reason(unavailable)}")
    failures = _problems(points, DataError)
    if failures and options.fail_fast:
        raise SimlossError(_by_reason(failures))
    pending = [job for job in jobs if options.force or not _is_done(job)]
    _announce(points, jobs, pending)
    if options.tensorboard and sum(bool(job.spec.trainer) for job in pending) < len(jobs):
        _say(["warning: tensorboard=true logs only the networks that are trained now."])
    if options.dry_run:
        _build_losses(pending)
        print("\n".join(f"would run: {job.cell}" for job in pending) or "Nothing would run.")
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
        run = (
            job.store.get(job.cell, arrays=False)
            if endings.get(job.cell) == Ending("done")
            else None
        )
        _say(f"warning: {job.cell}: {warning}" for warning in (run.warnings if run else []))
    if options.summary:
        reasons_by_dataset = {cell.dataset: why for cell, why in unavailable.items()}
        _summarise(points, reasons_by_dataset, set(failures), config_folders)
    if failures:
        raise SimlossError(
            f"{len(failures)} of {len(points)} runs failed. Mend the causes and run it again.\n"
            + _by_reason(failures, most=len(failures))
        )


def _without_skipped(points: list[Point], endings: dict[Cell, Ending]) -> list[Point]:
    """Some cells show only in training that their parts do not fit together."""
    skipped = {cell: ending.cause for cell, ending in endings.items() if ending.state == "skipped"}
    left = [point for point in points if point.cell not in skipped]
    causes = {cell: DataUnavailableError(cause) for cell, cause in skipped.items()}
    record_plan([replace(p, job=None, problem=causes[p.cell]) for p in points if p.cell in skipped])
    if not any(point.job for point in left):
        raise SimlossError("\n".join(dict.fromkeys(skipped.values())))
    _say([f"Skipped:\n{_by_reason(skipped)}"] * bool(skipped))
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
        sys.path += [path for path in job.import_paths if path not in sys.path]
        for candidate in job.spec.candidates:
            build_objective(job.spec.loss, candidate, **sizes)


def _problems(points: list[Point], kind: type[Exception]) -> dict[Cell, str]:
    return {point.cell: str(point.problem) for point in points if isinstance(point.problem, kind)}


def _by_reason(problems: dict[Cell, str], most: int = _NAMED_CELLS) -> str:
    lines = []
    for reason in dict.fromkeys(problems.values()):
        cells = [cell for cell, why in problems.items() if why == reason]
        lines += [f"  {cell}" for cell in cells[:most]]
        lines += [f"  and {len(cells) - most} more"] * (len(cells) > most)
        lines.append(f"    {reason}")
    return "\n".join(lines)


def _is_done(job: Job) -> bool:
    try:
        return job.is_done()
    except DamagedRunError:
        _say([f"warning: {job.store.path(job.cell)} is damaged, and will be trained again."])
        return False


def _announce(points: list[Point], jobs: list[Job], pending: list[Job]) -> None:
    sources = {job.cell.dataset: job.source for job in jobs}
    for name, source in sources.items():
        _say(f"{name}: {remark}" for remark in source.remarks)
        _say([f"{name} is a stand-in: {source.note}"] * (source.origin != "original"))
    _say(_copies(jobs))
    given = {text for job in jobs for text in job.overrides}
    unread = without_effect(given, [job.spec for job in jobs])
    _say(f"warning: {key} has no effect on these runs." for key in unread)
    if skipped := _problems(points, IncompatibleError):
        _say([f"Skipped:\n{_by_reason(skipped)}"])
    missing = {cell.dataset: why for cell, why in _problems(points, DataUnavailableError).items()}
    _say(f"{name} is missing: {why}" for name, why in missing.items())
    runs = counted(len(jobs), "run")
    _say([f"{runs}: {len(jobs) - len(pending):,} already done, {len(pending):,} to train."])


def _copies(jobs: list[Job]) -> Iterator[str]:
    paths: dict[str, set[str]] = {}
    for job in jobs:
        if path := job.spec.dataset.get("path"):
            paths.setdefault(job.source.checksum, set()).add(path)
    for same in paths.values():
        if len(same) > 1:
            yield f"warning: {' and '.join(sorted(same))} hold the same data. Keep one of them."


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


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)
