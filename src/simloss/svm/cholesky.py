"""A Cholesky factor of the free variables' kernel, which gains and loses one variable at a time.

The factor is upper triangular, R'R = H, in the leading `size` rows and columns of its array.
H is the kernel with the origin moved to row 0, plus a constant and a tiny ridge. Along
sum(coef) = 0 that changes only the ridge, and it makes H positive definite even for equal rows.
"""

import numpy as np

from simloss.svm.compiled import compiled, dot

RIDGE = 1e-12


@compiled
def spread_of(kernel: np.ndarray, diagonal: np.ndarray) -> float:
    """The scale of H and its rounding: the largest squared distance from row 0, or norm."""
    spread = 1e-100
    for i in range(len(diagonal)):
        spread = max(spread, abs(diagonal[i]), diagonal[i] + diagonal[0] - 2 * kernel[0, i])
    return spread


@compiled
def _fill_column(column: np.ndarray, kernel: np.ndarray, free: np.ndarray, spread: float) -> None:
    """H's column for the last of the first len(column) free variables."""
    last = len(column) - 1
    row = free[last]
    constant = kernel[0, 0] - kernel[0, row] + spread
    for k in range(len(column)):
        column[k] = kernel[row, free[k]] - kernel[0, free[k]] + constant
    column[last] += RIDGE * spread


@compiled
def factorise(
    factor: np.ndarray, kernel: np.ndarray, free: np.ndarray, size: int, spread: float
) -> bool:
    """Factorise from scratch; False if the kernel is not positive semi-definite."""
    matrix = np.zeros((size, size))
    for k in range(size):
        _fill_column(matrix[k, : k + 1], kernel, free, spread)
    try:
        lower = np.linalg.cholesky(matrix)
    except Exception:  # numba can catch nothing narrower
        return False
    for i in range(size):
        for k in range(i, size):
            factor[i, k] = lower[k, i]
    return True


@compiled
def solve_forward(factor: np.ndarray, vector: np.ndarray) -> None:
    """Overwrite `vector` with the solution of R' x = vector."""
    size = len(vector)
    for i in range(0, size - 3, 4):  # four rows at once, for a quarter of the writes
        for p in range(i, i + 4):
            vector[p] /= factor[p, p]
            for q in range(p + 1, i + 4):
                vector[q] -= vector[p] * factor[p, q]
        a, b, c, d = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        for k in range(np.uint64(i + 4), np.uint64(size)):  # unsigned indices vectorise
            vector[k] -= (
                a * factor[i, k]
                + b * factor[i + 1, k]
                + c * factor[i + 2, k]
                + d * factor[i + 3, k]
            )
    for p in range(size - size % 4, size):
        vector[p] /= factor[p, p]
        for q in range(p + 1, size):
            vector[q] -= vector[p] * factor[p, q]


@compiled
def solve_backward(factor: np.ndarray, vector: np.ndarray) -> None:
    """Overwrite `vector` with the solution of R x = vector."""
    size = len(vector)
    for i in range(size - 1, -1, -1):
        known = 0.0
        for k in range(np.uint64(i + 1), np.uint64(size)):
            known += factor[i, k] * vector[k]
        vector[i] = (vector[i] - known) / factor[i, i]


@compiled
def append(
    factor: np.ndarray,
    solved: np.ndarray,
    kernel: np.ndarray,
    free: np.ndarray,
    size: int,
    spread: float,
) -> None:
    """Add `free[size]`. Each row of `solved` is a forward solution, then the new right side."""
    column = np.empty(size + 1)
    _fill_column(column, kernel, free, spread)
    above = column[:size]
    solve_forward(factor, above)
    pivot = np.sqrt(max(column[size] - dot(above, above), RIDGE * spread))
    for k in range(size):
        factor[k, size] = above[k]
    factor[size, size] = pivot
    for side in range(len(solved)):
        solved[side, size] = (solved[side, size] - dot(above, solved[side])) / pivot


@compiled
def remove(factor: np.ndarray, solved: np.ndarray, place: int, size: int) -> None:
    """Drop the variable at `place` by Givens rotations, which the forward solutions share."""
    one = np.uint64(1)
    spare = np.empty(size)
    for i in range(place + 1):
        for k in range(np.uint64(place), np.uint64(size - 1)):
            spare[k] = factor[i, k + one]
        for k in range(np.uint64(place), np.uint64(size - 1)):
            factor[i, k] = spare[k]
    for i in range(place, size - 1):
        length = np.sqrt(spare[i] ** 2 + factor[i + 1, i + 1] ** 2)
        cosine, sine = spare[i] / length, factor[i + 1, i + 1] / length
        for k in range(np.uint64(i), np.uint64(size - 1)):
            upper, lower = spare[k], factor[i + 1, k + one]
            factor[i, k], spare[k] = cosine * upper + sine * lower, cosine * lower - sine * upper
        for side in range(len(solved)):
            upper, lower = solved[side, i], solved[side, i + 1]
            solved[side, i] = cosine * upper + sine * lower
            solved[side, i + 1] = cosine * lower - sine * upper
