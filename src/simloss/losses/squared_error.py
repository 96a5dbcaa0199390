"""The mean squared error, the baseline for regression."""

import numpy as np
from torch import Tensor

from simloss.losses.gradients import WrittenGradient, compiled
from simloss.losses.kernels import full_precision
from simloss.losses.objective import Batch, Objective


def residuals(outputs: Tensor, targets: Tensor) -> Tensor:
    """(..., n, 1) and (..., n) to each sample's error, (..., n)."""
    return full_precision(outputs).squeeze(-1) - targets


def squared_errors(outputs: Tensor, targets: Tensor) -> Tensor:
    return residuals(outputs, targets).square()


@compiled
def squared_error_gradient(outputs: np.ndarray, targets: np.ndarray, gradient: np.ndarray) -> float:
    n, total = len(targets), 0.0
    for row in range(n):
        error = outputs[row, 0] - targets[row]
        gradient[row, 0] = 2 * error / n
        total += error * error
    return total / n


class MeanSquaredError(Objective):
    written_gradient = WrittenGradient(squared_error_gradient)

    def forward(self, batch: Batch) -> Tensor:
        return squared_errors(batch.head(batch.embeddings), batch.targets).mean(-1)
