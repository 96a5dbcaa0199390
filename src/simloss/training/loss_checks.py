"""What is checked of a user's loss before anything trains with it."""

import textwrap
from dataclasses import replace

import torch
from torch import Tensor, nn

from simloss.config.spec import Candidate
from simloss.errors import ConfigError
from simloss.losses import Coupled, Objective, OnLogits
from simloss.losses.coupling import may_take_logits, one_number, takes_logits
from simloss.training.building import build_objective, searched_arguments, seeded
from simloss.training.constructing import takes
from simloss.training.guards import is_built_in, own_module
from simloss.training.setup import SplitSetup

_KINDS = (
    "Add `kind: logits` to its YAML to train it in place of cross-entropy or MSE, or "
    "`kind: similarity` if it takes embeddings."
)


def check_objective(setup: SplitSetup, *, stacks: bool = False) -> list[str]:
    """Refuse a loss that would fail later, or train wrongly without a word; return any doubts."""
    loss, candidates = setup.spec.loss, setup.spec.candidates
    objective = _built(setup, candidates[0])
    name, module = f"loss={loss.name}", own_module(objective)
    unsure = isinstance(objective, Coupled) and not loss.kind_stated
    if unsure and takes_logits(module):
        raise ConfigError(f"{name} looks like a loss on logits, and would get embeddings. {_KINDS}")
    if is_built_in(module):
        return []
    if isinstance(objective, OnLogits) and isinstance(module, nn.NLLLoss):
        raise ConfigError(f"{name} takes log-probabilities, not logits: use CrossEntropyLoss.")
    searched = searched_arguments(loss)
    distinct = {tuple(candidate[key] for key in searched): candidate for candidate in candidates}
    values = set()
    for candidate in distinct.values():
        with seeded(0, setup.device):
            values.add(_trial_value(name, _built(setup, candidate), setup))
    with seeded(0, setup.device):
        if stacks and objective.stackable:
            _check_stack(name, objective, setup)
        if isinstance(objective, OnLogits) and not setup.classifies:
            _check_pairing(name, objective, setup)
    warnings = []
    if unsure and may_take_logits(module):
        warnings.append(f"{name} got embeddings, but its argument's name may mean logits. {_KINDS}")
    unnamed = [key for key in searched if not takes(loss.target, key)]
    if unnamed and len(distinct) > len(values) == 1:
        warnings.append(
            f"{name} searched {unnamed[0]}, which its constructor does not name, and which changed "
            "nothing on a trial batch. Check its spelling."
        )
    return warnings


def _built(setup: SplitSetup, candidate: Candidate) -> Objective:
    with seeded(0):
        return build_objective(setup.spec.loss, candidate, **setup.facts(0)).to(setup.device)


def _trial_value(name: str, objective: Objective, setup: SplitSetup) -> float:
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
    return value.item()


def _check_pairing(name: str, objective: OnLogits, setup: SplitSetup) -> None:
    """(n,) predictions less (n, 1) targets broadcast, and train a network to predict a constant."""
    batch = setup.trial_batch(setup.batch_size)
    values = [objective(replace(batch, targets=batch.targets.roll(shift))) for shift in (0, 1, 2)]
    varies = len(batch.targets.unique()) > 2
    if varies and all(torch.allclose(values[0], other, 1e-6, 0) for other in values[1:]):
        raise ConfigError(
            f"{name} does not pair each prediction with its own target. Both have the shape "
            "(rows,): a column (rows, 1) would be compared with every row."
        )


def _failure(name: str, objective: Objective, setup: SplitSetup, error: Exception) -> str:
    rows, cause = setup.batch_size, textwrap.shorten(f"{type(error).__name__}: {error}", 250)
    targets = f"({rows},) " + ("class numbers" if setup.classifies else "targets")
    given, fix = f"({rows}, {setup.embedding_size}) embeddings", ""
    if isinstance(objective, OnLogits) and setup.classifies:
        given = f"({rows}, {setup.outputs}) logits"
        if isinstance(error, RuntimeError | ValueError):  # as for shapes or types that differ
            fix = (
                " If it wants a target for each class, call it from a module that passes "
                f"`one_hot(labels, {setup.outputs}).float()`. A loss on numeric targets needs "
                "`tasks: [regression]`."
            )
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
