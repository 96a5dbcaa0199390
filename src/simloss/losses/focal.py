"""The focal loss (Lin et al. 2017)."""

import torch
from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import within


class FocalLoss(LogitLoss):
    """(1 - p_y)^gamma CE. With `detach` the factor only weighs, and gets no gradient."""

    gamma: Tensor
    detach: Tensor

    def __init__(self, gamma: float = 2.0, detach: bool = False) -> None:
        super().__init__(gamma=within("gamma", gamma), detach=detach)

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p = log_likelihoods(z, y)
        miss = (-log_p.expm1()).clamp_min(1e-12)  # at 0, a power below 1 has no gradient
        factor = (self.gamma[..., None] * miss.log()).exp()
        return -torch.where(self.detach[..., None] > 0, factor.detach(), factor) * log_p
