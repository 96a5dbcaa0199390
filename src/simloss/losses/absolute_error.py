"""The mean absolute error of the probabilities (Ghosh et al. 2017)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label
from simloss.losses.settings import within


class AbsoluteErrorLoss(LogitLoss):
    """scale (1 - p_y), which at a scale of 2 is the sum of |p - y| over the classes."""

    scale: Tensor

    def __init__(self, scale: float = 2.0) -> None:
        super().__init__(scale=within("scale", scale, above=True))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return self.scale[..., None] * (1 - at_label(z.softmax(-2), y))
