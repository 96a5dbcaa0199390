"""The multi-class hinge loss (Weston and Watkins 1999)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label
from simloss.losses.settings import within


class HingeLoss(LogitLoss):
    """The sum over the wrong classes of max(0, margin - z_y + z_j), over K."""

    margin: Tensor

    def __init__(self, margin: float = 1.0) -> None:
        super().__init__(margin=within("margin", margin))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        shortfall = self.margin[..., None] - at_label(z, y)
        return ((z + shortfall.unsqueeze(-2)).relu() * (1 - y)).mean(-2)
