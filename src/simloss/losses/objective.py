"""All that a trainer knows of a loss."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn


@dataclass(slots=True)
class Batch:
    """One step's samples. The leading dimensions `...` are a stack's; one network has none."""

    embeddings: Tensor  # (..., n, d)
    head: Callable[[Tensor], Tensor]  # embeddings to (..., n, outputs)
    targets: Tensor  # (..., n): class numbers, or floats for regression
    features: Tensor | None = None  # (..., n, f), what S is built from
    knob: Tensor | float = 1.0  # (...): each member's value of the loss's own setting
    memo: dict[str, Tensor] | None = None  # outlives the step, where all steps have the same rows
    index: Tensor | None = None  # (..., n): each row's place in the training part
    epoch: Tensor | None = None  # 0-dimensional, from 0


class Objective(nn.Module):
    """Maps a batch to one value for each member of the stack."""

    needs_features = False
    stackable = True  # one call serves the whole stack, and never waits for the device
    cosine_scale: Tensor | float | None = None  # makes the head's logits this times a cosine

    def forward(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def without_own_term(self, batch: Batch) -> Tensor:
        """What a step minimises on a last batch of one row, if the loss fails there."""
        return 0 * batch.head(batch.embeddings).sum((-2, -1))

    def knob_scale(self, features: Tensor) -> float:
        """What the knob is multiplied by, given a sample of the training part's features."""
        return 1.0

    def measures(self, features: Tensor, knob: float) -> dict[str, float]:
        """Facts to store with a fit, given the features of one training batch."""
        return {}
