"""Ordinary end-to-end cross-entropy, the baseline for classification."""

from torch import Tensor

from simloss.losses.kernels import full_precision
from simloss.losses.objective import Batch, Objective


def cross_entropies(logits: Tensor, labels: Tensor) -> Tensor:
    """(..., n, classes) and (..., n) to each sample's loss, (..., n)."""
    return -full_precision(logits).log_softmax(-1).gather(-1, labels.unsqueeze(-1)).squeeze(-1)


class CrossEntropy(Objective):
    def forward(self, batch: Batch) -> Tensor:
        return cross_entropies(batch.head(batch.embeddings), batch.targets).mean(-1)
