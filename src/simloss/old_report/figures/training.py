"""Figures of what training did: learning curves and embeddings; and sample images."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simloss.old_report import effects
from simloss.old_report.evidence import Evidence
from simloss.old_report.figures import style
from simloss.old_report.figures.comparisons import picture_title, setting
from simloss.old_report.figures.style import Picture
from simloss.old_report.grid import Grid
from simloss.old_report.names import metric_in_text, protocol_notes

_MOST_PANELS = 30
_DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1)), "solid", (0, (4, 1.5)))
# Tol's muted colours, which stay apart for colour-blind readers
_CLASS_COLOURS = np.array(
    "#332288 #88CCEE #44AA99 #117733 #999933 #DDCC77 #CC6677 #882255 #AA4499 #555555".split()  # noqa: SIM905
)


def curve_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    metric = grid.description.metrics[0]
    curves = {
        (row, column): (result.curve_epochs, result.curve)
        for (row, column), result in grid.results.items()
        if result.curve is not None and result.facts.chosen_by == metric and not column.prefix
    }
    rows = [row for row in grid.rows if any(row == r for r, _ in curves)]
    part = protocol_notes(grid.description.protocol).held_out

    shown = rows[:_MOST_PANELS]

    def numbers() -> pd.DataFrame:
        points = [
            (grid.marked_title(row), column.label, epoch, score)
            for (row, column), curve in curves.items()
            for epoch, score in zip(*curve, strict=True)
        ]
        return pd.DataFrame(points, columns=["dataset", "method", "epoch", metric])

    def draw() -> Figure:
        figure, panels = style.small_multiples([*map(grid.marked_title, shown)], 5, (1.95, 1.45))
        colours, lines = style.colours(grid.columns), {}
        for axes, row in zip(panels, shown, strict=True):
            for index, column in enumerate(grid.columns):
                if (row, column) in curves:
                    colour, dashes = colours[column.label], _DASHES[index % len(_DASHES)]
                    (lines[column],) = axes.plot(*curves[row, column], c=colour, ls=dashes, lw=1.1)
            ticks = 4 - style.narrow() * (1 + (len(shown) > 12))
            axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
            low, high = axes.get_ylim()
            if high - low < (least := effects.MARGIN * abs(high)):  # or noise would fill the panel
                axes.set_ylim((low + high - least) / 2, (low + high + least) / 2)
            axes.ticklabel_format(useOffset=False)
        figure.supxlabel("Epoch")
        figure.supylabel(f"Mean {part} {metric_in_text(metric)}")
        drawn = {c.label: lines[c] for c in grid.columns if c in lines}
        style.legend(figure, drawn, setting(grid))
        return figure

    if rows:
        cut = f" The first {_MOST_PANELS} of {len(rows)} data sets are shown."
        yield Picture(
            f"{grid.description.name}_curves",
            picture_title(grid, "curves", f"{part.capitalize()} {metric_in_text(metric)} by epoch"),
            "The mean over the splits, for each split's chosen settings. Each panel has its own "
            f"scale.{cut if len(rows) > _MOST_PANELS else ''}",
            draw,
            numbers,
        )


def tsne_pictures(grid: Grid, evidence: Evidence) -> Iterator[Picture]:
    keys = {place: r.key for place, r in grid.results.items() if r.key in evidence.maps}
    rows = [row for row in grid.rows if any(row == r for r, _ in keys)]

    def numbers() -> pd.DataFrame:
        points = [
            (grid.marked_title(row), column.label, *point)
            for (row, column), key in keys.items()
            for point in evidence.maps[key]
        ]
        return pd.DataFrame(points, columns=["dataset", "method", "x", "y", "class"])

    def draw() -> Figure:
        natural = 2 * len(grid.columns) + 0.3
        side = min(2, (style.width(natural) - 0.3) / len(grid.columns))
        height = 0.9 * side * len(rows) + 0.5
        figure, panels = style.panels(len(rows), len(grid.columns), style.width(natural), height)
        size = "small" if side < 1.4 else "medium"
        places = [(row, column) for row in rows for column in grid.columns]
        for axes, (row, column) in zip(panels, places, strict=True):
            _draw_map(axes, evidence.maps.get(keys.get((row, column), "")), side)
            if row == rows[0]:
                axes.set_title(style.fitted(column.label, 0.95 * side, size), size=size)
            if column == grid.columns[0]:
                axes.set_ylabel(
                    style.fitted(grid.marked_title(row), 0.85 * side, size, 3), size=size
                )
        style.title(figure, setting(grid))
        return figure

    if rows:
        yield Picture(
            f"{grid.description.name}_tsne",
            picture_title(grid, "tsne", "t-SNE of the last hidden layer"),
            "Up to 500 test rows of the first split. Colour is the class, and repeats beyond ten "
            "classes. t-SNE's axes have no unit.",
            draw,
            numbers,
        )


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


def sample_pictures(grid: Grid, evidence: Evidence) -> Iterator[Picture]:
    rows = [row for row in grid.rows if evidence.images.get(row.dataset)]

    def numbers() -> pd.DataFrame:
        counts = [(grid.marked_title(row), len(evidence.images[row.dataset])) for row in rows]
        return pd.DataFrame(counts, columns=["dataset", "images"])

    def draw() -> Figure:
        figure, panels = style.panels(len(rows), 1, 6.4, 0.95 * len(rows))
        for axes, row in zip(panels, rows, strict=True):
            padding = ((0, 0), (0, 4), (0, 0))
            images = [np.pad(i, padding, constant_values=255) for i in evidence.images[row.dataset]]
            axes.imshow(np.hstack(images))
            axes.set_title(grid.marked_title(row), loc="left", pad=3)
            axes.set_axis_off()
        return figure

    if rows:
        yield Picture(
            f"{grid.description.name}_samples",
            picture_title(grid, "samples", "Sample images"),
            "Drawn from the data on this machine. The images belong to their data sets' makers.",
            draw,
            numbers,
        )
