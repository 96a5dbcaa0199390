"""Squentropy (Hui, Belkin and Wright 2023)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods


class SquentropyLoss(LogitLoss):
    """CE + the mean square of the wrong classes' logits."""

    def __init__(self) -> None:
        super().__init__()

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return (z.square() * (1 - y)).sum(-2) / (z.shape[-2] - 1) - log_likelihoods(z, y)
