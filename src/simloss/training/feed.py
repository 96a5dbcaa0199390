"""How the training loop gets its batches, whatever the samples are."""

import importlib
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import torch

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset

_FEEDS = {"table": "TableFeed", "image": "ImageFeed", "graph": "GraphFeed"}


class Feed(Protocol):
    input_shape: tuple[int, ...]  # (features,), (channels, height, width) or (node features,)

    def __init__(
        self, spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device
    ) -> None:
        """Fit whatever preprocessing there is on the `train` rows alone."""

    def batches(
        self, batches: list[np.ndarray], augment: np.random.Generator | None = None
    ) -> Iterator[tuple[Any, torch.Tensor | None]]:
        """For each array of rows: the encoder's input and the (rows, d) features for S."""

    def state(self) -> dict[str, np.ndarray]:
        """The fitted preprocessing, for a kept model."""


def make_feed(spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device) -> Feed:
    kind = spec.model.inputs
    module = importlib.import_module(f"simloss.training.{kind}_feed")
    return getattr(module, _FEEDS[kind])(spec, dataset, train, device)
