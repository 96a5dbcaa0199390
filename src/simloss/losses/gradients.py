"""Gradients that are written out beside a loss, so that a whole training step can be compiled.

Each function takes one network's batch, fills its last argument with the gradient, and returns
the value: `of_outputs(outputs, targets, gradient)` with (n, outputs), and
`of_gram(K, labels, gradient)` with (n, n). Class numbers come as floats.
"""

from collections.abc import Callable
from dataclasses import dataclass

from numpy import ndarray

from simloss.jit import jit

Gradient = Callable[[ndarray, ndarray, ndarray], float]

compiled = jit(nogil=True, error_model="numpy")


@dataclass(frozen=True)
class WrittenGradient:
    """Of the objective of_outputs(head(embeddings)) + knob x of_gram(kernel(embeddings))."""

    of_outputs: Gradient
    of_gram: Gradient | None = None
    kernel: str = "linear"
    gamma: float = 1.0
    detached: bool = False  # `of_outputs` trains the head alone
