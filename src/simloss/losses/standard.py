"""The usual losses, which every other one is compared with."""

from torch import Tensor

from simloss.losses.kernels import full_precision
from simloss.losses.objective import Batch, Objective


def cross_entropies(logits: Tensor, labels: Tensor) -> Tensor:
    """(..., n, classes) and (..., n) to each sample's loss, (..., n)."""
    return -full_precision(logits).log_softmax(-1).gather(-1, labels.unsqueeze(-1)).squeeze(-1)


def residuals(outputs: Tensor, targets: Tensor) -> Tensor:
    """(..., n, 1) and (..., n) to each sample's error, (..., n)."""
    return full_precision(outputs).squeeze(-1) - targets


class CrossEntropy(Objective):
    def forward(self, batch: Batch) -> Tensor:
        return cross_entropies(batch.head(batch.embeddings), batch.targets).mean(-1)


class FrozenEncoder(Objective):
    """A control: cross-entropy trains the head, and the encoder keeps its initial weights."""

    def forward(self, batch: Batch) -> Tensor:
        return cross_entropies(batch.head(batch.embeddings.detach()), batch.targets).mean(-1)


class MeanSquaredError(Objective):
    def forward(self, batch: Batch) -> Tensor:
        return residuals(batch.head(batch.embeddings), batch.targets).square().mean(-1)
