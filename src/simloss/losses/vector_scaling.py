"""The vector-scaling loss (Kini et al. 2021)."""

from torch import Tensor

from simloss.losses.logit_adjusted import LogitAdjustedLoss
from simloss.losses.settings import class_sizes, within


class VectorScalingLoss(LogitAdjustedLoss):
    """The cross-entropy of z (n_k / n_max)^gamma + tau ln(n_k / n). Predictions use z itself."""

    factors: Tensor

    def __init__(
        self, class_counts: Tensor | list[int], gamma: float = 0.2, tau: float = 1.2
    ) -> None:
        super().__init__(class_counts, tau)
        sizes = class_sizes(class_counts)
        self.register_buffer("factors", ((sizes / sizes.max()) ** within("gamma", gamma)).float())

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return super().of_rows(z * self.factors[..., None], y)
