"""t-SNE of the runs' embeddings, and sample images."""

import contextlib
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simloss.errors import SimlossError
from simloss.files import atomic_write, safe_name
from simloss.locations import Locations
from simloss.report.figures import style
from simloss.report.figures.comparisons import heading, picture_title
from simloss.report.figures.style import Picture
from simloss.report.pivot import Pivot
from simloss.report.results import Results

_SAMPLES = 10
# Tol's muted colours, which stay apart for colour-blind readers
_CLASS_COLOURS = np.array(
    "#332288 #88CCEE #44AA99 #117733 #999933 #DDCC77 #CC6677 #882255 #AA4499 #555555".split()  # noqa: SIM905
)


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
    results, columns = pivot.results, pivot.columns
    cells = [
        cell
        for cell in pivot.at.values()
        if cell.run
        and ("tsne" in results.arrays.get(cell.run, {}) or _embeddings(results, cell.run))
    ]
    rows = list(dict.fromkeys(cell.row for cell in cells))

    def numbers() -> pd.DataFrame:
        points = [
            (pivot.marked(cell.row), cell.method, embedding_map(results, cell.run))
            for cell in cells
        ]
        lines = [(*names, *point) for *names, found in points for point in found]  # type: ignore[union-attr]
        return pd.DataFrame(lines, columns=["dataset", "method", "x", "y", "class"])

    def draw() -> Figure:
        width = style.width(2 * len(columns) + 0.3)
        side = min(2, (width - 0.3) / len(columns))
        figure, panels = style.panels(len(rows), len(columns), width, 0.9 * side * len(rows) + 0.5)
        size = "small" if side < 1.4 else "medium"
        places = [cell for row in rows for cell in pivot.by_row[row]]
        for axes, cell in zip(panels, places, strict=True):
            _draw_map(axes, embedding_map(results, cell.run) if cell.run else None, side)
            if cell.row == rows[0]:
                axes.set_title(style.fitted(cell.method, 0.95 * side, size), size=size)
            if cell.column == columns[0].column:
                axes.set_ylabel(
                    style.fitted(pivot.marked(cell.row), 0.85 * side, size, 3), size=size
                )
        style.title(figure, heading(pivot))
        return figure

    caption = (
        "Up to 500 test rows of the first split. Colour is the class, and repeats beyond ten "
        "classes. t-SNE's axes have no unit."
    )
    if rows:
        title = picture_title(pivot, "tsne", "t-SNE of the last hidden layer")
        yield Picture(f"{pivot.name}_tsne", title, caption, draw, numbers)


def _draw_map(axes: Axes, points: np.ndarray | None, inches: float) -> None:
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="#CCCCCC")
    if points is not None and np.isfinite(points).all():
        colours = _CLASS_COLOURS[points[:, 2].astype(int) % len(_CLASS_COLOURS)]
        axes.scatter(points[:, 0], points[:, 1], s=3 * inches, c=colours, linewidths=0)
        return
    label = "Not run"
    if points is not None:
        equal = np.isnan(points).any()
        label = "Collapse: all embeddings are equal" if equal else "Embeddings not finite"
    label = style.fitted(label, 0.8 * inches, "small")
    axes.text(0.5, 0.5, label, ha="center", va="center", size="small", transform=axes.transAxes)


def sample_pictures(pivot: Pivot) -> Iterator[Picture]:
    """Only beside a store, since a reference folder's report is published."""
    from simloss.data.images.samples import sample_images

    images = {}
    for row, cell in {cell.row: cell for cell in pivot.filled}.items():
        if pivot.results.stored(pivot.results[cell.run]):
            with contextlib.suppress(SimlossError):  # damaged files are for `simloss run` to name
                if found := sample_images(cell.dataset, Locations.from_environment(), _SAMPLES):
                    images[pivot.marked(row)] = found

    def numbers() -> pd.DataFrame:
        return pd.DataFrame({"dataset": list(images), "images": [*map(len, images.values())]})

    def draw() -> Figure:
        figure, panels = style.panels(len(images), 1, 6.4, 0.95 * len(images))
        for axes, (name, found) in zip(panels, images.items(), strict=True):
            padding = ((0, 0), (0, 4), (0, 0))
            axes.imshow(np.hstack([np.pad(each, padding, constant_values=255) for each in found]))
            axes.set_title(name, loc="left", pad=3)
            axes.set_axis_off()
        return figure

    caption = "Drawn from the data on this machine. The images belong to their data sets' makers."
    if images:
        title = picture_title(pivot, "samples", "Sample images")
        yield Picture(f"{pivot.name}_samples", title, caption, draw, numbers)
