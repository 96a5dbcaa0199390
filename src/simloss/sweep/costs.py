"""Guessing how long jobs take, to start the longest first and to warn of hours on a CPU."""

import itertools
import math
import os
import time

from simloss.locations import make_importable
from simloss.sweep.job import Job
from simloss.text import counted

_USUAL_ROWS, _USUAL_FEATURES = 2000, 20  # for a data set that does not state its size
_USUAL_TEST_PART = 1 / 6
_FIXED_SECONDS = 0.2  # loading, splitting, scoring and storing
# For one row in one epoch, on one core. Only their ratios need be about right.
_SECONDS_A_ROW = {"table": 5e-5, "graph": 1e-4, "image": 1e-3}
_GPU_SPEEDUP = 100  # of an image network
_WORTH_TIMING_SECONDS = 120


def guessed_seconds(job: Job) -> float:
    spec, rows = job.spec, _training_rows(job)
    if spec.trainer is None:
        return _FIXED_SECONDS + _fits(job) * max(spec.protocol.inner_folds, 1) * rows**2 * 1e-8
    return _FIXED_SECONDS + _rows_shown(job) * _seconds_a_row(job)


def cpu_advice(jobs: list[Job], workers: int) -> list[str]:
    """Say how long image networks will take on this CPU, by timing a step of each."""
    on_cpu = [job for job in jobs if job.spec.model.inputs == "image" and not job.uses_gpu]
    if sum(map(guessed_seconds, on_cpu)) < _WORTH_TIMING_SECONDS:
        return []
    models = {repr(job.spec.model): job for job in on_cpu}
    try:
        pace = {model: _measured_seconds_a_row(job) for model, job in models.items()}
    except Exception:  # the job will report it
        return []
    seconds = [_rows_shown(job) * pace[repr(job.spec.model)] for job in on_cpu]
    minutes = math.ceil(max(sum(seconds) / workers, *seconds) / 60)
    length = counted(minutes, "minute") if minutes < 120 else counted(round(minutes / 60), "hour")
    reduced = "budget=cpu" if on_cpu[0].cell.budget == "full" else "a lower trainer.epochs"
    return [f"Without a GPU the image networks will take about {length}. Try {reduced} for less."]


def _measured_seconds_a_row(job: Job) -> float:
    import torch

    from simloss.training.building import build_network
    from simloss.training.devices import on_device

    if job.locations.offline:
        os.environ["SIMLOSS_OFFLINE"] = "1"  # models that fetch their own weights read this
    make_importable(job.import_paths)
    size = job.spec.model.image_size or 32
    shape = (job.spec.dataset.get("channels") or 3, size, size)
    images = torch.rand(32 if size <= 64 else 2, *shape)
    network = build_network(job.spec.model, shape, images[:2], outputs=10)
    mixed, seconds = job.spec.trainer and job.spec.trainer.precision == "bfloat16", []
    with on_device("cpu"):
        for _ in range(4):  # the first steps also set up
            started = time.process_time()
            with torch.autocast("cpu", torch.bfloat16, bool(mixed)):
                outputs = network(images)
            outputs.sum().backward()
            seconds.append(time.process_time() - started)
    return min(seconds) / len(images)


def _seconds_a_row(job: Job) -> float:
    model = job.spec.model
    if model.inputs == "image":
        seconds = _SECONDS_A_ROW["image"] * ((model.image_size or 32) / 32) ** 2
        return seconds / _GPU_SPEEDUP if job.uses_gpu else seconds
    width, depth = model.arguments.get("width"), model.arguments.get("depth")
    widths = [width] * depth if isinstance(width, int) and isinstance(depth, int) else width
    if model.trainer != "stacked" or not isinstance(widths, list):
        return _SECONDS_A_ROW[model.inputs]
    features = job.source.features or _stated(job).get("features") or _USUAL_FEATURES
    sizes = [features, *(width for width in widths if isinstance(width, int))]
    return 1e-6 + 1.5e-10 * sum(before * after for before, after in itertools.pairwise(sizes))


def _rows_shown(job: Job) -> float:
    trainer = job.spec.trainer
    assert trainer is not None
    return _fits(job) * _training_rows(job) * trainer.epochs * trainer.passes * job.spec.loss.views


def _fits(job: Job) -> int:
    protocol = job.spec.protocol
    searching = protocol.choosing_repeats
    return protocol.splits * (searching * len(job.spec.candidates) + protocol.repeats - searching)


def _training_rows(job: Job) -> float:
    protocol, stated = job.spec.protocol, _stated(job)
    rows: float = job.source.rows or stated.get("rows") or stated.get("images") or _USUAL_ROWS
    rows = min(rows, protocol.max_rows or rows)
    if protocol.scheme == "official":
        rows *= (1 - _USUAL_TEST_PART) * (1 - protocol.validation_fraction)
    else:
        rows *= 1 - protocol.test_fraction - protocol.validation_fraction
    return min(rows, protocol.max_train_rows or rows, job.spec.condition.rows or rows)


def _stated(job: Job) -> dict[str, int]:
    return job.spec.dataset.get("expect") or job.spec.dataset.get("expected") or {}
