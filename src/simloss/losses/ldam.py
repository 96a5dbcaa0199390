"""The label-distribution-aware margin loss (Cao et al. 2019), without deferred reweighting."""

import torch
from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import class_sizes, within


class LDAMLoss(LogitLoss):
    """CE with margin (n_min / n_y)^¼ taken off the label's cosine; logits are scale x cosines."""

    cosine_scale: Tensor  # asks for a cosine head
    margins: Tensor

    def __init__(
        self, class_counts: Tensor | list[int], margin: float = 0.5, scale: float = 30.0
    ) -> None:
        super().__init__(cosine_scale=within("scale", scale, above=True))
        sizes = class_sizes(class_counts)
        smallest = sizes[torch.as_tensor(class_counts) > 0].min()
        margins = within("margin", margin) * (smallest / sizes) ** 0.25
        self.register_buffer("margins", margins.float())

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return -log_likelihoods(z - y * (self.cosine_scale[..., None] * self.margins)[..., None], y)
