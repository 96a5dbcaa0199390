"""What every data provider hands to the rest of simloss.

A data set's YAML names its `provider`, a module with two functions:

    locate(config, view, locations) -> Source    # quick and without torch: sweeps call it to plan
    load(config, view, locations) -> Dataset
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np

from simloss.config.spec import InputKind, Task
from simloss.errors import ConfigError
from simloss.locations import Locations

Config = dict[str, Any]  # a data set's YAML, of which each provider checks the keys that it reads


class Column(TypedDict):
    name: str
    kind: Literal["number", "date", "codes", "one_hot"]  # only the last gives several features
    categories: NotRequired[list[str]]
    unit: NotRequired[str]  # as the cells had it, such as "%"; "" for none


class Text(TypedDict):
    name: str
    extractor: str
    checksum: str  # of the extractor's files


class Schema(TypedDict):
    """JSON with which a new file is encoded like the one that was trained on."""

    target: str
    columns: list[Column]
    text: NotRequired[Text]  # a column whose embedding follows the other features
    order: NotRequired[list[str]]  # the names that an array's columns have
    match_case: NotRequired[bool]
    missing: NotRequired[list[str]]


@dataclass(frozen=True)
class View:
    """The form in which a model wants its samples."""

    kind: InputKind = "table"
    image_size: int | None = None
    similarity_features: bool = False  # whether the loss builds S


@dataclass(frozen=True)
class Source:
    """The data that a run would train on."""

    checksum: str  # of the content, never of a path
    task: Task
    origin: Literal["original", "stand-in"] = "original"
    note: str = ""  # for captions: how a stand-in differs, or what weakens the scores
    remarks: tuple[str, ...] = ()  # what was understood of a user's file, printed once a sweep
    rows: int | None = None  # where known before loading, to estimate a run's time
    features: int | None = None
    fixed_parts: bool = False


@dataclass(frozen=True)
class Dataset:
    # A float64 table (rows, features) with NaN for gaps, uint8 images (rows, channels, height,
    # width) that may be memory-mapped, or a collection of graphs.
    inputs: Any
    targets: np.ndarray  # int64 class numbers, or float64 values
    task: Task
    classes: list[str] = field(default_factory=list)  # of two, the positive class is number 1
    similarity_features: np.ndarray | None = None  # for S, where the inputs are no vectors
    parts: dict[str, np.ndarray] | None = None  # an official split: train, test, maybe validation
    fixed_parts: bool = False  # the user gave the parts, so every protocol obeys them
    components: int | None = None  # reduce a table to this many, fitted on the training part
    schema: Schema | None = None
    groups: np.ndarray | None = None  # int64, a number a row; a group's rows stay in one part
    times: np.ndarray | None = None  # float64, a value a row; later is larger, and ties occur
    originals: np.ndarray | None = None  # each row's first copy, with which it stays in one part
    noisy_targets: np.ndarray | None = None  # for training and validation; tests keep `targets`
    label_sets: dict[str, Callable[[], np.ndarray]] = field(default_factory=dict)  # other labels
    class_map: dict[int, int] | None = None  # the set's own map for asymmetric label noise

    @classmethod
    def of_labels(cls, inputs: Any, labels: list[str], part_of: list[str]) -> "Dataset":
        """From each row's class and, if the set has a split, its part."""
        classes, targets = np.unique(labels, return_inverse=True)
        parts = {part: np.flatnonzero(np.array(part_of) == part) for part in dict.fromkeys(part_of)}
        return cls(inputs, targets, "classification", classes.tolist(), parts=parts or None)


def locate(config: Config, view: View, locations: Locations) -> Source:
    return _provider(config, "locate")(config, view, locations)


def load(config: Config, view: View, locations: Locations) -> Dataset:
    return _provider(config, "load")(config, view, locations)


def _provider(config: Config, function: str) -> Any:
    try:
        return pkgutil.resolve_name(f"{config['provider']}:{function}")
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise ConfigError(
            f"The provider {config['provider']} cannot be used: {error}. It must be a module with "
            "`locate` and `load`, in the --config-dir folder or the working folder, or installed."
        ) from error
