"""How a network gets its batches, whatever the samples are."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.data.preprocessing import Preprocessing

# By name, since the feed of graphs needs an extra.
_FEEDS = {
    "table": "feed:TableFeed",
    "image": "image_feed:ImageFeed",
    "graph": "graph_feed:GraphFeed",
}


class Feed(ABC):
    """Its constructor fits whatever preprocessing there is on the training rows alone."""

    input_shape: tuple[int, ...]  # (features,), (channels, height, width) or (node features,)
    resident: Tensor | None = None  # every sample, where they lie on the device as one tensor

    def stream(self, batches: list[np.ndarray]) -> Iterator[Any]:
        """The samples of each array of rows."""
        assert self.resident is not None
        return (self.resident[torch.as_tensor(rows)] for rows in batches)

    def draw_changes(self, sizes: list[int], generator: np.random.Generator) -> np.ndarray | None:
        """The augmentation of batches of these sizes, a row for each sample."""
        return None

    def prepare(self, samples: Any, changes: Tensor | None = None) -> tuple[Any, Tensor | None]:
        """The encoder's input, and the (rows, d) features for S. It never waits for the host."""
        return samples, samples

    def batches(self, batches: list[np.ndarray]) -> Iterator[tuple[Any, Tensor | None]]:
        return map(self.prepare, self.stream(batches))

    @abstractmethod
    def state(self) -> dict[str, np.ndarray]:
        """The fitted preprocessing, for a kept model."""


class TableFeed(Feed):
    def __init__(
        self, spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device
    ) -> None:
        self.preprocessing = Preprocessing.fit(
            dataset.inputs[train],
            standardise=spec.protocol.standardise,
            components=dataset.components,
        )
        table = self.preprocessing(dataset.inputs)
        self.resident = torch.as_tensor(table, dtype=torch.float32).contiguous().to(device)
        self.input_shape = (self.resident.shape[1],)

    def state(self) -> dict[str, np.ndarray]:
        return {name: part for name, part in vars(self.preprocessing).items() if part is not None}


def make_feed(spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device) -> Feed:
    feed = pkgutil.resolve_name(f"simloss.training.{_FEEDS[spec.model.inputs]}")
    return feed(spec, dataset, train, device)
