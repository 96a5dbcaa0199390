"""The typed description of one run: all that decides its result."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat, NonNegativeInt, PositiveInt

from simloss.config.conditions import ConditionSpec
from simloss.config.search import Candidate, Grid, candidates
from simloss.config.validation import adapter, must_be

Task = Literal["classification", "regression"]
InputKind = Literal["table", "image", "graph"]
Takes = Literal["logits", "probabilities", "log_probabilities"]
# What a loss's constructor may ask for by name.
Fact = Literal["num_classes", "embedding_size", "class_counts", "num_samples", "epochs"]
Positive = Annotated[FiniteFloat, Field(gt=0)]
NonNegative = Annotated[FiniteFloat, Field(ge=0)]
Fraction = Annotated[float, must_be("between 0 and 1", lambda value: 0 < value < 1)]
Share = Annotated[float, Field(ge=0, le=1)]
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
    takes: Takes | None = None  # None is logits, unless the loss's trial says otherwise
    given: dict[str, Fact] = field(default_factory=dict)  # by constructor argument
    views: PositiveInt = 1  # how often a batch holds each of its rows


@dataclass(frozen=True)
class ProtocolSpec:
    name: str
    scheme: Literal["holdout", "folds", "predefined", "official"]
    splits: PositiveInt
    repeats: PositiveInt
    test_fraction: Fraction
    validation_fraction: Annotated[float, Field(ge=0, lt=1)]
    inner_folds: Annotated[NonNegativeInt, must_be("0, or 2 or more", lambda folds: folds != 1)]
    shuffle: bool
    standardise: bool
    standardise_targets: bool
    select_on: Literal["validation", "test"]
    select_per: Literal["split", "run"]
    epoch: Literal["best", "last"]
    max_rows: PositiveInt | None = None
    max_train_rows: PositiveInt | None = None
    trials: PositiveInt | None = None  # random candidates, in place of the whole grid
    search_repeats: PositiveInt | None = None  # the repeats that choose a candidate; None is all
    test_curve: bool = False  # whether to store the test score of every epoch

    @property
    def choosing_repeats(self) -> int:
        return min(self.search_repeats or self.repeats, self.repeats)

    @property
    def holds_out(self) -> bool:
        """Whether any rows are there to choose settings and epochs on."""
        return bool(self.validation_fraction or self.inner_folds or self.select_on == "test")


@dataclass(frozen=True)
class AugmentSpec:
    """All but `flip` are drawn uniformly between minus and plus their value."""

    flip: Share | bool = 0.0  # the chance of mirroring left and right
    crop: NonNegativeInt = 0  # pixels of padding, before a crop to the original size
    rotation: Annotated[float, Field(ge=0, le=180)] = 0.0  # degrees
    shift: Share = 0.0  # a share of the side, drawn for each axis
    zoom: Annotated[float, Field(ge=0, le=0.9)] = 0.0  # the size is multiplied by 1 + the draw
    brightness: Share = 0.0  # the pixels are multiplied by 1 + the draw


@dataclass(frozen=True)
class TrainerSpec:
    epochs: PositiveInt
    batch_size: PositiveInt | None  # None is the whole training part
    optimizer: Literal["adam", "adamw", "sgd"]
    betas: Betas
    momentum: NonNegative
    precision: Literal["float32", "bfloat16", "auto"]  # auto is bfloat16 on a GPU that has it
    augment: dict[str, Any] = field(default_factory=dict)  # keys of AugmentSpec
    passes: PositiveInt = 1  # how often an epoch shows each training sample
    schedule: Literal["constant", "cosine", "step"] = "constant"
    warmup_epochs: NonNegativeInt = 0
    clip_norm: Positive | None = None
    nesterov: bool = False
    final_lr_factor: Share = 0.0  # where the cosine ends, as a share of the learning rate
    compile: bool = False  # whether to pass the encoder through torch.compile


@dataclass(frozen=True)
class MetricSpec:
    """A user's own metric."""

    target: str
    higher_is_better: bool
    tasks: list[Task] = field(default_factory=lambda: ["classification"])
    margin: NonNegative = 0.01
    relative: bool = False  # whether gains and the margin are shares of the baseline's score
    takes: Literal["predictions", "probabilities"] = "predictions"
    label: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class RunSpec:
    dataset: dict[str, Any]  # the data set's YAML, which its provider reads
    model: ModelSpec
    loss: LossSpec
    protocol: ProtocolSpec
    trainer: TrainerSpec | None  # None for estimators
    grid: Grid
    metric: str  # what candidates and epochs are chosen by
    seed: NonNegativeInt
    keep_model: bool = False
    study: str | None = None  # a function whose measurements are stored with the run
    condition: ConditionSpec = field(default_factory=ConditionSpec)
    metrics: dict[str, MetricSpec] = field(default_factory=dict)  # the user's own, by name

    @property
    def candidates(self) -> list[Candidate]:
        return candidates(self.grid, self.protocol.trials, self.seed)

    @property
    def merged_layers(self) -> int:
        """In how many layers alike nodes share a row. That could change a user's encoder."""
        layers: Any = self.model.arguments.get("layers")
        is_gin = self.model.target == "simloss.models.gin.GIN" and type(layers) is int
        return layers if is_gin and self.dataset.get("merge_nodes", True) else 0

    def uses_gpu(self, device: str) -> bool:
        """Under device=auto only image networks do: the others are faster on the cores."""
        if self.trainer is None or device == "cpu":
            return False
        return device != "auto" or self.model.inputs == "image"


def spec_from_dict(config: object) -> RunSpec:
    """Undo `dataclasses.asdict`, as for a stored run's config."""
    return adapter(RunSpec).validate_python(config)
