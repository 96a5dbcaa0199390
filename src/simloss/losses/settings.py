"""A loss's settings, checked, and kept as buffers so that a stack can hold one for each member."""

import math

import torch
from torch import Tensor


def setting(value: float) -> Tensor:
    return torch.tensor(float(value))


def within(
    name: str, value: float, low: float = 0, high: float = math.inf, *, above: bool = False
) -> float:
    """`value`, if it is a finite number from `low` (or `above` it) to `high`."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (is_number and math.isfinite(value) and low <= value <= high) or (
        above and value == low
    ):
        bounds = f"{'above' if above else 'at least'} {low:g}"
        bounds += f" and at most {high:g}" if high < math.inf else ""
        raise ValueError(f"{name} must be a number {bounds}, not {value!r}.")
    return value


def class_sizes(class_counts: Tensor | list[int]) -> Tensor:
    """A class with no training row counts as one, so that nothing divides by zero."""
    return torch.as_tensor(class_counts, dtype=torch.float64).clamp_min(1)
