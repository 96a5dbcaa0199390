"""The objectives that an ordinary module becomes: beside cross-entropy, or in its place."""

import inspect
import re

from torch import Tensor, nn

from simloss.losses.cross_entropy import cross_entropies
from simloss.losses.kernels import full_precision
from simloss.losses.objective import Batch, Objective
from simloss.losses.squared_error import squared_errors

_LOGITS = {
    "logit",
    "pred",
    "predict",
    "predicted",
    "prediction",
    "prob",
    "probabilitie",
    "yhat",
    "hat",
}
_EITHER = {"input", "output", "out", "score"}
_EMBEDDINGS = {"embedding", "emb", "embed", "feature", "feat"}


class Coupled(Objective):
    """CE + weight x loss(embeddings, labels), where the weight is the batch's knob.

    `joint` trains everything on the sum. With `detached`, Algorithm 1 of Wang et al. (2025), the
    loss alone trains the encoder and CE trains the head. In regression, MSE takes CE's place.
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
        outputs = batch.head(embeddings.detach() if self.detached else embeddings)
        if self.stackable:
            similarity = self.loss(embeddings, labels)
        else:
            similarity = one_number(self.loss, embeddings, labels)
        standard = squared_errors if labels.is_floating_point() else cross_entropies
        return standard(outputs, labels).mean(-1) + batch.knob * similarity


class OnLogits(Objective):
    """loss(logits, labels) in place of cross-entropy, or loss(predictions, targets) of MSE.

    Predictions are (..., n), as the targets are, so that their difference cannot broadcast.
    """

    def __init__(self, loss: nn.Module) -> None:
        super().__init__()
        self.loss = loss
        self.stackable = getattr(loss, "stackable", False)

    @property
    def cosine_scale(self) -> Tensor | float | None:  # type: ignore[override]
        return getattr(self.loss, "cosine_scale", None)

    def forward(self, batch: Batch) -> Tensor:
        outputs, targets = full_precision(batch.head(batch.embeddings)), batch.targets
        if targets.is_floating_point():
            outputs = outputs.squeeze(-1)
        if self.stackable:
            return self.loss(outputs, targets)
        return one_number(self.loss, outputs, targets)


def takes_logits(loss: nn.Module) -> bool:
    """Whether it is one of torch's own losses, or its first argument is named like logits."""
    is_torchs = getattr(loss.forward, "__module__", None) == nn.modules.loss.__name__
    return is_torchs or not _first_argument(loss).isdisjoint(_LOGITS)


def may_take_logits(loss: nn.Module) -> bool:
    """Whether its first argument has a name that authors give to logits and to embeddings."""
    return not _first_argument(loss).isdisjoint(_EITHER)


def _first_argument(loss: nn.Module) -> set[str]:
    """The words of its name, in the singular; none if one of them means embeddings."""
    name = next(iter(inspect.signature(loss.forward).parameters), "")
    words = {word.removesuffix("s") for word in re.findall("[a-z]+", name.lower())}
    return words if words.isdisjoint(_EMBEDDINGS) else set()


def one_number(loss: nn.Module, *inputs: Tensor | Batch) -> Tensor:
    """A user's loss on one network's batch."""
    value = loss(*inputs)
    if not isinstance(value, Tensor) or value.numel() != 1:
        found = tuple(value.shape) if isinstance(value, Tensor) else type(value)
        raise ValueError(f"{type(loss).__name__} must return one number as a tensor, not {found}.")
    return value.reshape(())
