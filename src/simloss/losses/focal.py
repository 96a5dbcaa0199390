"""The focal loss (Lin et al. 2017)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import within


class FocalLoss(LogitLoss):
    """(1 - p_y)^gamma CE."""

    gamma: Tensor

    def __init__(self, gamma: float = 2.0) -> None:
        super().__init__(gamma=within("gamma", gamma))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p = log_likelihoods(z, y)
        miss = (-log_p.expm1()).clamp_min(1e-12)  # at 0, a power below 1 has no gradient
        return -(self.gamma[..., None] * miss.log()).exp() * log_p
