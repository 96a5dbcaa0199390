"""The paper's Figures 1 and 2, and collapse by depth."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from simloss.papers.psed.claims import share_at_chance
from simloss.report.figures import style
from simloss.report.figures.comparisons import blank, picture
from simloss.report.figures.style import Picture
from simloss.report.pivot import Pivot

_MEASURES = {"informativeness": "Informativeness", "sed": "SED", "psed": "PSED"}


def property_pictures(study: dict[str, np.ndarray]) -> Iterator[Picture]:
    titles = {
        1: "Informativeness and PSED of adjacency matrices",
        2: "SED and PSED of Gaussian kernels, from the identity to all ones",
    }
    caption = (
        "The first matrix is that of the classes; white is 0 and black is 1. A lower distance is "
        "closer to it. The matrices are our own examples."
    )
    for number, title in titles.items():
        keys = {name: f"figure{number}_{name}" for name in ("gammas", *_MEASURES)}
        numbers = pd.DataFrame({name: study[key] for name, key in keys.items() if key in study})
        numbers.insert(0, "matrix", numbers.index + 1)
        draw = partial(_matrices_above_bars, study[f"figure{number}_matrices"], numbers)
        title = f"PSED Figure {number}. {title}"
        yield Picture(f"psed_figure{number}", title, caption, draw, numbers.copy)


def _matrices_above_bars(matrices: np.ndarray, numbers: pd.DataFrame) -> Figure:
    side = 0.8 * style.width() / len(matrices)
    figure = style.blank(side + 3.2)
    top, *panels = figure.subplots(3, sharex=True, height_ratios=[side, 1.4, 1.4])
    for x, matrix in zip(numbers["matrix"], matrices, strict=True):
        extent = (x - 0.44, x + 0.44, 0, 1)
        top.imshow(matrix, "Greys", vmin=-0.1, vmax=1, extent=extent, aspect="auto")
    top.set_axis_off()
    for axes, name in zip(panels, numbers.filter(_MEASURES), strict=True):
        axes.bar(numbers["matrix"], numbers[name], 0.6, color=style.COLOURS["ce_psed"])
        axes.grid(axis="y")
        axes.set(ylabel=_MEASURES[name], xlim=(0.5, len(matrices) + 0.5), xticks=numbers["matrix"])
    if "gammas" in numbers:
        axes.set_xticklabels(["target", *(f"{gamma:g}" for gamma in numbers["gammas"][1:])])
    axes.set_xlabel("The kernel's γ" if "gammas" in numbers else "Adjacency matrix")
    return figure


def depth_pictures(pivot: Pivot) -> Iterator[Picture]:
    metric, results = pivot.metrics[0], pivot.results
    lines = [
        (
            pivot.marked(c.row),
            c.group,
            c.method,
            pivot.mean(c, metric),
            share_at_chance(results, c.run),
        )
        for c in pivot.at.values()
        if metric in results.fits(c.run)
    ]
    numbers = pd.DataFrame(lines, columns=["dataset", "depth", "method", metric, "share_at_chance"])

    def draw() -> Figure:
        groups = numbers.groupby(["depth", "method"], sort=False)
        shares = groups["share_at_chance"].mean().reset_index()
        figure, colours = blank(pivot, 1.6), style.colours(pivot.colours)
        left, right = figure.subplots(1, 2, sharey=True)
        y, inks = style.by_row(figure, shares["depth"]), shares["method"].map(colours)
        for level, ink, (_, ranks) in zip(y, inks, groups[metric], strict=True):
            left.plot(ranks.clip(lower=1), [level] * len(ranks), "o", c=ink, alpha=0.4, mew=0)
            left.plot(ranks.median(), level, "|", c=ink, markersize=10, mew=2)
        left.set(xscale="log", xlabel="Effective rank")
        left.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        right.barh(y, 100 * shares["share_at_chance"], 0.7 / len(colours), color=inks)
        right.set(xlabel="Splits at chance (%)", xlim=(0, None))
        style.legend(figure, colours)
        return figure

    caption = (
        "Left: a point is a data set's mean over its splits, and a line is the median. Right: the "
        "share of splits with a balanced accuracy at most 0.01 above guessing."
    )
    if lines:
        yield picture(pivot, "depth", "Effective rank and collapse", caption, draw, numbers.copy)
