"""Carrying out one job, under whichever launcher: lock, train, store, or record why not."""

import copy
import errno
import importlib
import os
import pkgutil
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
from filelock import Timeout

from simloss.data.dataset import Dataset, load, locate
from simloss.errors import IncompatibleError, SimlossError
from simloss.locations import make_importable
from simloss.store.run import Run
from simloss.sweep.fingerprint import code_digest, forget
from simloss.sweep.job import Job
from simloss.sweep.provenance import provenance
from simloss.sweep.slots import claim_device
from simloss.training.checkpoints import Checkpoints
from simloss.training.contract import Resources

# Parsing a small table can take as long as training on it, so a worker keeps the latest few.
_recent_tables: deque[tuple[object, Dataset]] = deque(maxlen=8)
_SMALL_TABLE_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Ending:
    # skipped: the data turned out not to fit the cell; elsewhere: another sweep is training it
    state: Literal["done", "failed", "skipped", "elsewhere"]
    cause: str = ""


def execute(
    job: Job, progress: Callable[[float], None] = lambda _: None, *, wait: bool = True
) -> Ending:
    make_importable(job.import_paths)
    try:
        lock = job.store.lock(job.cell).acquire(blocking=wait)
    except Timeout:
        return Ending("elsewhere")
    except OSError as error:
        return fail(job, _cause(error))
    with lock:
        try:
            if job.options.force or not job.is_whole_and_done():
                _train_and_store(job, progress)
        except IncompatibleError as error:
            job.store.clear_failure(job.cell)
            return Ending("skipped", str(error))
        except Exception as error:  # SystemExit is how submitit leaves a pre-empted job
            return fail(job, _cause(error), traceback.format_exc())
    return Ending("done")


def fail(job: Job, cause: str, details: str = "") -> Ending:
    with suppress(OSError):  # on a full disk the sweep's own list still has the cause
        job.store.record_failure(job.cell, job.key, cause, details)
    return Ending("failed", cause)


def lost(job: Job, cause: str) -> Ending:
    """The ending of a job whose launcher gave no answer."""
    if job.is_whole_and_done() and not job.options.force:
        return Ending("done")
    return fail(job, f"The launcher lost it: {' '.join(cause.split())[:400]}")


def _train_and_store(job: Job, progress: Callable[[float], None]) -> None:
    from simloss.jit import thread_seconds
    from simloss.training.runner import Findings, train

    # Imported before any clock starts, so that a worker's first run is timed like the others.
    importlib.import_module(f"simloss.training.{'networks' if job.spec.trainer else 'estimators'}")
    job = _keeping_its_model(job)
    store, spec = job.store, job.spec
    if job.locations.offline:
        os.environ["SIMLOSS_OFFLINE"] = "1"  # models that fetch their own weights read this
    store.remove_partial_files(job.cell)
    with claim_device(job) as device:
        progress(0.0)
        dataset = _checked_dataset(job)
        checkpoints = Checkpoints(
            job.checkpoint_folder, seconds=job.options.checkpoint_seconds, cpu_clock=thread_seconds
        )
        if "arrays" in spec.dataset:  # a study that computes its own data and trains nothing
            findings = Findings(arrays=pkgutil.resolve_name(spec.dataset["arrays"])())
        else:
            resources = Resources(device, job.options.memory_mb, checkpoints, progress)
            with ExitStack() as logging:
                if job.options.tensorboard and spec.trainer:
                    from simloss.training.tensorboard import curve_writer

                    writer = curve_writer(store.root / "tensorboard" / job.cell.slug, spec)
                    resources = replace(resources, on_epoch=logging.enter_context(writer))
                findings = train(spec, dataset, resources)
    stored = vars(findings).copy()
    made_by = provenance(stored.pop("device"), checkpoints.cpu_seconds)
    made_by |= {"code": job.code, "import_paths": job.import_paths}
    store.put(
        Run(
            job.cell,
            job.key,
            asdict(spec),
            _facts(job, dataset),
            made_by,
            checkpoints.elapsed,
            **stored,
        )
    )
    checkpoints.discard()


def _keeping_its_model(job: Job) -> Job:
    """Forcing a run must not lose the model that it kept."""
    keeping = replace(job, spec=replace(job.spec, keep_model=True))
    return keeping if keeping.is_whole_and_done() else job


def _checked_dataset(job: Job) -> Dataset:
    identity = job.spec.dataset, job.view, job.locations, job.source.checksum
    kept = next((dataset for key, dataset in list(_recent_tables) if key == identity), None)
    dataset = copy.deepcopy(kept) or load(job.spec.dataset, job.view, job.locations)
    _check_unchanged(job)  # after loading, so that what was loaded is what was planned
    is_table = job.view.kind == "table" and isinstance(dataset.inputs, np.ndarray)
    if kept is None and is_table and dataset.inputs.nbytes <= _SMALL_TABLE_BYTES:
        _recent_tables.append((identity, copy.deepcopy(dataset)))
    return dataset


def _check_unchanged(job: Job) -> None:
    """Scores of edited code or data must not be stored under the key of the old."""
    forget()
    paths = tuple(job.import_paths), tuple(job.system_paths)
    changed = [name for name, planned in job.code.items() if code_digest(name, *paths) != planned]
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


def _cause(error: BaseException) -> str:
    if isinstance(error, SimlossError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, or set SIMLOSS_RESULTS to another disk."
    text = str(error).strip().partition("\n")[0][:300]
    if isinstance(error, MemoryError) or "out of memory" in text or "allocate memory" in text:
        return "Out of memory. Lower workers, jobs_per_device, memory_mb or trainer.batch_size."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {text} ({place.filename}, line {place.lineno})"
