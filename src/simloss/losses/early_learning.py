"""Early-learning regularisation (Liu et al. 2020)."""

import torch
from torch import Tensor

from simloss.losses.kernels import full_precision
from simloss.losses.logit_loss import LogitLoss, log_likelihoods, one_hot
from simloss.losses.settings import within


class EarlyLearningLoss(LogitLoss):
    """CE + strength ln(1 - <t, p>), where t is a moving average of the row's own p."""

    strength: Tensor
    beta: Tensor
    averages: Tensor  # (..., samples, K)

    def __init__(
        self, num_samples: int, num_classes: int, strength: float = 3.0, beta: float = 0.7
    ) -> None:
        super().__init__(strength=within("strength", strength), beta=within("beta", beta, 0, 1))
        self.register_buffer("averages", torch.zeros(num_samples, num_classes))

    def forward(self, logits: Tensor, labels: Tensor, index: Tensor) -> Tensor:  # type: ignore[override]
        z = full_precision(logits).mT.contiguous()
        p, beta = z.softmax(-2).clamp(1e-4, 1 - 1e-4), self.beta[..., None, None]
        places = index.unsqueeze(-1).expand_as(logits)
        averages = beta * self.averages.gather(-2, places).mT + (1 - beta) * p.detach()
        self.averages.scatter_(-2, places, averages.mT.to(self.averages.dtype))
        penalty = self.strength[..., None] * (1 - (p * averages).sum(-2)).log()
        return (penalty - log_likelihoods(z, one_hot(labels, z.shape[-2]))).mean(-1)
