"""Ordinary end-to-end cross-entropy, the baseline for classification."""

import numpy as np
from torch import Tensor

from simloss.losses.gradients import WrittenGradient, compiled
from simloss.losses.kernels import full_precision
from simloss.losses.objective import Batch, Objective


def cross_entropies(logits: Tensor, labels: Tensor) -> Tensor:
    """(..., n, classes) and (..., n) to each sample's loss, (..., n)."""
    return -full_precision(logits).log_softmax(-1).gather(-1, labels.unsqueeze(-1)).squeeze(-1)


@compiled
def cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray, gradient: np.ndarray) -> float:
    n, classes = logits.shape
    total = 0.0
    for row in range(n):
        label, largest, normaliser = int(labels[row]), logits[row, 0], np.float32(0)
        for k in range(classes):
            largest = max(largest, logits[row, k])
        for k in range(classes):
            gradient[row, k] = np.exp(logits[row, k] - largest)
            normaliser += gradient[row, k]
        for k in range(classes):
            gradient[row, k] = (gradient[row, k] / normaliser - (k == label)) / n
        total += np.log(normaliser) + (largest - logits[row, label])
    return total / n


class CrossEntropy(Objective):
    written_gradient = WrittenGradient(cross_entropy_gradient)

    def forward(self, batch: Batch) -> Tensor:
        return cross_entropies(batch.head(batch.embeddings), batch.targets).mean(-1)
