"""The logit-adjusted loss (Menon et al. 2021), at tau = 1 the balanced softmax (Ren 2020)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import class_sizes, within


class LogitAdjustedLoss(LogitLoss):
    """The cross-entropy of z + tau ln(the classes' shares). Predictions use z itself."""

    offsets: Tensor

    def __init__(self, class_counts: Tensor | list[int], tau: float = 1.0) -> None:
        super().__init__()
        sizes = class_sizes(class_counts)
        self.register_buffer("offsets", (within("tau", tau) * (sizes / sizes.sum()).log()).float())

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return -log_likelihoods(z + self.offsets[..., None], y)
