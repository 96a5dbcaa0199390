"""Poly-1 (Leng et al. 2022)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import within


class Poly1Loss(LogitLoss):
    """CE + epsilon (1 - p_y), which below epsilon = -1 would reward a wrong answer."""

    epsilon: Tensor

    def __init__(self, epsilon: float = 2.0) -> None:
        super().__init__(epsilon=within("epsilon", epsilon, -1))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p = log_likelihoods(z, y)
        return self.epsilon[..., None] * (1 - log_p.exp()) - log_p
