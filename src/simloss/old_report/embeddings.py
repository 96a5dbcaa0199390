"""2-D t-SNE coordinates of a run's stored embeddings, cached by the run's key."""

import contextlib
from pathlib import Path

import numpy as np

from simloss.files import atomic_write, safe_name
from simloss.old_report.evidence import Result
from simloss.store.store import Store


def project(embeddings: np.ndarray) -> np.ndarray:
    """(rows, 2) coordinates: NaN if all rows are equal, and infinite if any is not finite."""
    points = embeddings.astype(np.float64)
    if not np.isfinite(points).all():
        return np.full((len(points), 2), np.inf)
    points -= points[0]
    if not points.any():  # scikit-learn's t-SNE can crash the interpreter on these
        return np.full((len(points), 2), np.nan)
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    perplexity = min(30, (len(points) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, init="random", max_iter=750, random_state=0)
    with threadpool_limits(1):
        return tsne.fit_transform(points / np.abs(points).max()).astype(np.float64).round(2)


def embedding_map(result: Result, store: Store, cache: Path) -> np.ndarray | None:
    """(rows, 3): x, y and the class. None if the store holds no embeddings of this run."""
    path = cache / f"tsne-{safe_name(result.key)}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.load(path)
    run = store.get(result.cell)
    if run is None or run.key != result.key or "embeddings" not in run.arrays:
        return None
    points = np.column_stack([project(run.arrays["embeddings"]), run.arrays["embedding_targets"]])
    with atomic_write(path) as scratch, scratch.open("wb") as file:
        np.save(file, points)
    return points
