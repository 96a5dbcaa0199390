"""The trial of a loss on one batch, which both a run and `check_loss` begin with."""

import inspect
import math
import re
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import torch
from torch import Tensor, nn

from simloss.errors import ConfigError
from simloss.losses import Batch, Coupled, Objective, OnLogits
from simloss.losses.coupling import ModuleObjective
from simloss.training.attributes import state_of
from simloss.training.guards import is_built_in, own_module
from simloss.training.randomness import seeded

_EMBEDDINGS = re.compile(r"(^|_)(emb|embed|embedding|feat|feature)s?(_|$)")


def check_kind(name: str, loss: nn.Module) -> None:
    """For a module whose kind is not stated, and that would be given embeddings."""
    first = next(iter(inspect.signature(loss.forward).parameters), "")
    if not _EMBEDDINGS.search(first.lower()):
        raise ConfigError(
            f"{name} does not say what its argument `{first}` is. State `kind: logits` to train "
            "it in place of cross-entropy or MSE, or `kind: similarity` if it takes embeddings."
        )


def try_loss(name: str, build: Callable[[], Objective], batch: Batch) -> float:
    """The loss's own value. Refuse it if it fails, or would train as something else unnoticed."""
    objective = build()
    try:
        if isinstance(objective, Coupled):
            value = objective.term(batch.embeddings, batch)
        else:
            value = objective(batch)
    except (torch.OutOfMemoryError, MemoryError):
        raise
    except Exception as error:
        raise ConfigError(_failure(name, objective, batch, error)) from error
    # A constant term would train like cross-entropy alone, and be reported as its equal.
    if not value.requires_grad and value.isfinite() and value != 0:  # 0 may mean "no pairs here"
        raise ConfigError(
            f"{name} gives the embeddings no gradient. Compute it with torch operations, without "
            ".item(), .detach() or NumPy."
        )
    if isinstance(objective, OnLogits) and batch.targets.is_floating_point():
        _check_pairing(name, objective, batch)
    elif isinstance(objective, OnLogits) and not objective.takes and objective.cosine_scale is None:
        _check_takes(name, build, batch)
    return value.item()


def fails_on(objective: Objective, batch: Batch) -> bool:
    """Whether a user's loss has no finite value or gradient for the batch."""
    if is_built_in(own_module(objective)):
        return False
    try:
        with torch.enable_grad():
            value = objective(batch)
            (gradient,) = torch.autograd.grad(value, batch.embeddings, materialize_grads=True)
    except Exception:
        return True
    return not (value.isfinite() and gradient.isfinite().all())


def remembers(objective: Objective, batch: Batch) -> bool:
    """Whether a call changes the loss. A first call may fill a cache, and does not count."""
    with suppress(Exception):  # `try_loss` reports a failure
        objective(batch)
        before = state_of(objective)
        objective(batch)
        return state_of(objective) != before
    return False


def reads_knob(objective: Objective, batch: Batch) -> bool:
    with_one, with_nan = (objective(replace(batch, knob=knob)) for knob in (1.0, math.nan))
    return bool(with_one.isfinite() and with_nan.isnan())


def _failure(name: str, objective: Objective, batch: Batch, error: Exception) -> str:
    cause = textwrap.shorten(f"{type(error).__name__}: {error}", 250).rstrip(".: ")
    rows, classifies = len(batch.targets), not batch.targets.is_floating_point()
    call = "forward(batch)"
    if isinstance(objective, ModuleObjective):
        first, shape = "embeddings", tuple(batch.embeddings.shape)
        if isinstance(objective, OnLogits):
            first = (objective.takes or "logits") if classifies else "predictions"
            shape = tuple(batch.head(batch.embeddings).shape) if classifies else (rows,)
        second = "labels" if classifies else "targets"
        call = (
            f"forward({first}, {second}), with {shape} {first} and ({rows},) "
            f"{'class numbers' if classifies else 'numbers'} on {batch.targets.device}"
        )
    return (
        f"{name} fails ({cause}). It is called as {call}, and must return a tensor of one number, "
        "or of one for each row."
    )


def _check_pairing(name: str, objective: OnLogits, batch: Batch) -> None:
    """(n,) predictions less (n, 1) targets broadcast, and train a network to predict a constant."""
    if objective.takes not in (None, "logits"):
        raise ConfigError(f"{name} takes {objective.takes}, which regression does not have.")
    values = [objective(replace(batch, targets=batch.targets.roll(shift))) for shift in (0, 1, 2)]
    varies = len(batch.targets.unique()) > 2
    if varies and all(torch.allclose(values[0], other, 1e-6, 0) for other in values[1:]):
        raise ConfigError(
            f"{name} does not pair each prediction with its own target. Both have the shape "
            "(rows,): a column (rows, 1) would be compared with every row."
        )


def _check_takes(name: str, build: Callable[[], Objective], batch: Batch) -> None:
    """A loss that is written for probabilities or their logarithms breaks down on logits."""
    within = torch.randn_like(batch.head(batch.embeddings).detach()).softmax(-1)

    def at(shift: float) -> tuple[float, bool]:
        """The value for outputs moved by `shift`, and whether they get a usable gradient."""
        outputs: Tensor = (within + shift).requires_grad_()
        try:
            with seeded(
                0, outputs.device
            ):  # a new loss and the same draws, so only `shift` differs
                value = build()(replace(batch, head=lambda _: outputs))
            (gradient,) = torch.autograd.grad(value, outputs)
        except (RuntimeError, ValueError):
            return math.nan, False
        return value.item(), bool(value.isfinite() and gradient.isfinite().all() and gradient.any())

    (_, learns), (below, learns_below), (low, learns_above) = at(0), at(-2), at(2)
    (middle, _), (high, _) = at(8), at(32)
    first_fall, second_fall = low - middle, middle - high
    unbounded = second_fall > 0.9 * first_fall > 1e-3
    # A loss may ignore negative logits and still be sound, as one on ReLU evidence is.
    only_within = learns and not learns_below and (math.isnan(below) or not learns_above)
    if unbounded or only_within:
        takes = "log_probabilities" if learns_below else "probabilities"
        raise ConfigError(
            f"{name} cannot train on logits: it "
            f"{'falls without limit as they all rise' if unbounded else 'has no gradient there'}. "
            f"State what it is written for, as in `takes: {takes}`; the choices are "
            "probabilities, log_probabilities and logits."
        )
