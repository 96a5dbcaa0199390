"""One run from its data to its scores: split, search, choose, and score the test rows once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
from threadpoolctl import threadpool_limits

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError, DivergedError
from simloss.metrics import Metric, choosing_metric, metric_of
from simloss.protocols.conditions import apply_condition, reached
from simloss.protocols.schemes import make_splits, split_warnings
from simloss.protocols.selection import at_edge, choose
from simloss.protocols.split import Split
from simloss.store.run import Choice, Score
from simloss.training.contract import Outcome, Resources, Trainer
from simloss.training.scoring import has_validation, score_outcomes

_EMBEDDING_SAMPLE = 500
_EMBEDDING_VALUES = 500 * 256  # wider embeddings get fewer rows


@dataclass
class Findings:
    """What a run adds to its config in the store."""

    device: str = "cpu"
    precision: str = "float64"
    eager: str = ""
    scores: list[Score] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


def train(
    spec: RunSpec, dataset: Dataset, resources: Resources, splits: list[Split] | None = None
) -> Findings:
    spec = replace(spec, metric=choosing_metric(spec.metric, dataset.task, len(dataset.classes)))
    metric = metric_of(spec)
    splits = [
        apply_condition(spec.condition, dataset, split, spec.seed)
        for split in splits or make_splits(spec.protocol, dataset, spec.seed)
    ]
    for split in splits:
        _check_metric(metric, dataset, split)
    shared_test = all(np.array_equal(split.test, splits[0].test) for split in splits)
    with threadpool_limits(1), _trainer(spec, dataset, splits, resources) as (trainer, device):
        search = trainer.search()
        choosing = search.scores[:, : spec.protocol.choosing_repeats]
        chosen = choose(choosing, metric, per_split=spec.protocol.select_per == "split")
        findings = Findings(device, trainer.precision)
        held_out = np.where(spec.protocol.holds_out, search.scores, np.nan)
        curves: dict[str, list[list[np.ndarray]]] = {}
        for split, candidate in zip(splits, chosen, strict=True):
            repeats = range(search.scores.shape[1])
            outcomes = [trainer.outcome(split.index, repeat, candidate) for repeat in repeats]
            _check_finite(split, outcomes, search.scores[split.index, :, candidate])
            scores, arrays = score_outcomes(
                spec, dataset, split, outcomes, device, shared_test=shared_test
            )
            findings.scores += scores
            findings.arrays |= arrays
            # The first fit stands for the run; picking the best would be choosing on test.
            if split.index == 0:
                findings.arrays |= _sample_arrays(dataset, split, outcomes[0])
            for name in outcomes[0].curves:
                curves.setdefault(name, []).append([outcome.curves[name] for outcome in outcomes])
            settings = spec.candidates[candidate]
            choice = Choice(
                split=split.index,
                settings=settings,
                epochs=[outcome.epoch for outcome in outcomes],
                held_out=float(held_out[split.index, :, candidate].mean()),
                at_edge=at_edge(settings, spec.candidates),
                train_rows=len(split.train),
                test_rows=len(split.test),
            )
            if facts := reached(spec.condition, dataset, split):
                choice["condition"] = facts
            findings.choices.append(choice)
    findings.eager = trainer.eager
    findings.warnings += split_warnings(spec.protocol, dataset, splits)
    findings.warnings += [*search.warnings, *_divergences(spec, choosing)]
    findings.arrays["held_out_scores"] = held_out.astype(np.float32)
    findings.arrays |= {
        f"curve_{name}": np.array(values, np.float32) for name, values in curves.items()
    }
    return findings


def _check_metric(metric: Metric, dataset: Dataset, split: Split) -> None:
    """A score that the held-out rows do not define would pass for a divergence."""
    name = metric.name
    if metric.scaled and not has_validation(split):
        raise ConfigError(
            f"metric={name} fits a temperature on the validation part, and this protocol has "
            f"none. Use protocol=fair, or metric={name.removesuffix('_scaled')}."
        )
    targets = split.seen_targets(dataset)
    if name in ("auc", "auc_scaled", "r2") and not all(
        np.ptp(targets[f.held_out]) for f in split.folds if len(f.held_out)
    ):
        raise ConfigError(
            f"metric={name} is not defined on the held-out rows of split {split.index}, whose "
            "targets are all equal. Choose by another metric, or hold out more rows."
        )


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

    device = resolve_device(resources.device if spec.uses_gpu(resources.device) else "cpu")
    with on_device(device):
        yield network_trainer(spec, dataset, splits, replace(resources, device=device)), device


def _divergences(spec: RunSpec, scores: np.ndarray) -> list[str]:
    return [
        f"Diverged and left out of the choice: {candidate} on split "
        + ", ".join(map(str, np.flatnonzero(lost)))
        for candidate, lost in zip(spec.candidates, np.isnan(scores).any(axis=1).T, strict=True)
        if lost.any()
    ]


def _check_finite(split: Split, outcomes: list[Outcome], scores: np.ndarray) -> None:
    if np.isnan(scores).any():
        raise DivergedError(
            f"On split {split.index}, the chosen candidate diverged with another seed. "
            "Lower trainer.lr, or let every seed choose: protocol.search_repeats=null."
        )
    if not all(np.isfinite(outcome.predictions).all() for outcome in outcomes):
        raise DivergedError(
            f"Some test predictions of split {split.index} are not finite. "
            "Look for extreme values in the data, or lower trainer.lr."
        )


def _sample_arrays(dataset: Dataset, split: Split, outcome: Outcome) -> dict[str, np.ndarray]:
    """One fit's kept model, and some of its test embeddings."""
    arrays = {f"model.{name}": part for name, part in outcome.model.items()}
    if outcome.embeddings is not None:
        rows, width = outcome.embeddings.shape
        count = min(rows, _EMBEDDING_SAMPLE, max(_EMBEDDING_VALUES // width, 100))
        sample = np.linspace(0, rows - 1, count).astype(int)
        embeddings = outcome.embeddings[sample]
        # float16 ends at 65,504, which an unbounded loss can exceed.
        scale = max(float(np.abs(embeddings).max()) / 60_000, 1.0)
        arrays["embeddings"] = (embeddings / scale).astype(np.float16)
        arrays["embedding_targets"] = dataset.targets[split.test][sample]
    return arrays
