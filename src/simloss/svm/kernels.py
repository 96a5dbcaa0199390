"""The kernels and similarity matrices of one training set, from distances computed once."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.spatial.distance import pdist, squareform

from simloss.errors import DataError
from simloss.similarity import FROM_DISTANCES, median_squared_distance
from simloss.svm.checks import check_rows, checked_kernel, checked_similarity
from simloss.svm.loss import SimilarityMatrix
from simloss.svm.machine import rbf
from simloss.svm.pairs import TrainingSet
from simloss.svm.solvers import Requests, Solution, Solver

KERNELS = ("rbf", "linear", "precomputed")
CACHE_BYTES = 512 * 2**20  # of similarity matrices; those beyond it are computed at each use

Similarity = str | Callable[[np.ndarray, float], np.ndarray]


class KernelCache:
    def __init__(
        self,
        training: TrainingSet,
        kernel: str = "rbf",
        similarity: Similarity = "identity",
        *,
        relative: bool = False,
    ) -> None:
        check_rows(len(training.inputs))
        if np.abs(training.inputs).max() > 1e100:
            raise DataError("Features beyond 1e100 overflow the kernel. Scale them.")
        self.training, self.similarity, self.relative = training, similarity, relative
        self._kind = kernel
        self._matrices: dict[tuple[int, float], SimilarityMatrix] = {}
        self._cached_bytes = 0

    @cached_property
    def squared(self) -> np.ndarray:
        """Between the inputs, or for a precomputed kernel between the rows in its feature space."""
        if self._kind != "precomputed":
            return squareform(pdist(self.training.inputs, "sqeuclidean"))
        norms = self._gram.diagonal()
        return np.maximum(norms[:, None] + norms - 2 * self._gram, 0.0)

    @cached_property
    def _gram(self) -> np.ndarray:
        inputs = self.training.inputs
        return inputs @ inputs.T if self._kind == "linear" else checked_kernel(inputs)

    @cached_property
    def _distance_unit(self) -> float:
        return median_squared_distance(self.squared) if self.relative else 1.0

    def gammas(self, gamma: float | str) -> np.ndarray:
        """The RBF kernel's gamma as a machine holds it: none for any other kernel."""
        if self._kind != "rbf":
            return np.empty(0)
        if gamma != "scale":
            return np.array([float(gamma)])
        inputs = self.training.inputs
        variance = inputs.var()
        return np.array([1 / (inputs.shape[1] * variance) if variance > 0 else 1.0])

    def kernel(self, gammas: np.ndarray) -> np.ndarray:
        return rbf(self.squared, gammas[0]) if len(gammas) else self._gram

    def solve(
        self, solver: Solver, kernel: np.ndarray, requests: Callable[..., Requests]
    ) -> list[list[Solution]]:
        """Each part's solutions; `requests` lacks only the part's own S."""
        return [
            list(solver(part.problem(kernel), requests(matrix=partial(self.matrix, number))))
            for number, part in enumerate(self.training.parts)
        ]

    def matrix(self, part: int, gamma_s: float) -> SimilarityMatrix:
        """S among the rows of one of the training set's parts."""
        if (matrix := self._matrices.get((part, gamma_s))) is None:
            matrix = self._build_matrix(part, gamma_s)
            if self._cached_bytes + matrix.off_diagonal.nbytes <= CACHE_BYTES:
                self._matrices[part, gamma_s] = matrix
                self._cached_bytes += matrix.off_diagonal.nbytes
        return matrix

    def _build_matrix(self, number: int, gamma_s: float) -> SimilarityMatrix:
        part = self.training.parts[number]
        if self.similarity == "identity":
            return SimilarityMatrix.identity(len(part.rows))
        squared, gamma_s = part.submatrix(self.squared), gamma_s / self._distance_unit
        if isinstance(self.similarity, str):
            return SimilarityMatrix.of(FROM_DISTANCES[self.similarity](squared, gamma_s))
        matrix = self.similarity(squared.copy(), gamma_s)
        return SimilarityMatrix.of(checked_similarity(matrix, len(squared)))
