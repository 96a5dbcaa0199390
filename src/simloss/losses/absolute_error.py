"""The mean absolute error of the probabilities (Ghosh et al. 2017)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label


class AbsoluteErrorLoss(LogitLoss):
    """The sum of |p - y| over the classes, which is 2 (1 - p_y)."""

    def __init__(self) -> None:
        super().__init__()

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return 2 * (1 - at_label(z.softmax(-2), y))
