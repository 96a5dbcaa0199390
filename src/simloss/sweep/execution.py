"""Carrying out one job, under whichever launcher: lock, train, store, or record why not."""

import importlib
import os
import pkgutil
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from filelock import Timeout

from simloss.data.dataset import Dataset, load, locate
from simloss.errors import DivergedError, IncompatibleError, SimlossError
from simloss.locations import make_importable
from simloss.store.run import Run
from simloss.sweep.fingerprint import code_digest, forget
from simloss.sweep.job import Job, JobStatus
from simloss.sweep.provenance import provenance
from simloss.training.checkpoints import Checkpoints
from simloss.training.contract import Resources

OnProgress = Callable[[float], None]  # called with the share of a job that is done


class _DeadlineReached(BaseException):
    """Not an Exception, so that no trainer takes it for the error of a loss."""


def execute(job: Job, progress: OnProgress, wait: bool) -> JobStatus:
    """`wait` says whether to wait while another sweep trains the cell."""
    if job.options.past_deadline():
        return JobStatus("stopped")
    make_importable(job.import_paths)
    try:
        with job.store.lock(job.cell).acquire(blocking=wait):
            if job.options.force or not job.is_done():
                _train_and_store(job, progress)
    except Timeout:
        return JobStatus("locked")
    except _DeadlineReached:
        return JobStatus("stopped")
    except IncompatibleError as error:
        job.store.clear_failure(job.cell)
        return JobStatus("skipped", str(error))
    except Exception as error:  # SystemExit is how submitit leaves a pre-empted job
        return fail(job, _cause(error), traceback.format_exc())
    return JobStatus("done")


def fail(job: Job, cause: str, details: str = "") -> JobStatus:
    with suppress(OSError):  # on a full disk the sweep's own list still has the cause
        job.store.record_failure(job.cell, job.key, cause, details)
    return JobStatus("failed", cause)


def _train_and_store(job: Job, progress: OnProgress) -> None:
    from simloss.jit import thread_seconds
    from simloss.training.runner import Findings, train

    # Imported before any clock starts, so that a worker's first run is timed like the others.
    importlib.import_module(f"simloss.training.{'networks' if job.spec.trainer else 'estimators'}")
    keeping = replace(job, spec=replace(job.spec, keep_model=True))
    if keeping.is_done():  # forcing a run must not lose the model that it kept
        job = keeping
    if job.locations.offline:
        os.environ["SIMLOSS_OFFLINE"] = "1"  # models that fetch their own weights read this
    job.store.remove_partial_files(job.cell)

    def report(share: float) -> None:
        progress(share)
        if share < 1 and job.options.past_deadline():
            checkpoints.flush()
            raise _DeadlineReached

    progress(0.0)
    dataset = load(job.spec.dataset, job.view, job.locations)
    _check_unchanged(job)  # after loading, so that what was loaded is what was planned
    checkpoints = Checkpoints(
        job.checkpoint_folder, seconds=job.options.checkpoint_seconds, cpu_clock=thread_seconds
    )
    resources = Resources(job.options.device, job.options.memory_mb, checkpoints, report)
    with ExitStack() as stack:
        if job.options.tensorboard and job.spec.trainer:
            from simloss.training.tensorboard import curve_writer

            writer = curve_writer(job.store.root / "tensorboard" / job.cell.slug, job.spec)
            resources = replace(resources, on_epoch=stack.enter_context(writer))
        if study := job.spec.dataset.get("arrays"):  # it computes its own data, and trains nothing
            found = vars(Findings(arrays=pkgutil.resolve_name(study)()))
        else:
            found = vars(train(job.spec, dataset, resources))
    made_by = provenance(found.pop("device"), found.pop("precision"), checkpoints.cpu_seconds)
    made_by |= {"eager": found.pop("eager"), "code": job.code, "import_paths": job.import_paths}
    config, facts = asdict(job.spec), _facts(job, dataset)
    job.store.put(Run(job.cell, job.key, config, facts, made_by, checkpoints.elapsed, **found))
    checkpoints.discard()


def _check_unchanged(job: Job) -> None:
    """Scores of edited code or data must not be stored under the key of the old."""
    forget()
    changed = [name for name, planned in job.code.items() if code_digest(name) != planned]
    if locate(job.spec.dataset, job.view, job.locations).checksum != job.source.checksum:
        changed.append("the data")
    if changed:
        raise SimlossError(f"Edited since the sweep started: {', '.join(changed)}.")


def _facts(job: Job, dataset: Dataset) -> dict[str, Any]:
    classifies = dataset.task == "classification"
    return {
        "checksum": job.source.checksum,
        "origin": job.source.origin,
        "note": job.source.note,
        "task": dataset.task,
        "rows": len(dataset.targets),
        "shape": list(getattr(dataset.inputs, "shape", [0])[1:]),
        "classes": dataset.classes,
        "class_counts": np.bincount(dataset.targets).tolist() if classifies else [],
        "schema": dataset.schema if job.spec.keep_model else None,
    }


def _cause(error: Exception) -> str:
    if isinstance(error, DivergedError):
        return f"Diverged: {error}"  # reports tell a divergence from other failures by this
    if isinstance(error, SimlossError):
        return str(error)
    text = str(error).strip().partition("\n")[0][:300]
    if isinstance(error, MemoryError) or "out of memory" in text or "allocate memory" in text:
        return "Out of memory. Lower workers, jobs_per_device, memory_mb or trainer.batch_size."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {text} ({place.filename}, line {place.lineno})"
