"""Normalised cross-entropy plus the asymmetric generalised cross-entropy (Zhou et al. 2021)."""

from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label
from simloss.losses.settings import within


class AsymmetricLoss(LogitLoss):
    """alpha ln p_y / Σ ln p_k + beta ((a + 1)^q - (a + p_y)^q) / q."""

    alpha: Tensor
    beta: Tensor
    a: Tensor
    q: Tensor

    def __init__(
        self, alpha: float = 1.0, beta: float = 4.0, a: float = 6.0, q: float = 1.5
    ) -> None:
        super().__init__(
            alpha=within("alpha", alpha),
            beta=within("beta", beta),
            a=within("a", a, above=True),
            q=within("q", q, above=True),
        )

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        log_p, a, q = z.log_softmax(-2), self.a[..., None], self.q[..., None]
        own = at_label(log_p, y)
        # torch.pow rounds differently with a member's place in a stack.
        asymmetric = ((q * (a + 1).log()).exp() - (q * (a + own.exp()).log()).exp()) / q
        return self.alpha[..., None] * own / log_p.sum(-2) + self.beta[..., None] * asymmetric
