"""How the solver is compiled, and the one matrix product that all its parts share."""

import numpy as np

from simloss.jit import jit

compiled = jit(
    nogil=True,
    fastmath={"reassoc", "contract"},  # lets sums vectorise; NaN and infinity keep their meaning
    error_model="numpy",
    no_cfunc_wrapper=True,  # less to compile
)


@compiled
def add_rows(total: np.ndarray, matrix: np.ndarray, factors: np.ndarray, sign: float) -> None:
    """`total += sign * factors @ matrix`, reading only the rows whose factor is not zero."""
    rows = np.empty(len(factors), np.int64)
    count = 0
    for row in range(len(factors)):
        rows[count] = row
        count += factors[row] != 0
    for k in range(0, count - 3, 4):
        p, q, r, s = rows[k], rows[k + 1], rows[k + 2], rows[k + 3]
        a, b, c, d = factors[p], factors[q], factors[r], factors[s]
        for i in range(len(total)):
            total[i] += sign * (
                a * matrix[p, i] + b * matrix[q, i] + c * matrix[r, i] + d * matrix[s, i]
            )
    for k in range(count - count % 4, count):
        row = rows[k]
        factor = sign * factors[row]
        for i in range(len(total)):
            total[i] += factor * matrix[row, i]


@compiled
def dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total
