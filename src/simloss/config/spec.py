"""The typed description of one run: all that decides its result."""

import itertools
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat, NonNegativeInt, PositiveInt

from simloss.config.validation import adapter, must_be

Task = Literal["classification", "regression"]
InputKind = Literal["table", "image", "graph"]
Candidate = dict[str, float]
Positive = Annotated[FiniteFloat, Field(gt=0)]
NonNegative = Annotated[FiniteFloat, Field(ge=0)]
Fraction = Annotated[float, must_be("between 0 and 1", lambda value: 0 < value < 1)]
Betas = Annotated[
    list[NonNegative], must_be("two numbers below 1", lambda b: len(b) == 2 and max(b) < 1)
]


@dataclass(frozen=True)
class ModelSpec:
    name: str
    target: str  # the encoder's or the estimator's class
    trainer: Literal["stacked", "loop", "estimator"]
    inputs: InputKind
    tasks: list[Task]
    arguments: dict[str, Any] = field(default_factory=dict)
    image_size: PositiveInt | None = None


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
    needs_features: bool = False  # whether graphs must be given vectors, for `batch.features`
    kind_stated: bool = False  # false where `kind` is only the default


@dataclass(frozen=True)
class ProtocolSpec:
    name: str
    scheme: Literal["holdout", "folds", "predefined"]
    splits: PositiveInt
    repeats: PositiveInt
    test_fraction: Fraction
    validation_fraction: Fraction
    inner_folds: Annotated[NonNegativeInt, must_be("0, or 2 or more", lambda folds: folds != 1)]
    shuffle: bool
    standardise: bool
    standardise_targets: bool
    select_on: Literal["validation", "test"]
    select_per: Literal["split", "run"]
    epoch: Literal["best", "last"]
    max_rows: PositiveInt | None = None
    max_train_rows: PositiveInt | None = None


@dataclass(frozen=True)
class TrainerSpec:
    epochs: PositiveInt
    batch_size: PositiveInt | None  # None is the whole training part
    optimizer: Literal["adam", "adamw", "sgd"]
    betas: Betas
    momentum: NonNegative
    precision: Literal["float32", "bfloat16"]
    augment: dict[str, float | bool] = field(default_factory=dict)
    passes: PositiveInt = 1  # how often an epoch shows each training sample
    schedule: Literal["constant", "cosine", "step"] = "constant"
    warmup_epochs: NonNegativeInt = 0
    clip_norm: Positive | None = None


@dataclass(frozen=True)
class ConditionSpec:
    """What is done to the training and validation parts."""

    name: str = "clean"
    noise: FiniteFloat = 0.0  # the share of labels that are flipped
    pairs: bool = False  # whether a label flips to the next class only
    imbalance: FiniteFloat | None = None  # the largest class over the smallest
    rows: int | None = None  # training rows


@dataclass(frozen=True)
class RunSpec:
    dataset: dict[str, Any]  # the data set's YAML, which its provider reads
    model: ModelSpec
    loss: LossSpec
    protocol: ProtocolSpec
    trainer: TrainerSpec | None  # None for estimators
    grid: dict[str, list[Any]]  # each searched setting's values; only a loss's may be no floats
    metric: str  # what candidates and epochs are chosen by
    seed: NonNegativeInt
    keep_model: bool = False
    study: str | None = None  # a function whose measurements are stored with the run
    condition: ConditionSpec = field(default_factory=ConditionSpec)

    @property
    def candidates(self) -> list[Candidate]:
        """Every combination of the grid; the last setting changes fastest."""
        combinations = itertools.product(*self.grid.values())
        return [dict(zip(self.grid, values, strict=True)) for values in combinations]


def spec_from_dict(config: object) -> RunSpec:
    """Undo `dataclasses.asdict`, as for a stored run's config."""
    return adapter(RunSpec).validate_python(config)
