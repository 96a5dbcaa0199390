"""Test scores from the arrays that a run stores for each split; docs/results.md lists them."""

from collections.abc import Iterable, Mapping
from functools import cache, partial

import numpy as np

from simloss.metrics import MEASURES
from simloss.metrics.calibration import apply_temperature
from simloss.metrics.predictions import SKIPPED
from simloss.metrics.records import Metric, Output

BLOCKS = 30
Arrays = Mapping[str, np.ndarray]


def score_split(metrics: Iterable[Metric], arrays: Arrays) -> list[dict[str, float]]:
    """For each repeat, every metric that one split's arrays define."""
    scores: list[dict[str, float]] = [{} for _ in arrays["predictions"]]
    outputs = cache(partial(_outputs, arrays))
    for metric in metrics:
        for found, output in zip(scores, outputs(metric.takes), strict=False):
            if not np.isnan(score := float(metric.function(arrays["test_targets"], output))):
                found[metric.name] = score
    return scores


def draw_blocks(units: np.ndarray, *, in_order: bool = False) -> np.ndarray:
    """Each test row's block, the same for every run. The rows of one unit stay together."""
    names, places = np.unique(units, return_inverse=True)
    if not in_order:
        places = np.random.default_rng(0).permutation(len(names))[places]
    return (places * min(BLOCKS, len(names)) // len(names)).astype(np.uint8)


def left_out_of_split(metric: Metric, arrays: Arrays) -> np.ndarray:
    """The mean score of one split's repeats without each block; empty if arrays are lacking."""
    if "test_targets" not in arrays or not len(outputs := _outputs(arrays, metric.takes)):
        return np.empty(0)
    targets = arrays["test_targets"]
    blocks = arrays["test_blocks"] if "test_blocks" in arrays else draw_blocks(arrays["test_rows"])
    if not blocks.any():
        return np.empty(0)
    kept = (np.flatnonzero(blocks != block) for block in range(blocks.max() + 1))
    return np.array(
        [metric.function(targets[rows], outputs.take(rows, axis=1)).mean() for rows in kept]
    )


def shares_test_part(arrays: Arrays) -> bool:
    """Whether all of a run's fits were tested on the same rows."""
    parts = [rows for name, rows in arrays.items() if name.startswith("test_rows_")]
    return bool(parts) and all(np.array_equal(rows, parts[0]) for rows in parts)


def left_out_scores(arrays: Arrays, name: str) -> np.ndarray | None:
    """A run's mean score without each block of its test rows, for the jackknife.

    None if its splits have different test rows. Empty if its arrays do not give this number.
    """
    if not shares_test_part(arrays):
        return None
    splits: dict[str, dict[str, np.ndarray]] = {}
    for key, array in arrays.items():
        kind, _, split = key.rpartition("_")
        if f"test_rows_{split}" in arrays:
            splits.setdefault(split, {})[kind] = array
    metric = MEASURES.get(name)
    scores = [
        left_out_of_split(metric, split)
        if isinstance(metric, Metric)
        else split.get(f"left_out.{name}", np.empty(0))  # a user's function ran in training
        for split in splits.values()
    ]
    return np.mean(scores, axis=0)


def _outputs(arrays: Arrays, output: Output) -> np.ndarray:
    """One for each repeat, or none."""
    if output == "scaled_probabilities" and "temperatures" in arrays:
        return apply_temperature(arrays["probabilities"], arrays["temperatures"])
    if output in ("head_predictions", "tail_predictions") and "class_counts" in arrays:
        by_size = np.argsort(-arrays["class_counts"], kind="stable")
        third = max(len(by_size) // 3, 1)
        classes = by_size[:third] if output == "head_predictions" else by_size[-third:]
        scored = np.isin(arrays["test_targets"], classes)
        return np.where(scored, arrays["predictions"].astype(np.int64), SKIPPED)
    return arrays.get(output, np.empty(0))
