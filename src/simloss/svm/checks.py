"""What the estimators refuse, and how they say so."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from simloss.errors import ConfigError, DataError, suggest

MAX_ROWS = 10_000
SQUARES = 6  # distances, kernel, S, the Cholesky factor and two copies while it is made


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise DataError(
            f"{rows:,} training rows would need up to {SQUARES * 8 * rows**2 / 1e9:,.1f} GB, and "
            f"the limit is {MAX_ROWS:,} rows. Train on a sample (protocol.max_rows in a run)."
        )


def check_positive(name: str, value: Any, *, or_zero: bool = False, whole: bool = False) -> None:
    number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (number and math.isfinite(value) and (value > 0 or (or_zero and value == 0))):
        kind = f"{'whole' if whole else 'finite'} number {'of at least' if or_zero else 'above'} 0"
        raise ConfigError(f"{name} must be a {kind}, not {value!r}.")


def check_choice(name: str, value: Any, known: Collection[str]) -> None:
    if not isinstance(value, str) or value not in known:
        raise ConfigError(f"Unknown {name} {value!r}. {suggest(str(value), known)}")


def checked_kernel(kernel: np.ndarray) -> np.ndarray:
    if kernel.shape[0] != kernel.shape[1]:
        raise DataError(f"A precomputed kernel must be square to fit on, not {kernel.shape}.")
    if np.abs(kernel - kernel.T).max() > 1e-5 * np.abs(kernel).max():
        raise DataError("A precomputed kernel must be symmetric: pass the rows' Gram matrix.")
    return (kernel + kernel.T) / 2


def checked_similarity(result: Any, rows: int) -> np.ndarray:
    """A copy of what a user's function returned, if the tangent bound holds for it."""
    matrix = np.array(result, dtype=np.float64, order="C")
    if matrix.shape != (rows, rows):
        raise ConfigError(f"similarity must return shape {(rows, rows)}, not {matrix.shape}.")
    if not (np.isfinite(matrix).all() and matrix.min() >= 0 and matrix.diagonal().min() > 0):
        raise ConfigError(
            "similarity must return finite values of at least 0, and above 0 on the diagonal."
        )
    if not np.allclose(matrix, matrix.T):
        raise ConfigError("similarity must return a symmetric matrix.")
    return matrix
