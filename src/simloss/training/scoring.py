"""One split's test outputs as they are stored, and their scores."""

import pkgutil

import numpy as np

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.metrics import METRICS, built_in_metrics
from simloss.metrics.calibration import fit_temperature
from simloss.metrics.own import own_metric
from simloss.metrics.scoring import draw_blocks, left_out_of_split, score_split
from simloss.protocols.split import Split
from simloss.store.run import Score
from simloss.training.contract import Outcome


def score_outcomes(
    spec: RunSpec,
    dataset: Dataset,
    split: Split,
    outcomes: list[Outcome],
    device: str,
    *,
    shared_test: bool,
) -> tuple[list[Score], dict[str, np.ndarray]]:
    """The scores of a split's repeats, and the arrays from which a reader can recompute them."""
    arrays = _outputs(dataset, split, outcomes, device)
    own = [own_metric(name, metric) for name, metric in spec.metrics.items()]
    metrics = [*built_in_metrics(dataset.task, len(dataset.classes)), *own]
    scores = []
    for repeat, values in enumerate(score_split(metrics, arrays)):
        outcome = outcomes[repeat]
        values |= outcome.measures
        if dataset.task == "classification":
            values |= _diagnostics(dataset, split, outcome, device)
        if spec.study:
            values |= pkgutil.resolve_name(spec.study)(spec, dataset, split, outcome)
        scores += [
            Score(split=split.index, repeat=repeat, metric=name, value=float(value))
            for name, value in values.items()
        ]
    if shared_test:
        arrays["test_blocks"] = _blocks(dataset, split.test)
        # A report cannot call the user's function.
        arrays |= {f"left_out.{metric.name}": left_out_of_split(metric, arrays) for metric in own}
    return scores, {f"{k}_{split.index}": v for k, v in _compact(dataset, arrays).items()}


def held_out_rows(split: Split) -> np.ndarray:
    return np.concatenate([fold.held_out for fold in split.folds])


def has_validation(split: Split) -> bool:
    rows = held_out_rows(split)
    return len(rows) > 0 and not np.isin(rows, split.test).any()


def _outputs(
    dataset: Dataset, split: Split, outcomes: list[Outcome], device: str
) -> dict[str, np.ndarray]:
    targets = dataset.targets[split.test]
    arrays = {"test_rows": split.test, "test_targets": targets}
    arrays["predictions"] = np.array([each.predictions for each in outcomes])
    if outcomes[0].last_predictions is not None:
        arrays["last_predictions"] = np.array([each.last_predictions for each in outcomes])
    if dataset.task == "regression":
        return arrays
    trained_on = dataset.targets[split.train]
    arrays["class_counts"] = np.bincount(trained_on, minlength=len(dataset.classes))
    if embeddings := [each.embeddings for each in outcomes if each.embeddings is not None]:
        from simloss.training.geometry import nearest_labels

        arrays["neighbours"] = np.array([nearest_labels(e, targets, device) for e in embeddings])
    if outcomes[0].probabilities is not None:
        # float16 would round most confident rows to 1, and leave their sums off by a thousandth.
        arrays["probabilities"] = np.array([each.probabilities for each in outcomes], np.float32)
        if has_validation(split):
            held_out = np.array([each.held_out_probabilities for each in outcomes], np.float32)
            labels = split.seen_targets(dataset)[held_out_rows(split)]
            arrays["temperatures"] = fit_temperature(labels, held_out)
    return arrays


def _diagnostics(dataset: Dataset, split: Split, outcome: Outcome, device: str) -> dict[str, float]:
    targets = dataset.targets[split.test]
    majority = np.bincount(split.seen_targets(dataset)[split.train]).argmax()
    values = {
        f"majority_{name}": float(METRICS[name](targets, np.full_like(targets, majority)))
        for name in ("accuracy", "balanced_accuracy")
    }
    if outcome.embeddings is not None:
        from simloss.training.geometry import geometry

        values |= geometry(outcome.embeddings, targets, device)
    return values


def _blocks(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """Rows of one period, one group or one original are not independent, so they share a block."""
    if dataset.times is not None:
        return draw_blocks(dataset.times[rows], in_order=True)
    units = dataset.originals if dataset.groups is None else dataset.groups
    return draw_blocks(rows if units is None else units[rows])


def _compact(dataset: Dataset, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    classes = len(dataset.classes)
    label = np.min_scalar_type(classes) if classes else np.dtype(np.float32)
    types = dict.fromkeys(["predictions", "last_predictions"], label)
    types["test_rows"] = np.min_scalar_type(arrays["test_rows"].max())
    if classes:
        types |= {"test_targets": label, "neighbours": np.min_scalar_type(-classes)}
    return {name: array.astype(types.get(name, array.dtype)) for name, array in arrays.items()}
