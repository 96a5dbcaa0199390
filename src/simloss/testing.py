"""The contract that every loss must keep, as a check that a user's tests can call."""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, get_args

import torch
from torch import Tensor, nn

from simloss.config.spec import Takes, Task
from simloss.errors import ConfigError
from simloss.losses import Batch, Objective, OnLogits
from simloss.losses.coupling import ModuleObjective
from simloss.models.cosine_head import cosine_logits
from simloss.training.guards import guard, is_built_in, own_module
from simloss.training.randomness import seeded
from simloss.training.trial import check_kind, remembers, try_loss

_ROWS = 12


def check_loss(
    loss: nn.Module,
    *,
    kind: Literal["similarity", "logits", "objective"] | None = None,
    embedding_size: int = 5,
    classes: int = 3,
    task: Task = "classification",
    takes: Takes | None = None,
) -> None:
    """Raise AssertionError, naming every broken rule, unless `loss` is fit to train with.

    `loss` has `forward(embeddings, labels)`, or with `kind="logits"` `forward(logits, labels)`, or
    is an Objective. Give the sizes if it has weights. One that keeps a state for each row is
    given the `index` 0 to 11.
    """
    if isinstance(loss, type):
        raise TypeError(f"Pass an instance: check_loss({loss.__name__}()).")
    if task not in get_args(Task):
        raise ValueError(f"task must be classification or regression, not {task!r}.")
    contract = _Contract(_as_trained(loss, kind, takes), embedding_size, classes, task)
    failures = []
    for rule, check in contract.checks():
        try:
            check()
        except Exception as error:
            failures.append(f"- {rule}: {' '.join(str(error).split())[:300]}")
    if failures:
        if loss.state_dict():
            failures.append(
                f"Checked with embedding_size={embedding_size} and classes={classes}: pass "
                "check_loss the sizes that the loss was built for."
            )
        raise AssertionError("\n".join([f"{type(loss).__name__} breaks the contract:", *failures]))


def _as_trained(loss: nn.Module, kind: str | None, takes: str | None) -> Objective:
    if kind not in (None, "similarity", "logits", "objective"):
        raise ValueError(f"kind must be similarity, logits or objective, not {kind!r}.")
    if takes not in (None, *get_args(Takes)) or (takes and kind != "logits"):
        raise ValueError(f'takes must be one of {", ".join(get_args(Takes))}, with kind="logits".')
    loss, name = copy.deepcopy(loss), type(loss).__name__
    if not is_built_in(loss):
        guard(loss)
    if isinstance(loss, Objective):
        return loss
    _require(kind != "objective", f"{name} must subclass simloss.losses.Objective.")
    if kind == "logits":
        return OnLogits(loss, takes)
    if kind is None:
        try:
            check_kind(name, loss)
        except ConfigError as error:
            raise AssertionError(f"{error} Pass it here too, as kind=.") from None
    return _OnEmbeddings(loss)


class _OnEmbeddings(ModuleObjective):
    def forward(self, batch: Batch) -> Tensor:
        return self.term(batch.embeddings, batch)


