"""Joining a loss on embeddings to cross-entropy."""

import torch
from torch import Tensor, nn

from simloss.losses.cross_entropy import cross_entropies
from simloss.losses.objective import Batch, Objective


class Coupled(Objective):
    """CE + weight x loss(embeddings, labels), where the weight is the batch's knob.

    `joint` trains everything on the sum. With `detached`, Algorithm 1 of Wang et al. (2025), the
    loss alone trains the encoder and CE trains the head.
    """

    def __init__(self, loss: nn.Module, coupling: str = "joint") -> None:
        super().__init__()
        if coupling not in ("joint", "detached"):
            raise ValueError(f"coupling must be joint or detached, not {coupling!r}.")
        self.loss = loss
        self.detached = coupling == "detached"
        self.stackable = getattr(loss, "stackable", False)

    def forward(self, batch: Batch) -> Tensor:
        embeddings, labels = batch.embeddings, batch.targets
        logits = batch.head(embeddings.detach() if self.detached else embeddings)
        similarity = (self.loss if self.stackable else self._one_by_one)(embeddings, labels)
        return cross_entropies(logits, labels).mean(-1) + batch.knob * similarity

    def _one_by_one(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        members = zip(
            embeddings.reshape(-1, *embeddings.shape[-2:]),
            labels.reshape(-1, labels.shape[-1]),
            strict=True,
        )
        values = [self.loss(*member) for member in members]
        if not isinstance(values[0], Tensor) or values[0].numel() != 1:
            found = tuple(values[0].shape) if isinstance(values[0], Tensor) else type(values[0])
            raise ValueError(
                f"{type(self.loss).__name__} must return one number as a tensor, not {found}."
            )
        return torch.stack([value.reshape(()) for value in values]).view(labels.shape[:-1])
