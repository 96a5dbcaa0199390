"""Label smoothing (Szegedy et al. 2016)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import within


class LabelSmoothingLoss(LogitLoss):
    """Cross-entropy against (1 - epsilon) y + epsilon / K."""

    epsilon: Tensor

    def __init__(self, epsilon: float = 0.1) -> None:
        super().__init__(epsilon=within("epsilon", epsilon, 0, 1))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        epsilon = self.epsilon[..., None, None]
        return -log_likelihoods(z, (1 - epsilon) * y + epsilon / z.shape[-2])
