"""The objectives that an ordinary module becomes: beside cross-entropy, or in its place."""

import inspect

from torch import Tensor, nn

from simloss.losses.cross_entropy import cross_entropies
from simloss.losses.kernels import full_precision
from simloss.losses.objective import Batch, Objective
from simloss.losses.squared_error import squared_errors


class ModuleObjective(Objective):
    """Calls `loss(inputs, labels)`, with `index` and `epoch` too if its `forward` names them."""

    def __init__(self, loss: nn.Module) -> None:
        super().__init__()
        self.loss = loss
        self.stackable = getattr(loss, "stackable", False)
        named = list(inspect.signature(loss.forward).parameters)[2:]
        self.asks = [name for name in ("index", "epoch") if name in named]

    def term(self, inputs: Tensor, batch: Batch) -> Tensor:
        asked = {name: getattr(batch, name) for name in self.asks}
        return self.loss(inputs, batch.targets, **asked)


class Coupled(ModuleObjective):
    """CE + weight x loss(embeddings, labels), where the weight is the batch's knob.

    `joint` trains everything on the sum. With `detached`, Algorithm 1 of Wang et al. (2025), the
    loss alone trains the encoder and CE trains the head. In regression, MSE takes CE's place.
    """

    def __init__(self, loss: nn.Module, coupling: str = "joint") -> None:
        super().__init__(loss)
        if coupling not in ("joint", "detached"):
            raise ValueError(f"coupling must be joint or detached, not {coupling!r}.")
        self.detached = coupling == "detached"

    def forward(self, batch: Batch) -> Tensor:
        outputs = self._outputs(batch)
        similarity = self.term(batch.embeddings, batch)
        return _standard_loss(outputs, batch.targets) + batch.knob * similarity

    def without_own_term(self, batch: Batch) -> Tensor:
        zero = 0 * batch.embeddings.sum((-2, -1))  # so that a detached encoder still takes its step
        return _standard_loss(self._outputs(batch), batch.targets) + zero

    def _outputs(self, batch: Batch) -> Tensor:
        return batch.head(batch.embeddings.detach() if self.detached else batch.embeddings)


class OnLogits(ModuleObjective):
    """loss(logits, labels) in place of cross-entropy, or loss(predictions, targets) of MSE.

    Predictions are (..., n), as the targets are, so that their difference cannot broadcast.
    """

    def __init__(self, loss: nn.Module, takes: str | None = None) -> None:
        super().__init__(loss)
        self.takes = takes

    @property
    def cosine_scale(self) -> Tensor | float | None:  # type: ignore[override]
        return getattr(self.loss, "cosine_scale", None)

    def forward(self, batch: Batch) -> Tensor:
        outputs = full_precision(batch.head(batch.embeddings))
        if batch.targets.is_floating_point():
            outputs = outputs.squeeze(-1)
        elif self.takes == "probabilities":
            outputs = outputs.softmax(-1)
        elif self.takes == "log_probabilities":
            outputs = outputs.log_softmax(-1)
        return self.term(outputs, batch)


def _standard_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    of_rows = squared_errors if targets.is_floating_point() else cross_entropies
    return of_rows(outputs, targets).mean(-1)
