"""The rescaled square loss for classification (Hui and Belkin 2021)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss
from simloss.losses.settings import within


class SquareLoss(LogitLoss):
    """[emphasis (z_y - target)² + the other logits' squares] / K; the paper's k and M."""

    emphasis: Tensor
    target: Tensor

    def __init__(self, emphasis: float = 1.0, target: float = 1.0) -> None:
        super().__init__(
            emphasis=within("emphasis", emphasis, above=True),
            target=within("target", target, above=True),
        )

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        weights = 1 + (self.emphasis[..., None, None] - 1) * y
        return (weights * (z - self.target[..., None, None] * y).square()).mean(-2)
