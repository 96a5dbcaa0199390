"""The squared Euclidean distance between K and the class adjacency (Wang et al. 2025)."""

import torch
from torch import Tensor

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
