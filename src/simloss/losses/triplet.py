"""The batch-hard triplet loss (Hermans et al. 2017)."""

import torch
from torch import Tensor, nn

from simloss.losses.kernels import full_precision, inner_products, unit_rows, without_autocast
from simloss.losses.settings import setting, within


class TripletLoss(nn.Module):
    """max(0, margin + the farthest positive - the nearest negative), among unit-length rows.

    (..., n, d) embeddings and (..., n) labels to (...): the mean over the anchors that have both.
    """

    stackable = True
    margin: Tensor

    def __init__(self, margin: float = 0.2) -> None:
        super().__init__()
        self.register_buffer("margin", setting(within("margin", margin)))

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        with without_autocast(embeddings):
            cosines = inner_products(unit_rows(full_precision(embeddings)))
        same = (labels.unsqueeze(-1) == labels.unsqueeze(-2)).to(cosines.dtype)
        # Moved down by 4, a row's positives lie below all its negatives, whatever the cosines.
        ordered = torch.sub(cosines, same, alpha=4)
        farthest_positive, nearest_negative = ordered.amin(-1) + 4, ordered.amax(-1)
        gaps = self.margin[..., None] + _distance(farthest_positive) - _distance(nearest_negative)
        alike = same.sum(-1)
        anchors = (alike > 1) & (alike < labels.shape[-1])
        return (gaps.relu() * anchors).sum(-1) / anchors.sum(-1).clamp_min(1)


def _distance(cosine: Tensor) -> Tensor:
    return (2 - 2 * cosine).clamp_min(1e-12).sqrt()  # the root has no gradient at 0
