"""Normalised plus reverse cross-entropy, an active-passive loss (Ma et al. 2020)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label
from simloss.losses.settings import within


class ActivePassiveLoss(LogitLoss):
    """alpha ln p_y / Σ ln p_k + (total - alpha) RCE, where RCE is -log_zero (1 - p_y)."""

    alpha: Tensor
    reverse_weight: Tensor

    def __init__(self, alpha: float = 1.0, total: float = 2.0, log_zero: float = -4.0) -> None:
        beta = within("total", total, above=True) - within("alpha", alpha, 0, total)
        super().__init__(alpha=alpha, reverse_weight=beta * within("minus log_zero", -log_zero))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p = z.log_softmax(-2)
        own = at_label(log_p, y)
        normalised = own / log_p.sum(-2)
        return self.alpha[..., None] * normalised + self.reverse_weight[..., None] * (1 - own.exp())
