"""A run's network and objective, from their specs."""

import inspect
import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from simloss.config.spec import Candidate, LossSpec, ModelSpec, RunSpec
from simloss.errors import ConfigError, SimlossError
from simloss.losses import Coupled, Objective, OnLogits
from simloss.models.network import Network
from simloss.training.constructing import Arguments, construct, resolve, takes, unknown_arguments
from simloss.training.guards import guard, is_built_in
from simloss.training.randomness import seeded


def build_objective(
    loss: LossSpec, candidate: Candidate | None = None, **facts: object
) -> Objective:
    """`facts` of the run, such as `num_classes`, go to a loss that takes them by name."""
    arguments: dict[str, object] = dict(loss.arguments)
    arguments |= {name: candidate[name] for name in searched_arguments(loss)} if candidate else {}
    for name, fact in loss.given.items():
        if fact not in facts:
            raise ConfigError(f"loss={loss.name} is given {fact}, which regression does not have.")
        arguments[name] = facts[fact]
    module = _module(f"loss={loss.name}", loss.target, arguments, facts)
    if not is_built_in(module):
        guard(module)
    if isinstance(module, Objective):
        return module
    if loss.kind == "objective":
        raise ConfigError(
            f"loss={loss.name} has `kind: objective`, but is no simloss.losses.Objective. "
            "For an ordinary loss(logits, labels), write `kind: logits`."
        )
    if loss.kind == "logits":
        return OnLogits(module, loss.takes)
    return Coupled(module, loss.coupling or "joint")


def searched_arguments(loss: LossSpec) -> list[str]:
    """The settings of a candidate that go to the constructor: a knob does if it is named there."""
    if loss.knob is None or loss.knob in ("weight", *loss.search):
        return loss.search
    if takes(loss.target, loss.knob):
        return [*loss.search, loss.knob]
    if loss.kind == "logits":
        raise ConfigError(
            f"loss={loss.name}: its knob, {loss.knob}, is no argument of {loss.target}."
        )
    return loss.search


def check_arguments(spec: RunSpec) -> None:
    """Refuse a misspelt argument of the model or the loss, without building either."""
    model, loss = spec.model, spec.loss
    parts = [("model", model.target, [*model.arguments])]
    if loss.target:
        parts.append(("loss", loss.target, [*loss.arguments, *loss.search, *loss.given]))
    for group, target, names in parts:
        # An estimator's config also holds what the trainer reads.
        if spec.trainer and (unknown := unknown_arguments(target, names)):
            raise ConfigError(f"{group}.{unknown[0]} is no argument of {target}. Check its name.")


def build_encoder(model: ModelSpec, input_shape: tuple[int, ...]) -> nn.Module:
    facts = {"input_shape": input_shape, "in_features": input_shape[0]}
    return _module(f"model={model.name}", model.target, model.arguments, facts)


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


def _module(part: str, target: str, arguments: Arguments, facts: Arguments) -> nn.Module:
    with _naming(part):
        try:
            module = construct(target, arguments, facts)
        except TypeError as error:
            raise ConfigError(f"{error}. {_remedy(part, target, str(error), facts)}") from error
        if not isinstance(module, nn.Module):
            raise ConfigError(f"{target} must be a torch.nn.Module.")
    return module


def _remedy(part: str, target: str, error: str, facts: Arguments) -> str:
    if "'list' object" in error:
        return "Write a tensor as `{_target_: torch.tensor, data: [...]}`."
    if not (missing := re.search(r"missing .*?'(\w+)'", error)):
        return ""
    if not inspect.isclass(resolve(target)):
        return (
            "A function as `_target_` must return the module: to use one that computes the value, "
            "call it from the `forward` of a torch.nn.Module."
        )
    if not part.startswith("loss="):
        return "Give the value in its YAML."
    return (
        f"Give the value in its YAML. If it is one of {', '.join(facts)}, say which there, as in "
        f"`given: {{{missing[1]}: class_counts}}`."
    )


@contextmanager
def _naming(part: str) -> Iterator[None]:
    try:
        yield
    except (torch.OutOfMemoryError, MemoryError):
        raise
    except ConfigError as error:
        raise ConfigError(f"{part}: {str(error).strip()}") from error
    except SimlossError:
        raise
    except Exception as error:  # a constructor may refuse with any error
        cause = str(error).partition("\n")[0] or "check the arguments."
        raise ConfigError(
            f"{part}: its constructor raised {type(error).__name__}: {cause}"
        ) from error
