"""The similarity matrices of Portera (2026), for NumPy arrays and torch tensors alike."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a torch tensor


def gaussian(squared: Array, gamma: Array) -> Array:
    """G, Eq. 53."""
    exponent = -gamma * squared
    return exponent.exp() if hasattr(exponent, "exp") else np.exp(exponent)


def inverse_quadratic(squared: Array, gamma: Array) -> Array:
    """Q, Eq. 54."""
    return 1 / (1 + gamma * squared)


def inverse_distance(squared: Array, gamma: Array) -> Array:
    """M, Eq. 55."""
    return 1 / (1 + (gamma * squared) ** 0.5)


# "identity" is no function of distance: two equal rows still have S_ij = 0.
FROM_DISTANCES: dict[str, Callable[[Array, Array], Array]] = {
    "gaussian": gaussian,
    "inverse_quadratic": inverse_quadratic,
    "inverse_distance": inverse_distance,
}
SIMILARITIES = ("identity", *FROM_DISTANCES)


def median_squared_distance(squared: np.ndarray) -> float:
    """The scale that a relative gamma_S is divided by; equal rows do not count."""
    apart = squared[squared > 0]
    return float(np.median(apart)) if apart.size else 1.0
