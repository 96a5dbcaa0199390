"""The paper's Figures 1 and 2, and collapse by depth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from simloss.papers.psed.claims import share_at_chance
from simloss.report.figures import style
from simloss.report.figures.comparisons import heading, picture_title
from simloss.report.figures.style import Picture
from simloss.report.pivot import Pivot


def property_pictures(study: dict[str, np.ndarray]) -> Iterator[Picture]:
    def numbers(figure: str, *names: str) -> pd.DataFrame:
        frame = pd.DataFrame({name: study[f"{figure}_{name}"] for name in names})
        return frame.set_axis(frame.index + 1).reset_index(names="matrix")

    def structure() -> Figure:
        names = ["1 (true)", *map(str, range(2, len(study["figure1_matrices"]) + 1))]
        measures = {
            "Informativeness": (study["figure1_informativeness"], "ce_inform"),
            "PSED": (study["figure1_psed"], "ce_psed"),
        }
        return _matrices_and_measures(
            study["figure1_matrices"], names, measures, "Adjacency matrix"
        )

    def bias() -> Figure:
        names = ["target" if np.isnan(g) else f"{g:.5g}" for g in study["figure2_gammas"]]
        measures = {
            "SED": (study["figure2_sed"], "ce_sed"),
            "PSED": (study["figure2_psed"], "ce_psed"),
        }
        return _matrices_and_measures(
            study["figure2_matrices"], names, measures, "Gaussian kernel's γ"
        )

    yield Picture(
        "psed_figure1",
        "PSED Figure 1. Informativeness and PSED of adjacency matrices",
        "Informativeness depends only on how many entries are one; PSED also on where they are. "
        "Lower PSED is closer to the classes. The matrices are our own examples.",
        structure,
        lambda: numbers("figure1", "informativeness", "psed"),
    )
    yield Picture(
        "psed_figure2",
        "PSED Figure 2. SED and PSED of kernel matrices, with imbalanced classes",
        "The two ends approach the identity and the all-ones matrix, which both say nothing about "
        "the classes. Lower is closer to the target. The data is ours.",
        bias,
        lambda: numbers("figure2", "gammas", "sed", "psed"),
    )


def depth_pictures(pivot: Pivot) -> Iterator[Picture]:
    depths, metric = list(dict.fromkeys(c.group for c in pivot.columns)), pivot.metrics[0]
    lines = [
        (
            pivot.marked(c.row),
            c.group,
            c.method,
            pivot.mean(c, metric),
            share_at_chance(pivot.results, c.run),
        )
        for c in pivot.at.values()
        if metric in pivot.results.fits(c.run)
    ]
    numbers = pd.DataFrame(lines, columns=["dataset", "depth", "method", metric, "share_at_chance"])

    def draw() -> Figure:
        figure, (rank_axes, share_axes) = style.panels(1, 2, 8.4, 3.6)
        colours, handles = style.colours(pivot.colours), {}
        step = 0.8 / len(colours)
        for (depth, method), part in numbers.groupby(["depth", "method"], sort=False):
            colour, ranks = colours[str(method)], np.maximum(part[metric], 1)
            x = depths.index(depth) + (list(colours).index(str(method)) + 0.5) * step - 0.4
            scatter = x + np.linspace(-0.04, 0.04, len(ranks))
            rank_axes.scatter(scatter, ranks, s=9, color=colour, alpha=0.55, lw=0)
            rank_axes.hlines(np.median(ranks), x - 0.4 * step, x + 0.4 * step, colour, lw=2.2)
            share = part["share_at_chance"].mean()
            bar = share_axes.bar(x, share, 0.9 * step, color=colour)
            share_axes.bar_label(bar, [f"{100 * share:.0f}"], padding=2, size="small")
            handles[str(method)] = Line2D([], [], color=colour, linewidth=4)
        rank_axes.set(yscale="log", ylabel="Effective rank of\nthe embeddings")
        rank_axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        rank_axes.yaxis.set_major_formatter("{x:g}")
        rank_axes.yaxis.set_minor_formatter(NullFormatter())
        share_axes.set_ylabel("Splits no better than\nthe majority class")
        share_axes.set_ylim(0, max(0.1, share_axes.get_ylim()[1] * 1.08))
        share_axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        share_axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        for axes in (rank_axes, share_axes):
            axes.set_xticks(range(len(depths)), depths)
            axes.set_xlim(-0.5, len(depths) - 0.5)
            axes.grid(axis="y")
        style.legend(figure, handles, heading(pivot))
        return figure

    if lines:
        yield Picture(
            f"{pivot.name}_depth",
            picture_title(pivot, "depth", "Effective rank and collapsed splits"),
            "Left: a point is a data set's mean over its splits, and a line is the median. Right: "
            "the share of splits with a balanced accuracy at most 0.01 above guessing.",
            draw,
            numbers.copy,
        )


def _matrices_and_measures(
    matrices: np.ndarray, names: list[str], measures: dict[str, tuple[np.ndarray, str]], label: str
) -> Figure:
    """A row of matrices, each above its bars."""
    count = len(matrices)
    width = style.width(max(6.5, 0.72 * count + 1))
    side = (width - 1) / count
    turn = 90 * (side < 0.42)  # labels stand upright where they would meet
    figure = style.blank(width, side + 3.6)
    top, *panels = figure.subplots(3, 1, sharex=True, height_ratios=[1.07 * side, 1.4, 1.4])
    for x, matrix in enumerate(matrices):
        extent = (x - 0.44, x + 0.44, 0, 0.88)
        top.imshow(
            matrix, cmap="Greys", vmin=0, vmax=1, extent=extent, aspect="auto", interpolation="none"
        )
        top.plot(np.array(extent)[[0, 1, 1, 0, 0]], [0, 0, 0.88, 0.88, 0], color=style.GREY, lw=0.6)
    top.set(xlim=(-0.5, count - 0.5), ylim=(-0.06, 0.94))
    top.set_title("White is 0 and black is 1", size="small", loc="left")
    top.set_axis_off()
    for axes, (name, (values, loss)) in zip(panels, measures.items(), strict=True):
        bars = axes.bar(range(count), values, 0.6, color=style.COLOURS[loss])
        decimals = 2 if np.abs(values).max() < 10 else 0
        axes.bar_label(
            bars,
            [f"{v:z.{decimals}f}".replace("-", "−") for v in values],
            padding=2,
            size="small",
            rotation=turn,
        )
        axes.axhline(0, color=style.GREY, linewidth=0.8)
        axes.use_sticky_edges = False
        axes.margins(y=0.6 if turn else 0.25)
        axes.set_ylabel(name)
    panels[-1].set_xticks(range(count), names, size="small", rotation=turn)
    panels[-1].set_xlabel(label)
    figure.align_ylabels()
    return figure
