"""The losses on constructed inputs: PSED's Figures 1 and 2, and GL's counter-example.

The paper does not give its matrices, so these are our own, built as it describes them.
"""

from typing import Any

import numpy as np

from simloss.data.dataset import Dataset, Source, View
from simloss.locations import Locations
from simloss.papers.gl.counter_example import primal_along_a_line

_GAMMAS = [1e6, 10.0, 1.0, 0.1, 0.01, 0.0]  # from the identity to all ones


def locate(config: dict[str, Any], view: View, locations: Locations) -> Source:
    return Source(checksum="constructed", task="classification")


def load(config: dict[str, Any], view: View, locations: Locations) -> Dataset:
    return Dataset(np.empty((0, 0)), np.empty(0, np.int64), "classification")


def arrays() -> dict[str, np.ndarray]:
    return _heterogeneity() | _bias() | primal_along_a_line()


def _adjacency(labels: np.ndarray) -> np.ndarray:
    return np.equal.outer(labels, labels).astype(np.float64)


def _heterogeneity() -> dict[str, np.ndarray]:
    """Three sets of three matrices; within a set the entries are the same and their places not."""
    from simloss.losses import informativeness, psed

    labels = np.repeat([0, 1, 2], 4)
    generator = np.random.default_rng(0)
    matrices = [_adjacency(labels), np.eye(12)]
    for sizes in ([4, 3, 5], [8, 4], [2] * 6):
        groups = np.repeat(np.arange(len(sizes)), sizes)
        orders = (np.roll(groups, 3), groups, generator.permutation(groups))
        matrices += [_adjacency(order) for order in orders]
    K, classes = _tensors(np.stack(matrices), labels)
    return {
        "figure1_matrices": K.numpy(),
        "figure1_informativeness": informativeness(K).numpy(),
        "figure1_psed": psed(K, classes).numpy(),
    }


def _bias() -> dict[str, np.ndarray]:
    """Gaussian kernels of unequal, overlapping classes."""
    from simloss.losses import psed, sed

    labels = np.repeat([0, 1, 2], [16, 8, 6])
    centres = np.array([[0.0, 0.0], [3.0, 0.0], [0.0, 3.0]])
    points = centres[labels] + np.random.default_rng(0).normal(size=(len(labels), 2))
    squared = np.square(points[:, None] - points).sum(-1)
    kernels = [np.exp(-gamma * squared) for gamma in _GAMMAS]
    K, classes = _tensors(np.stack([_adjacency(labels), *kernels]), labels)
    return {
        "figure2_matrices": K.numpy(),
        "figure2_gammas": np.array([np.nan, *_GAMMAS]),
        "figure2_sed": sed(K, classes).numpy(),
        "figure2_psed": psed(K, classes).numpy(),
    }


def _tensors(*arrays: np.ndarray) -> list[Any]:
    import torch

    return [torch.as_tensor(array) for array in arrays]
