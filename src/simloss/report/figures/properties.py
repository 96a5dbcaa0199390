"""Figures of the stored examples: the PSED paper's Figures 1 and 2, and GL's primal."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simloss.report.figures import style
from simloss.report.figures.style import Picture


def property_pictures(study: dict[str, np.ndarray]) -> Iterator[Picture]:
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
    )
    yield Picture(
        "psed_figure2",
        "PSED Figure 2. SED and PSED of kernel matrices, with imbalanced classes",
        "The two ends approach the identity and the all-ones matrix, which both say nothing about "
        "the classes. Lower is closer to the target. The data is ours.",
        bias,
    )


def convexity_picture(study: dict[str, np.ndarray], excess: float) -> Picture:
    def draw() -> Figure:
        figure, (axes,) = style.panels(1, 1, 4.6, 2.8)
        order = np.argsort(study["convexity_offsets"])
        offsets, primal = study["convexity_offsets"][order], study["convexity_primal"][order]
        axes.plot(offsets, primal, "o-", c=style.COLOURS["gl_g"], markersize=3, label="GL's primal")
        axes.plot(offsets[[0, -1]], primal[[0, -1]], "--", color=style.GREY, label="Chord")
        axes.set(xlabel="Offset b", ylabel="Primal objective")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.legend(loc="center")
        return figure

    caption = (
        "Two samples x = y = (+1, -1), a linear kernel, S_12 = 1/2, C = 1 and w = 0. A convex "
        f"function never rises above a chord; this one does so by {excess:.2f}."
    )
    return Picture("gl_convexity", "GL's primal along a line", caption, draw)


def _matrices_and_measures(
    matrices: np.ndarray, names: list[str], measures: dict[str, tuple[np.ndarray, str]], label: str
) -> Figure:
    """A row of matrices, each above its bars."""
    count = len(matrices)
    width = max(6.5, 0.72 * count + 1)
    side = (width - 1) / count
    figure = Figure(figsize=(width, side + 3.6), layout="constrained")
    top, *panels = figure.subplots(3, 1, sharex=True, height_ratios=[1.07 * side, 1.4, 1.4])
    for x, matrix in enumerate(matrices):
        extent = (x - 0.44, x + 0.44, 0, 0.88)
        top.imshow(
            matrix, cmap="Greys", vmin=0, vmax=1, extent=extent, aspect="auto", interpolation="none"
        )
        top.plot(np.array(extent)[[0, 1, 1, 0, 0]], [0, 0, 0.88, 0.88, 0], color=style.GREY, lw=0.6)
    top.set(xlim=(-0.5, count - 0.5), ylim=(-0.06, 0.94))
    top.set_title("White is 0 and black is 1", size=8, loc="left")
    top.set_axis_off()
    for axes, (name, (values, loss)) in zip(panels, measures.items(), strict=True):
        bars = axes.bar(range(count), values, 0.6, color=style.COLOURS[loss])
        decimals = 2 if np.abs(values).max() < 10 else 0
        axes.bar_label(
            bars, [f"{v:z.{decimals}f}".replace("-", "−") for v in values], padding=2, size=8
        )
        axes.axhline(0, color=style.GREY, linewidth=0.8)
        axes.use_sticky_edges = False
        axes.margins(y=0.25)
        axes.set_ylabel(name)
    panels[-1].set_xticks(range(count), names, size=8)
    panels[-1].set_xlabel(label)
    figure.align_ylabels()
    return figure
