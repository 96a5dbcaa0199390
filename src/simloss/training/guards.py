"""What stands between a user's loss and the training that it could spoil."""

from dataclasses import replace

from torch import Tensor, nn

from simloss.losses import Batch, Coupled, Objective, OnLogits


def own_module(objective: Objective) -> nn.Module:
    """The module that the loss's YAML names."""
    module = objective.loss if isinstance(objective, Coupled | OnLogits) else objective
    if isinstance(module, _SkippingLoss):
        return module.loss
    return module.objective if isinstance(module, _SkippingObjective) else module


def is_built_in(module: nn.Module) -> bool:
    return type(module).__module__.startswith("simloss.")


def copy_inputs(module: nn.Module, inputs: tuple[object, ...]) -> tuple[object, ...]:
    """A forward pre-hook, since the head, other members and later epochs read the same tensors."""
    return tuple(map(_copied, inputs))


def _copied(value: object) -> object:
    if isinstance(value, Batch):
        names = ("embeddings", "targets", "features", "knob")
        return replace(value, **{name: _copied(getattr(value, name)) for name in names})  # type: ignore[arg-type]
    return value.clone() if isinstance(value, Tensor) else value


def skipping_single_rows(objective: Objective) -> Objective:
    """The objective with its own term zero on a batch of one row, so that no batch need change."""
    if isinstance(objective, Coupled | OnLogits):
        objective.loss = _SkippingLoss(objective.loss)
        return objective
    return _SkippingObjective(objective)


def _zero(values: Tensor, labels: Tensor) -> Tensor:
    """One for each member, and part of the graph, so that the step goes as any other."""
    return 0 * values.flatten(labels.ndim - 1).sum(-1)


class _SkippingLoss(nn.Module):
    def __init__(self, loss: nn.Module) -> None:
        super().__init__()
        self.loss, self.stackable = loss, getattr(loss, "stackable", False)

    @property
    def cosine_scale(self) -> Tensor | float | None:
        return getattr(self.loss, "cosine_scale", None)

    def forward(self, inputs: Tensor, labels: Tensor) -> Tensor:
        return _zero(inputs, labels) if labels.shape[-1] == 1 else self.loss(inputs, labels)


class _SkippingObjective(Objective):
    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self.objective = objective
        self.stackable, self.needs_features = objective.stackable, objective.needs_features

    @property
    def cosine_scale(self) -> Tensor | float | None:  # type: ignore[override]
        return self.objective.cosine_scale

    def forward(self, batch: Batch) -> Tensor:
        if batch.targets.shape[-1] == 1:
            return _zero(batch.head(batch.embeddings), batch.targets)
        return self.objective(batch)

    def knob_scale(self, features: Tensor) -> float:
        return self.objective.knob_scale(features)

    def measures(self, features: Tensor, knob: float) -> dict[str, float]:
        return self.objective.measures(features, knob)
