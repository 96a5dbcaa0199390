"""The typed description of one run: all that decides its result."""

import itertools
from dataclasses import dataclass, field
from typing import Any, Literal

Task = Literal["classification", "regression"]
InputKind = Literal["table", "image", "graph"]
Candidate = dict[str, float]


@dataclass(frozen=True)
class ModelSpec:
    name: str
    target: str  # the encoder's or the estimator's class
    trainer: Literal["stacked", "loop", "estimator"]
    inputs: InputKind
    tasks: list[Task]
    arguments: dict[str, Any] = field(default_factory=dict)
    image_size: int | None = None


@dataclass(frozen=True)
class LossSpec:
    name: str
    target: str
    kind: Literal["objective", "similarity", "logits"]
    tasks: list[Task]
    knob: str | None  # the setting that reaches the loss as `batch.knob`
    arguments: dict[str, Any] = field(default_factory=dict)
    coupling: Literal["joint", "detached"] | None = None
    search: list[str] = field(default_factory=list)  # constructor arguments that are in the grid
    label: str | None = None  # for tables; no part of the key


@dataclass(frozen=True)
class ProtocolSpec:
    name: str
    scheme: Literal["holdout", "folds", "predefined"]
    splits: int
    repeats: int
    test_fraction: float
    validation_fraction: float
    inner_folds: int
    shuffle: bool
    standardise: bool
    standardise_targets: bool
    select_on: Literal["validation", "test"]
    select_per: Literal["split", "run"]
    epoch: Literal["best", "last"]
    max_rows: int | None = None
    max_train_rows: int | None = None


@dataclass(frozen=True)
class TrainerSpec:
    epochs: int
    batch_size: int | None  # None is the whole training part
    optimizer: Literal["adam", "adamw", "sgd"]
    betas: list[float]
    momentum: float
    precision: Literal["float32", "bfloat16"]
    augment: dict[str, float] = field(default_factory=dict)
    passes: int = 1  # how often an epoch shows each training sample
    schedule: Literal["constant", "cosine", "step"] = "constant"
    warmup_epochs: int = 0
    clip_norm: float | None = None


@dataclass(frozen=True)
class ConditionSpec:
    """What is done to the training and validation parts."""

    name: str = "clean"
    noise: float = 0.0  # the share of labels that are flipped
    pairs: bool = False  # whether a label flips to the next class only
    imbalance: float | None = None  # the largest class over the smallest
    rows: int | None = None  # training rows


@dataclass(frozen=True)
class RunSpec:
    dataset: dict[str, Any]  # the data set's YAML, which its provider reads
    model: ModelSpec
    loss: LossSpec
    protocol: ProtocolSpec
    trainer: TrainerSpec | None  # None for estimators
    grid: dict[str, list[float]]  # each searched setting's values, such as lr, C or gamma_s
    metric: str  # what candidates and epochs are chosen by
    seed: int
    keep_model: bool = False
    study: str | None = None  # a function whose measurements are stored with the run
    condition: ConditionSpec = field(default_factory=ConditionSpec)

    @property
    def candidates(self) -> list[Candidate]:
        """Every combination of the grid; the last setting changes fastest."""
        combinations = itertools.product(*self.grid.values())
        return [dict(zip(self.grid, values, strict=True)) for values in combinations]
