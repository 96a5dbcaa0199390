"""The squared Euclidean distance between K and the class adjacency (Wang et al. 2025)."""

import numpy as np
import torch
from torch import Tensor

from simloss.losses.gradients import compiled
from simloss.losses.gram import Gram, as_gram
from simloss.losses.kernels import SimilarityLoss


def sed(K: Tensor | Gram, labels: Tensor) -> Tensor:
    """Eq. 2, ||K - YY'||²: (..., n, n) and (..., n) to (...)."""
    K = as_gram(K)
    within, count = K.same_class_pairs(torch.as_tensor(labels))
    return K.squares() + count + K.rows - 2 * (within + K.trace())


class SEDLoss(SimilarityLoss):
    """SED over n²."""

    def of_gram(self, K: Gram, labels: Tensor) -> Tensor:
        return sed(K, labels) / K.rows**2

    @staticmethod
    @compiled
    def gram_gradient(K: np.ndarray, labels: np.ndarray, gradient: np.ndarray) -> float:
        n, total = len(labels), 0.0
        for i in range(n):
            for j in range(n):
                error = K[i, j] - (labels[i] == labels[j])
                gradient[i, j] = 2 / n**2 * error
                total += error * error
        return total / n**2
