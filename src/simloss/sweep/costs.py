"""Guessing how long jobs take, to start the longest first and to warn of hours on a CPU."""

import itertools

from simloss.sweep.job import Job

_USUAL_ROWS, _USUAL_FEATURES = 2000, 20  # for a data set that does not state its size
_FIXED_SECONDS = 0.2  # loading, splitting, scoring and storing
# For one row in one epoch, on one core. Only their ratios need be about right.
_SECONDS_A_ROW = {"table": 5e-5, "graph": 1e-4, "image": 1e-3}
_GPU_SPEEDUP = 100  # of an image network


def guessed_seconds(job: Job) -> float:
    spec, rows = job.spec, _training_rows(job)
    if spec.trainer is None:
        return _FIXED_SECONDS + _fits(job) * max(spec.protocol.inner_folds, 1) * rows**2 * 1e-8
    return _FIXED_SECONDS + _rows_shown(job) * _seconds_a_row(job)


def cpu_advice(jobs: list[Job], workers: int) -> list[str]:
    return []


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
    return _fits(job) * _training_rows(job) * trainer.epochs * trainer.passes


def _fits(job: Job) -> int:
    return job.spec.protocol.splits * job.spec.protocol.repeats * len(job.spec.candidates)


def _training_rows(job: Job) -> float:
    protocol, stated = job.spec.protocol, _stated(job)
    rows: float = job.source.rows or stated.get("rows") or stated.get("images") or _USUAL_ROWS
    rows = min(rows, protocol.max_rows or rows) * (1 - protocol.test_fraction)
    return min(rows, protocol.max_train_rows or rows, job.spec.condition.rows or rows)


def _stated(job: Job) -> dict[str, int]:
    return job.spec.dataset.get("expect") or job.spec.dataset.get("expected") or {}
