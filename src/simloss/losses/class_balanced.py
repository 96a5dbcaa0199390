"""The class-balanced loss (Cui et al. 2019)."""

import torch
from torch import Tensor

from simloss.losses.logit_loss import LogitLoss, log_likelihoods
from simloss.losses.settings import class_sizes, within


class ClassBalancedLoss(LogitLoss):
    """w_y CE, with w_k in proportion to (1 - beta) / (1 - beta^n_k) and a mean of 1."""

    weights: Tensor

    def __init__(self, class_counts: Tensor | list[int], beta: float = 0.999) -> None:
        super().__init__()
        if within("beta", beta, 0, 1) == 1:
            raise ValueError("beta must be below 1; 0.9999 is about the inverse frequency.")
        present = torch.as_tensor(class_counts) > 0
        weights = present / (1 - beta ** class_sizes(class_counts))
        self.register_buffer("weights", (weights * present.sum() / weights.sum()).float())

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        return -log_likelihoods(z, y * self.weights[..., None])
