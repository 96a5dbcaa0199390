"""Cross-entropy of the epsilon-softmax, plus the absolute error (Wang et al. 2024)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label, one_hot
from simloss.losses.settings import within


class EpsilonSoftmaxLoss(LogitLoss):
    """-alpha ln u_y + 2 beta (1 - p_y), where u = (p + m onehot(argmax p)) / (m + 1)."""

    alpha: Tensor
    beta: Tensor
    m: Tensor

    def __init__(self, alpha: float = 0.01, beta: float = 5.0, m: float = 1e5) -> None:
        super().__init__(alpha=within("alpha", alpha), beta=within("beta", beta), m=within("m", m))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        own, m = at_label(z.softmax(-2), y), self.m[..., None]
        predicted = at_label(one_hot(z.argmax(-2), z.shape[-2]), y)
        sharpened = ((own + m * predicted) / (m + 1)).clamp_min(1e-8)
        return 2 * self.beta[..., None] * (1 - own) - self.alpha[..., None] * sharpened.log()
