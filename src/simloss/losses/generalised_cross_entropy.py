"""The generalised cross-entropy (Zhang and Sabuncu 2018)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import within


class GeneralisedCrossEntropyLoss(LogitLoss):
    """(1 - p_y^q) / q: CE as q goes to 0, and half the absolute error at 1."""

    q: Tensor

    def __init__(self, q: float = 0.7) -> None:
        super().__init__(q=within("q", q, 0, 1, above=True))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        q = self.q[..., None]
        return -(q * log_likelihoods(z, y)).expm1() / q
