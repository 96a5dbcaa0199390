"""The center loss (Wen et al. 2016)."""

import torch
from torch import Tensor, nn

from simloss.losses.kernels import full_precision, without_autocast
from simloss.losses.logit_loss import one_hot


class CenterLoss(nn.Module):
    """Half the mean squared distance to the class's centre, which is trained with the network.

    (..., n, d) embeddings and (..., n) labels to (...).
    """

    stackable = True

    def __init__(self, num_classes: int, embedding_size: int) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.zeros(num_classes, embedding_size))

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        rows = full_precision(embeddings)
        with without_autocast(embeddings):
            own = one_hot(labels, self.centres.shape[-2]).mT.to(rows.dtype) @ self.centres
        return (rows - own).square().sum(-1).mean(-1) / 2
