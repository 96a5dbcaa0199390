"""What is checked of a user's loss before anything trains with it."""

import textwrap

import torch
from torch import Tensor, nn

from simloss.errors import ConfigError
from simloss.losses import Coupled, Objective, OnLogits
from simloss.losses.coupling import may_take_logits, one_number, takes_logits
from simloss.training.building import build_objective, seeded
from simloss.training.guards import is_built_in, own_module
from simloss.training.setup import SplitSetup

_KINDS = (
    "Add `kind: logits` to its YAML to train it in place of cross-entropy or MSE, or "
    "`kind: similarity` if it takes embeddings."
)


def check_objective(setup: SplitSetup, *, stacks: bool = False) -> list[str]:
    """Refuse a loss that would fail later, or train wrongly without a word; return any doubts."""
    loss, candidates = setup.spec.loss, setup.spec.candidates
    with seeded(0):
        objective = build_objective(loss, candidates[0], **setup.facts(repeat=0))
    if is_built_in(module := own_module(objective)):
        return []
    name = f"loss={loss.name}"
    unsure = isinstance(objective, Coupled) and not loss.kind_stated
    if unsure and takes_logits(module):
        raise ConfigError(f"{name} looks like a loss on logits, and would get embeddings. {_KINDS}")
    if isinstance(objective, OnLogits) and isinstance(module, nn.NLLLoss):
        raise ConfigError(f"{name} takes log-probabilities, not logits: use CrossEntropyLoss.")
    with seeded(0, setup.device):
        _check_batch(name, objective.to(setup.device), setup)
        if stacks and objective.stackable:
            _check_stack(name, objective, setup)
    if unsure and may_take_logits(module):
        return [f"{name} got embeddings, but its argument's name may mean logits. {_KINDS}"]
    return []


def _check_batch(name: str, objective: Objective, setup: SplitSetup) -> None:
    batch = setup.trial_batch(setup.batch_size)
    try:
        if isinstance(objective, Coupled):
            value = one_number(objective.loss, batch.embeddings, batch.targets)
        else:
            value = one_number(objective, batch)
    except (torch.OutOfMemoryError, MemoryError):
        raise
    except Exception as error:
        raise ConfigError(_failure(name, objective, setup, error)) from error
    # A constant term would train like cross-entropy alone, and be reported as its equal.
    if not value.requires_grad and value.isfinite() and value != 0:  # 0 may mean "no pairs here"
        raise ConfigError(
            f"{name} gives the embeddings no gradient. Compute it with torch operations, without "
            ".item(), .detach() or NumPy."
        )


def _failure(name: str, objective: Objective, setup: SplitSetup, error: Exception) -> str:
    rows, cause = setup.batch_size, textwrap.shorten(f"{type(error).__name__}: {error}", 250)
    targets = f"({rows},) " + ("class numbers" if setup.classifies else "targets")
    given, fix = f"({rows}, {setup.embedding_size}) embeddings", ""
    if isinstance(objective, OnLogits) and setup.classifies:
        given = f"({rows}, {setup.outputs}) logits"
        fix = " A loss on numeric targets needs `tasks: [regression]`."
    elif isinstance(objective, OnLogits):
        given = f"({rows},) predictions"
    return f"{name} fails on {given} and {targets}. {cause.rstrip('.: ')}.{fix}"


def _check_stack(name: str, objective: Objective, setup: SplitSetup) -> None:
    """A mean over the whole stack would scale each member's gradient by the size of the stack."""
    batch = setup.trial_batch(min(setup.batch_size, 32), members=2)
    fix = "Reduce over the rows only, as in `.mean(-1)`, or set `stackable = False` on its class."
    try:
        if isinstance(objective, Coupled):
            values = objective.loss(batch.embeddings, batch.targets)
        else:
            values = objective(batch)
    except Exception as error:
        cause = str(error).partition("\n")[0][:200]
        raise ConfigError(f"{name} fails on a stack of networks ({cause}). {fix}") from error
    if values.shape != (2,):
        found = "one number" if values.numel() == 1 else f"shape {tuple(values.shape)}"
        raise ConfigError(f"{name} returns {found} for a stack, not one for each network. {fix}")
    if _reads_second_member(values[0], batch.embeddings):
        raise ConfigError(f"{name} mixes the networks of a stack. {fix}")


def _reads_second_member(value: Tensor, embeddings: Tensor) -> bool:
    if not value.requires_grad:
        return False
    (gradient,) = torch.autograd.grad(value, embeddings, materialize_grads=True)
    return bool(gradient[1].nan_to_num().any())
