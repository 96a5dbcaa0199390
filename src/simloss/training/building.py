"""A run's network and objective, from their specs."""

import inspect
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from simloss.config.spec import Candidate, LossSpec, ModelSpec
from simloss.errors import ConfigError
from simloss.losses import Coupled, Objective, OnLogits
from simloss.models.network import Network
from simloss.training.constructing import Arguments, construct, resolve, takes
from simloss.training.guards import copy_inputs, is_built_in

# torch's default generators belong to the process, so jobs in threads take turns with them.
GLOBAL_GENERATOR = threading.RLock()


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Draw from torch's default generator without disturbing anyone else who does."""
    cards = [device.index or 0] if device is not None and device.type == "cuda" else []
    with GLOBAL_GENERATOR, torch.random.fork_rng(devices=cards):
        torch.default_generator.manual_seed(seed)
        for card in cards:
            torch.cuda.default_generators[card].manual_seed(seed)
        yield


def build_objective(
    loss: LossSpec, candidate: Candidate | None = None, **facts: object
) -> Objective:
    """`facts` of the data, such as `num_classes`, go to a loss that takes them by name."""
    searched = {name: candidate[name] for name in searched_arguments(loss)} if candidate else {}
    module = _module("loss", loss, facts, searched)
    objective = _as_objective(loss, module)
    if not is_built_in(module):
        module.register_forward_pre_hook(copy_inputs)
        if module.state_dict():  # it was not written for weights with a stack's dimensions
            objective.stackable = False
    return objective


def searched_arguments(loss: LossSpec) -> list[str]:
    """The settings of a candidate that go to the constructor: a knob does if it is named there."""
    if loss.knob in (None, "weight", "weight_decay", *loss.search):
        return loss.search
    assert loss.knob is not None
    with _naming(f"loss={loss.name}"):
        if takes(loss.target, loss.knob):
            return [*loss.search, loss.knob]
        if loss.kind == "logits":
            raise ConfigError(f"its knob, {loss.knob}, is no argument of {loss.target}.")
    return loss.search


def _as_objective(loss: LossSpec, module: nn.Module) -> Objective:
    if isinstance(module, Objective):
        return module
    if loss.kind == "objective":
        raise ConfigError(
            f"loss={loss.name} has `kind: objective`, but is no simloss.losses.Objective. "
            "For an ordinary loss(logits, labels), write `kind: logits`."
        )
    return OnLogits(module) if loss.kind == "logits" else Coupled(module, loss.coupling or "joint")


def build_encoder(model: ModelSpec, input_shape: tuple[int, ...]) -> nn.Module:
    facts = {"input_shape": input_shape, "in_features": input_shape[0]}
    return _module("model", model, facts, {})


def build_network(
    model: ModelSpec, input_shape: tuple[int, ...], sample: object, outputs: int
) -> Network:
    """A network on the CPU, whose embedding size is found by encoding `sample`."""
    encoder = build_encoder(model, input_shape)
    with torch.no_grad():
        embeddings = encoder.eval()(sample)
    if not isinstance(embeddings, torch.Tensor) or embeddings.ndim != 2:
        found = (
            tuple(embeddings.shape) if isinstance(embeddings, torch.Tensor) else type(embeddings)
        )
        raise ConfigError(f"model={model.name} must return (rows, d) embeddings, not {found}.")
    return Network(encoder, embeddings.shape[1], outputs).train()


@torch.no_grad()
def probe(network: Network, features: int) -> np.ndarray:
    """A table network's outputs for fixed rows, by which an edit of its code shows."""
    rows = torch.arange(8.0 * features, device=network.head.weight.device).sin().view(8, -1)
    with seeded(0, rows.device):
        return network.eval()(rows).cpu().numpy()


def _module(
    group: str, part: LossSpec | ModelSpec, facts: Arguments, searched: Candidate
) -> nn.Module:
    with _naming(f"{group}={part.name}"):
        try:
            module = construct(part.target, {**part.arguments, **searched}, facts)
        except TypeError as error:
            if "'list' object" in str(error):
                fix = "Write a tensor as `{_target_: torch.tensor, data: [...]}`."
                raise ConfigError(f"{error}. {fix}") from error
            if "missing" not in str(error):
                raise
            if not inspect.isclass(resolve(part.target)):
                raise ConfigError(
                    f"{error}. A function as `_target_` must return the module: to use one that "
                    "computes the value, call it from the `forward` of a torch.nn.Module."
                ) from error
            known = " ".join(f"{k} is {v}." for k, v in facts.items() if isinstance(v, int))
            raise ConfigError(f"{error}. Give the value in its YAML. {known}".strip()) from error
        if not isinstance(module, nn.Module):
            raise ConfigError(f"{part.target} must be a torch.nn.Module.")
    return module


@contextmanager
def _naming(part: str) -> Iterator[None]:
    """Libraries refuse an argument with any of these errors."""
    try:
        yield
    except (TypeError, ValueError, AssertionError) as error:
        cause = str(error) or f"its constructor raised {type(error).__name__}. Check the arguments."
        raise ConfigError(f"{part}: {cause}") from error
