"""t-SNE of the runs' embeddings, and sample images."""

import contextlib
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simloss.errors import SimlossError
from simloss.files import atomic_write, safe_name
from simloss.locations import Locations
from simloss.report.figures import style
from simloss.report.figures.comparisons import blank, picture
from simloss.report.figures.style import Picture
from simloss.report.pivot import Pivot
from simloss.report.results import Results

_SAMPLES = 10


def embedding_map(results: Results, key: str) -> np.ndarray | None:
    """(rows, 3): x, y and the class. It is kept in `arrays`, and in the cache, being slow."""
    kept = results.arrays.setdefault(key, {})
    path = results.cache and results.cache / f"tsne-{safe_name(key)}.npy"
    if path and "tsne" not in kept:
        with contextlib.suppress(OSError, ValueError, EOFError):
            kept["tsne"] = np.load(path)
    if "tsne" not in kept and (stored := _embeddings(results, key)):
        kept["tsne"] = np.column_stack([project(stored[0]), stored[1]])
        if path:
            with atomic_write(path) as scratch, scratch.open("wb") as file:
                np.save(file, kept["tsne"])
    return kept.get("tsne")


def _embeddings(results: Results, key: str) -> tuple[np.ndarray, np.ndarray] | None:
    run = results.stored(results[key])
    if run is None or run.key != key or "embeddings" not in run.arrays:
        return None
    return run.arrays["embeddings"], run.arrays["embedding_targets"]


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


def tsne_pictures(pivot: Pivot) -> Iterator[Picture]:
    results = pivot.results
    runs = {cell: cell.run for cell in pivot.at.values() if cell.run}
    kept = {key for key, arrays in results.arrays.items() if "tsne" in arrays}
    rows = {cell.row for cell, run in runs.items() if run in kept or _embeddings(results, run)}
    cells = [cell for cell in pivot.at.values() if cell.row in rows]

    def maps() -> list[np.ndarray]:
        found = (embedding_map(results, cell.run) if cell.run else None for cell in cells)
        return [np.empty((0, 3)) if points is None else points for points in found]

    def numbers() -> pd.DataFrame:
        names = ((pivot.marked(cell.row), cell.method) for cell in cells)
        lines = [(*name, *x) for name, points in zip(names, maps(), strict=True) for x in points]
        return pd.DataFrame(lines, columns=["dataset", "method", "x", "y", "class"])

    def draw() -> Figure:
        across = len(pivot.columns)
        figure = blank(pivot, 0.3 + len(rows) * min(2, 0.9 * style.width() / across))
        for index, (cell, points) in enumerate(zip(cells, maps(), strict=True)):
            axes = figure.add_subplot(len(rows), across, index + 1, xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color="#CCCCCC")
            if len(points) and np.isfinite(points).all():
                x, y, classes = points.T
                axes.scatter(x, y, 4, classes % 10, cmap="tab10", vmin=0, vmax=9, linewidths=0)
            else:
                why = "Collapse" if np.isnan(points).any() else "Not finite"
                axes.text(0.5, 0.5, why if len(points) else "Not run", ha="center", size="small")
            if index < across:
                axes.set_title(style.wrapped(cell.method, 1 / across))
            if index % across == 0:
                axes.set_ylabel(style.wrapped(pivot.marked(cell.row), 1 / across), size="small")
        return figure

    caption = (
        "Up to 500 test rows of the first split. Colour is the class, and repeats beyond ten "
        "classes. In a collapse, all embeddings are equal."
    )
    if rows:
        yield picture(pivot, "tsne", "t-SNE of the last hidden layer", caption, draw, numbers)


def sample_pictures(pivot: Pivot) -> Iterator[Picture]:
    """Only beside a store, since a reference folder's report is published."""
    from simloss.data.images.samples import sample_images

    images = {}
    for row, cell in {cell.row: cell for cell in pivot.filled}.items():
        if pivot.results.stored(pivot.results[cell.run]):
            with contextlib.suppress(SimlossError):  # damaged files are for `simloss run` to name
                if found := sample_images(cell.dataset, Locations.from_environment(), _SAMPLES):
                    images[pivot.marked(row)] = found
    numbers = pd.DataFrame({"dataset": list(images), "images": [*map(len, images.values())]})

    def draw() -> Figure:
        figure = style.blank(0.95 * len(images))
        for index, (name, found) in enumerate(images.items(), start=1):
            axes = figure.add_subplot(len(images), 1, index, title=name)
            axes.imshow(np.hstack(found))
            axes.set_axis_off()
        return figure

    caption = "Drawn from the data on this machine. The images belong to their data sets' makers."
    if images:
        yield picture(pivot, "samples", "Sample images", caption, draw, numbers.copy)
