"""The pure squared Euclidean distance: SED less its mean over all label permutations."""

import numpy as np
import torch
from torch import Tensor

from simloss.losses.gradients import compiled
from simloss.losses.gram import Gram, as_gram
from simloss.losses.kernels import SimilarityLoss


def psed(K: Tensor | Gram, labels: Tensor) -> Tensor:
    """Eq. 7 of Wang et al. (2025), whose diagonal cancels: (..., n, n) and (..., n) to (...)."""
    K = as_gram(K)
    within, count = K.same_class_pairs(torch.as_tensor(labels))
    pairs = max(K.rows * (K.rows - 1), 1)  # count / pairs is the chance that two rows share a class
    return -2 * within.addcmul(count, K.pairs(), value=-1 / pairs)


class PSEDLoss(SimilarityLoss):
    """PSED over n²."""

    def of_gram(self, K: Gram, labels: Tensor) -> Tensor:
        return psed(K, labels) / K.rows**2

    @staticmethod
    @compiled
    def gram_gradient(K: np.ndarray, labels: np.ndarray, gradient: np.ndarray) -> float:
        n, total, same_class = len(labels), 0.0, 0
        for i in range(n):
            for j in range(i):
                same_class += labels[i] == labels[j]
        chance, scale = 2 * same_class / max(n * (n - 1), 1), -2 / n**2
        for i in range(n):
            gradient[i, i] = 0
            for j in range(i):
                gradient[i, j] = gradient[j, i] = scale * ((labels[i] == labels[j]) - chance)
                total += 2 * gradient[i, j] * K[i, j]
        return total