class _Contract:
    def __init__(self, loss: Objective, embedding_size: int, classes: int, task: str) -> None:
        self.loss, self.classes = loss, classes
        generator = torch.Generator().manual_seed(0)
        self.embeddings = torch.randn(_ROWS, embedding_size, generator=generator).double()
        self.features = torch.randn(_ROWS, 4, generator=generator).double()
        self.regression = task == "regression"
        self.head = torch.randn(
            embedding_size, 1 if self.regression else classes, generator=generator
        )
        self.labels = torch.arange(_ROWS) % classes
        self.order = torch.randperm(_ROWS, generator=generator)

    def batch(self, embeddings: Tensor, labels: Tensor, index: Tensor | None = None) -> Batch:
        dtype, scale = embeddings.dtype, self.loss.cosine_scale
        index = torch.arange(labels.shape[-1]) if index is None else index
        weight = self.head.to(dtype)

        def head(z: Tensor) -> Tensor:
            if scale is None:
                return z @ weight
            return cosine_logits(z, weight, torch.as_tensor(scale, dtype=dtype))

        targets = labels.to(dtype) if self.regression else labels
        features = self.features[index].to(dtype)
        return Batch(embeddings, head, targets, features, 0.5, index=index, epoch=torch.tensor(0))

    def value(self, embeddings: Tensor, labels: Tensor, index: Tensor | None = None) -> Tensor:
        dtype = embeddings.dtype if embeddings.itemsize > 2 else torch.float32
        with seeded(0):
            return copy.deepcopy(self.loss).to(dtype)(self.batch(embeddings, labels, index))

    def trial(self) -> None:
        with seeded(0):
            batch = self.batch(self.embeddings.float().requires_grad_(), self.labels)
            try_loss("it", partial(copy.deepcopy, self.loss), batch)

    def checks(self) -> Iterator[tuple[str, Callable[[], None]]]:
        z, y, few = self.embeddings.float(), self.labels, min(self.classes, _ROWS)
        batches = {
            "an ordinary batch": (z, y),
            "a batch of one row": (z[:1], y[:1]),
            "a batch of one class": (z, torch.zeros_like(y)),
            "a batch of all-distinct classes": (z[:few], y[:few]),
            "identical rows": (z[:1].expand_as(z), y),
            "all-zero embeddings": (torch.zeros_like(z), y),
            "one zero row": (torch.cat([z[:-1], torch.zeros_like(z[:1])]), y),
        }
        if isinstance(self.loss, OnLogits) and not self.regression:
            confident = 20.0 * nn.functional.one_hot(y, self.classes) @ self.head.pinverse()
            batches["logits that are confident and right"] = (confident, y)
            batches["logits that are confident and wrong"] = (confident, (y + 1) % self.classes)
        for name, batch in batches.items():
            yield f"one finite number and gradient for {name}", partial(self.finite, *batch)
        if not is_built_in(own_module(self.loss)):
            yield "it passes the trial that a run begins with", self.trial
        # A loss with state holds its own past fixed, so finite differences do not apply.
        if not (has_state := remembers(copy.deepcopy(self.loss), self.batch(z, y))):
            yield "the gradient matches finite differences", self.gradient
        yield "float32 agrees with float64", self.precisions
        yield "it works under autocast", self.autocast
        yield "the order of the rows does not matter", self.permutation
        if self.loss.stackable and not has_state:
            yield "a stack's members do not mix", self.stack

    def finite(self, embeddings: Tensor, labels: Tensor) -> None:
        given = embeddings.clone().requires_grad_()
        value = self.value(given, labels)
        _require(value.isfinite().all(), f"the value is {value.item()}")
        if value.requires_grad:
            value.sum().backward()
        _require(given.grad is None or given.grad.isfinite().all(), "the gradient is not finite")

    def gradient(self) -> None:
        embeddings = self.embeddings.clone().requires_grad_()
        if not self.value(embeddings, self.labels).requires_grad:
            trains_head = not isinstance(self.loss, ModuleObjective)
            _require(trains_head, "no gradient reaches the embeddings")
            return
        torch.autograd.gradcheck(lambda z: self.value(z, self.labels), embeddings)

    def precisions(self) -> None:
        single, double = (
            self.value(self.embeddings.to(t), self.labels) for t in (torch.float32, torch.float64)
        )
        _require(
            (single.dtype, double.dtype) == (torch.float32, torch.float64),
            "the value's dtype is not the embeddings'",
        )
        _close(single, double, 1e-4)

    def autocast(self) -> None:
        with torch.autocast("cpu", torch.bfloat16):
            self.finite(self.embeddings.bfloat16(), self.labels)
            mixed = self.value(self.embeddings.bfloat16(), self.labels)
        _close(mixed, self.value(self.embeddings, self.labels), 0.05)

    def permutation(self) -> None:
        shuffled = self.value(self.embeddings[self.order], self.labels[self.order], self.order)
        _close(shuffled, self.value(self.embeddings, self.labels), 1e-8)

    def stack(self) -> None:
        members = [
            (self.embeddings, self.labels, torch.arange(_ROWS)),
            (self.embeddings.flip(0) * 2, self.labels[self.order], self.order),
        ]
        together = self.value(*map(torch.stack, zip(*members, strict=True)))
        _close(together, torch.stack([self.value(*member) for member in members]), 1e-8)


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def _close(actual: Tensor, expected: Tensor, tolerance: float) -> None:
    torch.testing.assert_close(actual.double(), expected.double(), rtol=tolerance, atol=tolerance)
