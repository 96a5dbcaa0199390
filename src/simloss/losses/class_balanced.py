"""The class-balanced loss (Cui et al. 2019)."""

import torch
from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import class_sizes, within


def balanced_weights(class_counts: Tensor | list[int], beta: float) -> Tensor:
    """In proportion to (1 - beta) / (1 - beta^n_k), with a mean of 1."""
    if within("beta", beta, 0, 1) == 1:
        raise ValueError("beta must be below 1; 0.9999 is about the inverse frequency.")
    present = torch.as_tensor(class_counts) > 0
    weights = present / (1 - beta ** class_sizes(class_counts))
    return (weights * present.sum() / weights.sum()).float()


class ClassBalancedLoss(LogitLoss):
    """w_y CE, with w_k inversely proportional to the effective number of samples."""

    weights: Tensor

    def __init__(self, class_counts: Tensor | list[int], beta: float = 0.999) -> None:
        super().__init__()
        self.register_buffer("weights", balanced_weights(class_counts, beta))

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return -log_likelihoods(z, y * self.weights[..., None])
