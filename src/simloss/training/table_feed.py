"""Batches of table rows."""

from collections.abc import Iterator

import numpy as np
import torch

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.data.preprocessing import Preprocessing


class TableFeed:
    def __init__(
        self, spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device
    ) -> None:
        self.preprocessing = Preprocessing.fit(
            dataset.inputs[train],
            standardise=spec.protocol.standardise,
            components=dataset.components,
        )
        table = self.preprocessing(dataset.inputs)
        self.table = torch.as_tensor(table, dtype=torch.float32).contiguous().to(device)
        self.input_shape: tuple[int, ...] = (self.table.shape[1],)

    def batches(
        self, batches: list[np.ndarray], augment: np.random.Generator | None = None
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        rows = torch.as_tensor(np.concatenate(batches), device=self.table.device)
        for batch in self.table[rows].split([len(batch) for batch in batches]):
            yield batch, batch

    def state(self) -> dict[str, np.ndarray]:
        return {name: part for name, part in vars(self.preprocessing).items() if part is not None}
