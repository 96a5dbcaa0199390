"""The mean squared error, the baseline for regression."""

from torch import Tensor

from simloss.losses.kernels import full_precision
from simloss.losses.objective import Batch, Objective


def residuals(outputs: Tensor, targets: Tensor) -> Tensor:
    """(..., n, 1) and (..., n) to each sample's error, (..., n)."""
    return full_precision(outputs).squeeze(-1) - targets


def squared_errors(outputs: Tensor, targets: Tensor) -> Tensor:
    return residuals(outputs, targets).square()


class MeanSquaredError(Objective):
    def forward(self, batch: Batch) -> Tensor:
        return squared_errors(batch.head(batch.embeddings), batch.targets).mean(-1)
