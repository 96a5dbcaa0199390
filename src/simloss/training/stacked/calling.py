"""Finding, by trial, the quickest way to call a loss that trains as its plain definition would."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from numbers import Number

import numpy as np
import torch
from torch import Tensor, nn

from simloss.config.spec import Candidate
from simloss.losses import Coupled, Objective, OnLogits
from simloss.losses.coupling import one_number
from simloss.losses.gradients import WrittenGradient
from simloss.losses.kernels import LARGEST_DENSE
from simloss.training.building import seeded
from simloss.training.guards import is_built_in, own_module
from simloss.training.setup import SplitSetup
from simloss.training.stacked.objectives import Calling, Mapped, stack_state
from simloss.training.stacked.written import agrees, close, written_gradient

_OF_EVERY_MODULE = vars(nn.Module()).keys()
_TRIAL_MEMBERS = 3


def settings_of(module: nn.Module) -> Hashable:
    """All that a module holds beside its `state_dict`. Members share a module if it is equal."""
    stacked = {id(part) for part in module.state_dict(keep_vars=True).values()}
    return tuple(
        (name, _comparable(value))
        for part in module.modules()
        for name, value in (vars(part) | dict(part.named_buffers(recurse=False))).items()
        if name not in _OF_EVERY_MODULE and id(value) not in stacked
    )


def _comparable(value: object) -> Hashable:
    if isinstance(value, Tensor | np.ndarray):
        return repr(value.tolist())  # their own repr leaves digits and elements out
    if isinstance(value, dict):
        return _comparable(list(value.items()))
    if isinstance(value, list | tuple):
        return tuple(map(_comparable, value))
    is_plain = isinstance(value, Number | str | torch.dtype | torch.device)
    return repr(value) if is_plain else _Itself(value)


class _Itself:
    """Equal only for one object, whose repr may hide its settings.

    It keeps the object alive, since the next candidate's would be given the same address.
    """

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other._value is self._value

    def __hash__(self) -> int:
        return id(self._value)


def choose_calling(setup: SplitSetup, candidate: Candidate, *, alike: bool) -> Calling | None:
    """None where only the plain loop will do. `alike`: the splits' modules have equal settings."""
    objective = setup.objective(0, candidate)
    if objective.stackable and not _draws_at_random(objective, setup):
        written = written_gradient(objective, setup.classifies)
        usable = written and not (written.of_gram and setup.batch_size > LARGEST_DENSE)
        if written and usable and setup.device.type == "cpu" and _holds(written, objective, setup):
            return Calling("at once", written)
        return Calling("at once")
    if not isinstance(objective, Coupled | OnLogits):
        return None
    if alike and _maps(setup, candidate):
        return Calling("vmap")
    return None if objective.state_dict() else Calling("one by one")


def _draws_at_random(objective: Objective, setup: SplitSetup) -> bool:
    """One call for a whole stack cannot give each network its own random stream."""
    if is_built_in(own_module(objective)):
        return False

    def states() -> list[Tensor]:
        on_card = setup.device.type == "cuda"
        return [
            torch.get_rng_state(),
            *([torch.cuda.get_rng_state(setup.device)] if on_card else []),
        ]

    with seeded(0, setup.device):
        batch, before = setup.trial_batch(setup.batch_size), states()
        objective(batch)
        return not all(map(torch.equal, before, states()))


def _holds(written: WrittenGradient, objective: Objective, setup: SplitSetup) -> bool:
    """Whoever edits a loss and not its gradient still gets the loss that they wrote."""
    with seeded(0):
        batch = setup.trial_batch(min(setup.batch_size, 16))
    # Short embeddings, so that an RBF kernel is not all zeros.
    short = batch.embeddings.detach() / setup.embedding_size**0.5
    return agrees(written, objective, replace(batch, embeddings=short.requires_grad_()))


def _maps(setup: SplitSetup, candidate: Candidate) -> bool:
    """Whether vmap gives a module's own values and gradients, on a full and on a last batch."""
    last = len(setup.split.train) * setup.trainer.passes % setup.batch_size
    try:
        with seeded(0, setup.device), warnings.catch_warnings():
            warnings.filterwarnings("error", ".*batching rule")  # vmap would only loop
            return all(_maps_rows(setup, candidate, n) for n in {setup.batch_size, last} - {0})
    except Exception:  # vmap refuses branches on values, random draws, NumPy and much else
        return False


def _maps_rows(setup: SplitSetup, candidate: Candidate, rows: int) -> bool:
    objectives = [setup.objective(0, candidate) for _ in range(_TRIAL_MEMBERS)]
    losses = [objective.get_submodule("loss") for objective in objectives]
    batch = setup.trial_batch(rows, _TRIAL_MEMBERS)
    inputs = batch.embeddings
    if isinstance(objectives[0], OnLogits):
        inputs = batch.head(inputs) if setup.classifies else batch.head(inputs).squeeze(-1)
    before = settings_of(losses[0]), _comparable(losses[0].state_dict())
    members = zip(losses, inputs, batch.targets, strict=True)
    expected = torch.stack([one_number(*member) for member in members])
    if before != (settings_of(losses[0]), _comparable(losses[0].state_dict())):
        return False  # it remembers its batches
    (expected_slopes,) = torch.autograd.grad(expected.sum(), inputs)
    expected = expected.detach()  # its graph remembers the shapes of parameters not yet stacked
    stack_state(losses, (_TRIAL_MEMBERS,))
    found = Mapped(losses[0])(inputs, batch.targets)
    (slopes,) = torch.autograd.grad(found.sum(), inputs)
    return close(found, expected) and close(slopes, expected_slopes)
