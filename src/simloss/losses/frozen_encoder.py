"""A control: Algorithm 1 of Wang et al. (2025) with no similarity loss."""

from torch import Tensor

from simloss.losses.cross_entropy import cross_entropies, cross_entropy_gradient
from simloss.losses.gradients import WrittenGradient
from simloss.losses.objective import Batch, Objective


class FrozenEncoder(Objective):
    """Cross-entropy trains the head, and the encoder keeps its initial weights."""

    written_gradient = WrittenGradient(cross_entropy_gradient, detached=True)

    def forward(self, batch: Batch) -> Tensor:
        return cross_entropies(batch.head(batch.embeddings.detach()), batch.targets).mean(-1)
