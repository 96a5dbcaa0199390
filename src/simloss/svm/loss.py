"""The generalised loss, smoothed, and the box that its tangent gives each sample."""

from typing import NamedTuple

import numpy as np

from simloss.svm.compiled import add_rows, compiled, dot


class SimilarityMatrix(NamedTuple):
    """S without its diagonal, which is kept apart so that S = I gives the hinge loss exactly."""

    off_diagonal: np.ndarray  # (rows, rows), or (0, 0) where S is diagonal
    row_sums: np.ndarray  # of `off_diagonal`
    diagonal: np.ndarray
    f_s: float  # the paper's f(S): the mean row sum of all of S

    @classmethod
    def of(cls, similarity: np.ndarray) -> "SimilarityMatrix":
        """Take over a symmetric matrix, whose diagonal is overwritten."""
        diagonal = similarity.diagonal().copy()
        np.fill_diagonal(similarity, 0.0)
        row_sums = similarity.sum(axis=1)
        return cls(similarity, row_sums, diagonal, float((row_sums + diagonal).mean()))

    @classmethod
    def identity(cls, rows: int) -> "SimilarityMatrix":
        return cls(np.empty((0, 0)), np.zeros(rows), np.ones(rows), 1.0)


@compiled
def loss_and_box(
    similarity: SimilarityMatrix, slacks: np.ndarray, weights: np.ndarray, C: float, delta: float
) -> tuple[float, np.ndarray]:
    """With u = sqrt(slacks + delta): C (u'Su - delta sum(S)), and its slope C weights (Su) / u."""
    rows, root = len(slacks), np.sqrt(delta)
    roots = np.empty(rows)  # u - sqrt(delta): zero for most rows, which the product skips
    for i in range(rows):
        roots[i] = slacks[i] / (np.sqrt(slacks[i] + delta) + root)
    from_others = np.zeros(rows)
    if len(similarity.off_diagonal):
        add_rows(from_others, similarity.off_diagonal, roots, 1.0)
    loss = dot(similarity.diagonal, slacks) + dot(roots, from_others)
    loss += 2 * root * dot(roots, similarity.row_sums)
    box = np.empty(rows)
    for i in range(rows):
        others = (from_others[i] + root * similarity.row_sums[i]) / (roots[i] + root)
        box[i] = C * weights[i] * (similarity.diagonal[i] + others)
    return C * loss, box
