"""Informativeness (Brockmeier et al. 2017): how far K is from treating all pairs alike."""

import numpy as np
from torch import Tensor

from simloss.losses.gradients import compiled
from simloss.losses.gram import Gram, as_gram
from simloss.losses.kernels import SimilarityLoss


def informativeness(K: Tensor | Gram) -> Tensor:
    """The closed form in Eq. 1 of Wang et al. (2025), for a unit diagonal: (..., n, n) to (...)."""
    K = as_gram(K)
    n = K.rows
    if n == 1:
        return K.pairs()  # zero: without a pair there is nothing to tell apart
    mean = (K.pairs() + K.trace()) / n**2
    return K.squares() / n**2 - (mean * (n * mean - 2) + 1) / (n - 1)


class InformLoss(SimilarityLoss):
    """One minus the informativeness; it does not read the labels."""

    def of_gram(self, K: Gram, labels: Tensor) -> Tensor:
        return 1 - informativeness(K)

    @staticmethod
    @compiled
    def gram_gradient(K: np.ndarray, labels: np.ndarray, gradient: np.ndarray) -> float:
        n, mean, squares = len(labels), 0.0, 0.0
        if n == 1:
            gradient[0, 0] = 0
            return 1.0
        for i in range(n):
            for j in range(n):
                mean += K[i, j]
                squares += K[i, j] * K[i, j]
        mean /= n**2
        for i in range(n):
            for j in range(n):
                gradient[i, j] = 2 / n**2 * ((n * mean - 1) / (n - 1) - K[i, j])
        return 1 - squares / n**2 + (mean * (n * mean - 2) + 1) / (n - 1)
