"""Guessing how long a job takes, to start the longest first."""

import itertools

from simloss.sweep.job import Job

_USUAL_ROWS, _USUAL_FEATURES = 2000, 20  # for a data set that does not state its size
_FIXED_SECONDS = 0.2  # loading, splitting, scoring and storing
# For one row in one epoch, on one core. Only their ratios need be about right.
_SECONDS_A_ROW = {"table": 5e-5, "graph": 1e-4, "image": 1e-3}


def longest_first(jobs: list[Job]) -> list[Job]:
    return sorted(jobs, key=guessed_seconds, reverse=True)


def guessed_seconds(job: Job) -> float:
    spec, protocol = job.spec, job.spec.protocol
    stated = (spec.dataset.get("expect") or {}) | (spec.dataset.get("expected") or {})
    rows = job.source.rows or stated.get("rows") or stated.get("images") or _USUAL_ROWS
    rows = min(rows, protocol.max_rows or rows) * (1 - protocol.test_fraction)
    rows = min(rows, protocol.max_train_rows or rows, spec.condition.rows or rows)
    fits = protocol.splits * protocol.repeats * len(spec.candidates)
    if spec.trainer is None:
        return _FIXED_SECONDS + fits * max(protocol.inner_folds, 1) * rows**2 * 1e-8
    shown = fits * rows * spec.trainer.epochs * spec.trainer.passes
    width, depth = (spec.model.arguments.get(name) for name in ("width", "depth"))
    widths = [width] * depth if isinstance(width, int) and isinstance(depth, int) else width
    if spec.model.trainer != "stacked" or not isinstance(widths, list):
        return _FIXED_SECONDS + shown * _SECONDS_A_ROW[spec.model.inputs]
    features = job.source.features or stated.get("features") or _USUAL_FEATURES
    sizes = [features, *(w for w in widths if isinstance(w, int))]
    weights = sum(before * after for before, after in itertools.pairwise(sizes))
    return _FIXED_SECONDS + shown * (1e-6 + weights * 1.5e-10)
