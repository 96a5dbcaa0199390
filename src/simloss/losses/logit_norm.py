"""Logit normalisation (Wei et al. 2022)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import within


class LogitNormLoss(LogitLoss):
    """The cross-entropy of z / (temperature |z|)."""

    temperature: Tensor

    def __init__(self, temperature: float = 0.04) -> None:
        super().__init__(temperature=within("temperature", temperature, above=True))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        inverse_length = (z.square().sum(-2, keepdim=True) + 1e-14).rsqrt()
        return -log_likelihoods(z * (inverse_length / self.temperature[..., None, None]), y)
