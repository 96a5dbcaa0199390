"""Informativeness (Brockmeier et al. 2017): how far K is from treating all pairs alike."""

from torch import Tensor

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
