"""The symmetric cross-entropy (Wang et al. 2019)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import within


class SymmetricCrossEntropyLoss(LogitLoss):
    """alpha CE + beta RCE. With `log_zero` for ln 0, the reverse CE is -log_zero (1 - p_y)."""

    alpha: Tensor
    reverse_weight: Tensor

    def __init__(self, alpha: float = 0.1, beta: float = 1.0, log_zero: float = -4.0) -> None:
        reverse_weight = within("beta", beta) * within("minus log_zero", -log_zero)
        super().__init__(alpha=within("alpha", alpha), reverse_weight=reverse_weight)

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p = log_likelihoods(z, y)
        return self.reverse_weight[..., None] * (1 - log_p.exp()) - self.alpha[..., None] * log_p
