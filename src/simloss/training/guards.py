"""What stands between a user's loss and the training that it could spoil."""

from dataclasses import replace
from typing import Any

from torch import Tensor, nn

from simloss.losses import Batch, Objective
from simloss.losses.coupling import ModuleObjective


def own_module(objective: Objective) -> nn.Module:
    """The module that the loss's YAML names."""
    return objective.loss if isinstance(objective, ModuleObjective) else objective


def is_built_in(module: nn.Module) -> bool:
    return type(module).__module__.startswith("simloss.")


def guard(module: nn.Module) -> None:
    """Give a user's loss copies of its inputs, and average a value that it returns for each row.

    Its plain tensors become buffers, so that they follow it to the GPU and into a checkpoint.
    """
    module.register_forward_pre_hook(_copy_inputs, with_kwargs=True)
    module.register_forward_hook(_one_number)
    for part in module.modules():
        for name, value in list(vars(part).items()):
            if isinstance(value, Tensor):
                delattr(part, name)
                part.register_buffer(name, value, persistent=False)


def _copy_inputs(module: nn.Module, args: tuple, kwargs: dict[str, Any]) -> tuple[tuple, dict]:
    return tuple(map(_copied, args)), {name: _copied(value) for name, value in kwargs.items()}


def _copied(value: Any) -> Any:
    if isinstance(value, Batch):
        names = ("embeddings", "targets", "features", "knob", "index", "epoch")
        return replace(value, **{name: _copied(getattr(value, name)) for name in names})
    return value.clone() if isinstance(value, Tensor) else value


def _one_number(module: nn.Module, args: tuple, value: object) -> Tensor:
    labels = args[0].targets if isinstance(args[0], Batch) else args[1]
    if not isinstance(value, Tensor):
        raise TypeError(f"it returned a {type(value).__name__}")
    if labels.ndim > 1:  # a stack's, which has a value for each network
        return value
    if value.numel() == 1:
        return value.reshape(())
    if value.squeeze().shape != labels.shape:
        raise ValueError(f"it returned the shape {tuple(value.shape)}")
    return value.mean()
