"""The confidence penalty (Pereyra et al. 2017)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss
from simloss.losses.settings import within


class ConfidencePenaltyLoss(LogitLoss):
    """CE - beta x the entropy of p."""

    beta: Tensor

    def __init__(self, beta: float = 0.5) -> None:
        super().__init__(beta=within("beta", beta))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p = z.log_softmax(-2)
        return (log_p * (self.beta[..., None, None] * log_p.exp() - y)).sum(-2)
