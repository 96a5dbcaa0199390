"""One run from its data to its scores: split, search, choose, and score the test rows once."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypedDict

import numpy as np
from threadpoolctl import threadpool_limits

from simloss import metrics
from simloss.config.spec import Candidate, RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import DivergedError
from simloss.protocols.schemes import make_splits
from simloss.protocols.selection import at_edge, choose
from simloss.protocols.split import Split
from simloss.training.contract import Outcome, Resources, Trainer

_EMBEDDING_SAMPLE = 500
_EMBEDDING_VALUES = 500 * 256  # wider embeddings get fewer rows


class Score(TypedDict):
    split: int
    repeat: int
    metric: str
    value: float


class Choice(TypedDict):
    split: int
    settings: Candidate
    epochs: list[int | None]  # of each repeat
    held_out: float
    at_edge: list[str]
    train_rows: int
    test_rows: int


@dataclass
class Findings:
    """What a run adds to its config in the store."""

    device: str = "cpu"
    scores: list[Score] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


def train(
    spec: RunSpec, dataset: Dataset, resources: Resources, splits: list[Split] | None = None
) -> Findings:
    spec = replace(
        spec, metric=metrics.choosing_metric(spec.metric, dataset.task, len(dataset.classes))
    )
    splits = splits or make_splits(spec.protocol, dataset, spec.seed)
    with threadpool_limits(1), _trainer(spec, dataset, splits, resources) as (trainer, device):
        search = trainer.search()
        chosen = choose(search.scores, spec.metric, per_split=spec.protocol.select_per == "split")
        findings = Findings(device, warnings=[*search.warnings, *_divergences(spec, search.scores)])
        findings.arrays["held_out_scores"] = search.scores.astype(np.float32)
        curves: dict[str, list[list[np.ndarray]]] = {}
        for split, candidate in zip(splits, chosen, strict=True):
            repeats = range(search.scores.shape[1])
            outcomes = [trainer.outcome(split.index, repeat, candidate) for repeat in repeats]
            _score(findings, spec, dataset, split, outcomes)
            _keep_arrays(findings, dataset, split, outcomes)
            for name in outcomes[0].curves:
                curves.setdefault(name, []).append([outcome.curves[name] for outcome in outcomes])
            findings.choices.append(
                {
                    "split": split.index,
                    "settings": spec.candidates[candidate],
                    "epochs": [outcome.epoch for outcome in outcomes],
                    "held_out": float(search.scores[split.index, :, candidate].mean()),
                    "at_edge": at_edge(spec.candidates[candidate], spec.grid),
                    "train_rows": len(split.train),
                    "test_rows": len(split.test),
                }
            )
    findings.arrays |= {
        f"curve_{name}": np.array(values, np.float32) for name, values in curves.items()
    }
    return findings


@contextmanager
def _trainer(
    spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
) -> Iterator[tuple[Trainer, str]]:
    if spec.model.trainer == "estimator":
        from simloss.training.estimators import EstimatorTrainer

        yield EstimatorTrainer(spec, dataset, splits, resources), "cpu"
        return
    from simloss.training.devices import on_device, resolve_device
    from simloss.training.networks import network_trainer

    device = resolve_device(resources.device)
    with on_device(device):
        yield network_trainer(spec, dataset, splits, replace(resources, device=device)), device


def _divergences(spec: RunSpec, scores: np.ndarray) -> list[str]:
    return [
        f"Diverged and left out of the choice: {candidate} on split "
        + ", ".join(map(str, np.flatnonzero(lost)))
        for candidate, lost in zip(spec.candidates, np.isnan(scores).any(axis=1).T, strict=True)
        if lost.any()
    ]


def _score(
    findings: Findings, spec: RunSpec, dataset: Dataset, split: Split, outcomes: list[Outcome]
) -> None:
    targets = dataset.targets[split.test]
    names = metrics.metrics_for(dataset.task, len(dataset.classes))
    for repeat, outcome in enumerate(outcomes):
        if not np.isfinite(outcome.predictions).all():
            raise DivergedError(
                f"Some test predictions of split {split.index} are not finite. "
                "Look for extreme values in the data, or lower trainer.lr."
            )
        values: dict[str, float | np.ndarray] = {
            n: metrics.METRICS[n](targets, outcome.predictions) for n in names
        }
        values |= outcome.measures
        if dataset.task == "classification":
            majority = np.full_like(targets, np.bincount(dataset.targets[split.train]).argmax())
            values["majority_accuracy"] = metrics.accuracy(targets, majority)
            values["majority_balanced_accuracy"] = metrics.balanced_accuracy(targets, majority)
            if outcome.embeddings is not None:
                from simloss.training.geometry import geometry

                values |= geometry(outcome.embeddings, targets, findings.device)
        if spec.study:
            values |= pkgutil.resolve_name(spec.study)(spec, dataset, split, outcome)
        findings.scores += [
            {"split": split.index, "repeat": repeat, "metric": name, "value": float(value)}
            for name, value in values.items()
        ]


def _keep_arrays(
    findings: Findings, dataset: Dataset, split: Split, outcomes: list[Outcome]
) -> None:
    classifies = dataset.task == "classification"
    predictions = np.stack([outcome.predictions for outcome in outcomes])
    arrays = findings.arrays
    arrays[f"test_rows_{split.index}"] = split.test.astype(np.min_scalar_type(split.test.max()))
    dtype = np.min_scalar_type(len(dataset.classes)) if classifies else np.float32
    arrays[f"predictions_{split.index}"] = predictions.astype(dtype)
    if split.index > 0:
        return
    # The first split's first fit stands for the run; picking the best would be choosing on test.
    first = outcomes[0]
    arrays |= {f"model.{name}": part for name, part in first.model.items()}
    if first.embeddings is not None:
        rows, width = first.embeddings.shape
        count = min(rows, _EMBEDDING_SAMPLE, max(_EMBEDDING_VALUES // width, 100))
        sample = np.linspace(0, rows - 1, count).astype(int)
        embeddings = first.embeddings[sample]
        # float16 ends at 65,504, which an unbounded loss can exceed.
        scale = max(float(np.abs(embeddings).max()) / 60_000, 1.0)
        arrays["embeddings"] = (embeddings / scale).astype(np.float16)
        arrays["embedding_targets"] = dataset.targets[split.test][sample]
