"""The label-distribution-aware margin loss with deferred reweighting (Cao et al. 2019)."""

import math

import torch
from torch import Tensor

from simloss.losses.class_balanced import balanced_weights
from simloss.losses.kernels import full_precision
from simloss.losses.ldam import LDAMLoss
from simloss.losses.logit_loss import at_label, one_hot
from simloss.losses.settings import setting, within


class DeferredLDAMLoss(LDAMLoss):
    """LDAM, whose mean is weighted by class once the share `defer` of the epochs is over."""

    weights: Tensor
    start: Tensor

    def __init__(
        self,
        class_counts: Tensor | list[int],
        epochs: int,
        margin: float = 0.5,
        scale: float = 30.0,
        beta: float = 0.9999,
        defer: float = 0.8,
    ) -> None:
        super().__init__(class_counts, margin, scale)
        start = math.floor(round(within("defer", defer, 0, 1) * epochs, 6))
        self.register_buffer("start", setting(start))
        self.register_buffer("weights", balanced_weights(class_counts, beta))

    def forward(self, logits: Tensor, labels: Tensor, epoch: Tensor) -> Tensor:  # type: ignore[override]
        z = full_precision(logits).mT.contiguous()
        y = one_hot(labels, z.shape[-2]).to(z.dtype)
        by_class = torch.where((epoch >= self.start)[..., None], self.weights, 1.0)
        weights = at_label(by_class[..., None], y)
        return (weights * self.of_rows(z, y)).sum(-1) / weights.sum(-1)
