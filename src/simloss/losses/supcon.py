"""The supervised contrastive loss (Khosla et al. 2020)."""

import torch
from torch import Tensor, nn

from simloss.losses.kernels import full_precision, inner_products, unit_rows, without_autocast
from simloss.losses.settings import setting, within


class SupConLoss(nn.Module):
    """The mean over an anchor's positives of -ln softmax(cosines / temperature).

    (..., n, d) embeddings and (..., n) labels to (...): the mean over the anchors that have any.
    """

    stackable = True
    temperature: Tensor

    def __init__(self, temperature: float = 0.1) -> None:
        super().__init__()
        self.register_buffer("temperature", setting(within("temperature", temperature, above=True)))

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        with without_autocast(embeddings):
            rows = unit_rows(full_precision(embeddings)) * self.temperature[..., None, None].rsqrt()
            itself = torch.eye(rows.shape[-2], dtype=rows.dtype, device=rows.device)
            log_shares = (inner_products(rows) - 1e9 * itself).log_softmax(-1)
        positive = (labels.unsqueeze(-1) == labels.unsqueeze(-2)).to(rows.dtype) - itself
        counts = positive.sum(-1)
        of_anchors = -(log_shares * positive).sum(-1) / counts.clamp_min(1)
        return of_anchors.sum(-1) / (counts > 0).sum(-1).clamp_min(1)
