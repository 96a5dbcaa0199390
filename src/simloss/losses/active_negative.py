"""The active negative loss with cross-entropy (Ye et al. 2023)."""

import math

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label
from simloss.losses.settings import within

_LOG_FLOOR = math.log(1e-7)


class ActiveNegativeLoss(LogitLoss):
    """alpha ln p_y / Σ ln p_k + beta (1 - h_y / Σ h_k), where h = max(ln p - ln 1e-7, 0)."""

    alpha: Tensor
    beta: Tensor

    def __init__(self, alpha: float = 5.0, beta: float = 5.0) -> None:
        super().__init__(alpha=within("alpha", alpha), beta=within("beta", beta))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p = z.log_softmax(-2)
        heights = (log_p - _LOG_FLOOR).clamp_min(0)
        active = at_label(log_p, y) / log_p.sum(-2)
        negative = 1 - at_label(heights, y) / heights.sum(-2)
        return self.alpha[..., None] * active + self.beta[..., None] * negative
