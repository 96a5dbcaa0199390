"""The one place where a config's `_target_` becomes an object."""

import inspect
import pkgutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from simloss.config.spec import Candidate, LossSpec, ModelSpec
from simloss.errors import ConfigError
from simloss.losses import Coupled, Objective, OnLogits
from simloss.models.network import Network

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
    searched = {name: candidate[name] for name in loss.search} if candidate else {}
    module = _instantiate("loss", loss, facts, searched)
    if isinstance(module, Objective):
        return module
    if loss.kind == "objective":
        raise ConfigError(
            f"loss={loss.name} has `kind: objective`, so it must subclass simloss.losses.Objective."
        )
    return OnLogits(module) if loss.kind == "logits" else Coupled(module, loss.coupling or "joint")


def build_encoder(model: ModelSpec, input_shape: tuple[int, ...]) -> nn.Module:
    facts = {"input_shape": input_shape, "in_features": input_shape[0]}
    return _instantiate("model", model, facts, {})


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


def _instantiate(
    group: str, part: LossSpec | ModelSpec, facts: Mapping[str, object], searched: Candidate
) -> nn.Module:
    where = f"{group}={part.name}"
    try:
        factory = pkgutil.resolve_name(part.target)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(
            f"{where}: cannot import {part.target} ({error}). Name your module's folder with "
            "--config-dir, or in Python add it to sys.path."
        ) from error
    wanted = inspect.signature(factory).parameters
    arguments = {name: value for name, value in facts.items() if name in wanted}
    try:
        module = factory(**arguments | part.arguments | searched)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"{where}: {error}") from error
    if not isinstance(module, nn.Module):
        raise ConfigError(f"{where}: {part.target} must be a torch.nn.Module.")
    return module
