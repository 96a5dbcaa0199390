"""Choose batched, vmap or per-network evaluation of a loss."""

import warnings
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from simloss.config.spec import Candidate
from simloss.losses import Objective
from simloss.losses.coupling import ModuleObjective
from simloss.losses.gradients import WrittenGradient
from simloss.losses.kernels import LARGEST_DENSE
from simloss.training.attributes import state_of
from simloss.training.guards import is_built_in, own_module
from simloss.training.randomness import host_position, seeded
from simloss.training.setup import SplitSetup
from simloss.training.stacked.objectives import Heads, Mode, StackedObjective, trained_parameters
from simloss.training.stacked.written import agrees, close, written_gradient

_TRIAL_MEMBERS = 3


@dataclass(frozen=True)
class Evaluation:
    """It is chosen once for a run, so that the size of a stack changes nothing."""

    mode: Mode
    written: WrittenGradient | None = None  # with which a whole step is compiled


def choose_evaluation(setup: SplitSetup, candidate: Candidate, *, alike: bool) -> Evaluation:
    """The quickest that equals a loop. `alike`: all splits' modules have equal settings."""
    objective = setup.objective(0, candidate)
    if objective.stackable and is_built_in(own_module(objective)):
        return Evaluation("batched", None if candidate.get("mixup") else _written(objective, setup))
    modes: list[Mode] = []
    if objective.stackable and not objective.state_dict():
        modes.append("batched")
    # No trial can visit every branch on the epoch, and vmap may refuse any of them.
    if isinstance(objective, ModuleObjective) and alike and "epoch" not in objective.asks:
        modes.append("vmap")
    return Evaluation(next((m for m in modes if _equals_loop(m, setup, candidate)), "looped"))


def _written(objective: Objective, setup: SplitSetup) -> WrittenGradient | None:
    """It is held to autograd, so whoever edits a loss and not its gradient still gets that loss."""
    written = written_gradient(objective, setup.classifies)
    if written is None or (written.of_gram and setup.step_rows > LARGEST_DENSE):
        return None
    with seeded(0):
        batch = setup.trial_batch(min(setup.step_rows, 16))
    # Short embeddings, so that an RBF kernel is not all zeros.
    short = batch.embeddings.detach() / batch.embeddings.shape[-1] ** 0.5
    holds = agrees(written, objective, replace(batch, embeddings=short.requires_grad_()))
    return written if holds else None


def _equals_loop(mode: Mode, setup: SplitSetup, candidate: Candidate) -> bool:
    """In values and gradients, on training's first batch and on its last."""
    short = 0 if setup.skips_last_batch else setup.last_batch_size * setup.spec.loss.views
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", ".*batching rule")  # vmap would only loop
            for rows, epoch in ((setup.step_rows, 0), (short, setup.trainer.epochs - 1)):
                expected, found = (
                    _try(each, setup, candidate, rows or setup.step_rows, epoch)
                    for each in ("looped", mode)
                )
                if not all(
                    a.shape == b.shape and close(a, b) for a, b in zip(found, expected, strict=True)
                ):
                    return False
    except Exception:  # vmap refuses branches on values, random draws, NumPy and much else
        return False
    return True


def _try(
    mode: Mode, setup: SplitSetup, candidate: Candidate, rows: int, epoch: int
) -> tuple[Tensor, Tensor]:
    objectives = [setup.objective(0, candidate) for _ in range(_TRIAL_MEMBERS)]
    module = own_module(objectives[0])
    size = sum(part.numel() for part in trained_parameters(module))
    stacked = StackedObjective(
        objectives, mode, torch.zeros(_TRIAL_MEMBERS, size), (_TRIAL_MEMBERS,)
    )
    with seeded(0):
        batch = setup.trial_batch(rows, _TRIAL_MEMBERS, epoch)
        width = batch.embeddings.shape[-1]
        weights = torch.randn(_TRIAL_MEMBERS, width + 1, setup.outputs) / width**0.5
        batch.head = Heads(*weights.split(width, 1))
        state, draws = state_of(module), host_position()
        values = stacked.module(batch)
        drew = mode != "looped" and draws != host_position()
    if drew or state != state_of(module):
        raise ValueError("Networks cannot share a module that remembers or draws at random.")
    return values.detach(), torch.autograd.grad(values.sum(), batch.embeddings)[0]
