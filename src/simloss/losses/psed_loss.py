"""The pure squared Euclidean distance: SED less its mean over all label permutations."""

import torch
from torch import Tensor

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
