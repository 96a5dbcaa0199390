"""How the test embeddings lie, under the cosine kernel whichever loss trained them."""

import math

import numpy as np
import torch
from torch import Tensor

from simloss.losses import sed
from simloss.losses.kernels import gram, unit_rows
from simloss.metrics.predictions import SKIPPED

_ROWS_AT_ONCE = 256
# d_ie is quadratic in the rows. The papers' largest test part, Adult's, is still taken whole.
_MOST_ROWS, _SAMPLE_ROWS = 15_000, 5_000
_MOST_QUERIES, _SAMPLE_QUERIES = 10_000, 2_000  # likewise for Recall@1


def geometry(embeddings: np.ndarray, labels: np.ndarray, device: str) -> dict[str, float]:
    points, classes = (torch.as_tensor(array, device=device) for array in (embeddings, labels))
    return {
        "d_ed": math.sqrt(max(float(sed(gram(points.double()), classes)), 0)),
        "d_ie": information_entropy(points, classes),
        "effective_rank": effective_rank(points),
    }


def nearest_labels(embeddings: np.ndarray, labels: np.ndarray, device: str) -> np.ndarray:
    """The label of each row's nearest other row. Of very many rows, a seeded sample is asked."""
    unit, rows = unit_rows(torch.as_tensor(embeddings, device=device)), len(labels)
    queries, nearest = np.arange(rows), np.full(rows, SKIPPED)
    if rows > _MOST_QUERIES:
        queries = np.random.default_rng(0).permutation(rows)[:_SAMPLE_QUERIES]
    for start in range(0, len(queries) if rows > 1 else 0, _ROWS_AT_ONCE):
        some = queries[start : start + _ROWS_AT_ONCE]
        cosines = unit[some] @ unit.T
        cosines[np.arange(len(some)), some] = -math.inf
        # On a CPU, NumPy's argmax is several times quicker than torch's.
        best = cosines.numpy().argmax(1) if device == "cpu" else cosines.argmax(1).cpu().numpy()
        nearest[some] = labels[best]
    return nearest


def information_entropy(points: Tensor, labels: Tensor) -> float:
    """k² (H - 2 ln k), with H the entropy of K's same-class entries, normalised together."""
    rows, classes = len(points), labels.unique()
    if rows > _MOST_ROWS:
        sample = np.random.default_rng(0).permutation(rows)[:_SAMPLE_ROWS]
        points, labels = points[sample], labels[sample]
    unit = unit_rows(points)
    sums = points.new_zeros(2, dtype=torch.float64)
    for label in classes:
        members = unit[labels == label]
        for start in range(0, len(members), _ROWS_AT_ONCE):
            # K is symmetric, so what lies right of the diagonal block counts twice.
            K = (members[start : start + _ROWS_AT_ONCE] @ members[start:].T).clamp_min_(1e-30)
            K.fill_diagonal_(1)
            columns = torch.stack([K.sum(0), K.log().mul_(K).sum(0)]).double()
            sums += columns.sum(1) + columns[:, _ROWS_AT_ONCE:].sum(1)
    total, weighted_logs = sums.tolist()
    pairs_per_sampled = (rows / len(points)) ** 2
    entropy = math.log(total * pairs_per_sampled) - weighted_logs / total
    return len(classes) ** 2 * (entropy - 2 * math.log(len(classes)))


def effective_rank(points: Tensor) -> float:
    """exp of the entropy of the singular values (Roy and Vetterli 2007); 1 is a collapse."""
    points = points.double()
    products = points.T @ points if len(points) > points.shape[1] else points @ points.T
    singular = np.sqrt(np.linalg.eigvalsh(products.cpu().numpy()).clip(0))
    shares = singular[singular > 1e-6 * singular.max()]
    shares = shares / shares.sum()
    return math.exp(-float((shares * np.log(shares)).sum()))
