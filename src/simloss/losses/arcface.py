"""The additive angular margin loss, ArcFace (Deng et al. 2019)."""

import math

import torch
from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, at_label, log_likelihoods
from simloss.losses.settings import within


class ArcFaceLoss(LogitLoss):
    """CE with `margin` radians added to the label's angle; logits are scale x cosines."""

    cosine_scale: Tensor  # asks for a cosine head
    margin: Tensor

    def __init__(self, margin: float = 0.5, scale: float = 64.0) -> None:
        super().__init__(
            margin=within("margin", margin, 0, math.pi / 2),
            cosine_scale=within("scale", scale, above=True),
        )

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        scale, margin = self.cosine_scale[..., None], self.margin[..., None]
        cos = at_label(z, y) / scale
        sin = (1 - cos.square()).clamp_min(1e-12).sqrt()  # acos has no gradient at ±1
        # Past an angle of pi the cosine would rise again, so a fixed margin takes over.
        moved = torch.where(
            cos >= -margin.cos(),
            cos * margin.cos() - sin * margin.sin(),
            cos - margin * margin.sin(),
        )
        return -log_likelihoods(z + y * (scale * (moved - cos)).unsqueeze(-2), y)
