"""Whether GL is convex, from the stored counter-example."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simloss.report.claims import Tables
from simloss.report.figures import style
from simloss.report.results import Results
from simloss.report.sections import Section
from simloss.report.verdicts import FAILS, INCONCLUSIVE, Verdict

_COMMAND = "make reproduce-theory"
_ROUNDING = 1e-6


def is_convex(_: Tables, results: Results) -> Verdict:
    if not (study := results.study("convexity_primal")):
        return Verdict(INCONCLUSIVE, detail=f"Not run: {_COMMAND}.")
    if (excess := _above_chord(*_line(study))) > _ROUNDING:
        detail = "An exact counter-example with two samples, so there is no interval."
        return Verdict(FAILS, effect=f"the primal rises {excess:.2f} above a chord", detail=detail)
    detail = "An example cannot prove convexity."
    return Verdict(INCONCLUSIVE, effect="no point above a chord", detail=detail)


def exhibits(results: Results) -> Iterator[Section]:
    study = results.study("convexity_primal")
    yield Section(
        "gl_convexity", "Is GL convex?", [_picture(*_line(study))] if study else [], _COMMAND
    )


def _line(study: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(study["convexity_offsets"])
    return study["convexity_offsets"][order], study["convexity_primal"][order]


def _above_chord(x: np.ndarray, y: np.ndarray) -> float:
    """How far the line rises above a chord, which a convex function never does."""
    excesses = [
        (y[start:end] - np.interp(x[start:end], x[[start, end]], y[[start, end]])).max()
        for end in range(len(x))
        for start in range(end)
    ]
    return float(max(excesses, default=0.0))


def _picture(offsets: np.ndarray, primal: np.ndarray) -> style.Picture:
    def draw() -> Figure:
        figure, (axes,) = style.panels(1, 1, 4.6, 2.8)
        axes.plot(offsets, primal, "o-", c=style.COLOURS["gl_g"], markersize=3, label="GL's primal")
        axes.plot(offsets[[0, -1]], primal[[0, -1]], "--", color=style.GREY, label="Chord")
        axes.set(xlabel="Offset b", ylabel="Primal objective")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.legend(loc="center")
        return figure

    caption = (
        "Two samples x = y = (+1, -1), a linear kernel, S_12 = 1/2, C = 1 and w = 0. A convex "
        "function never rises above a chord; this one does so by "
        f"{_above_chord(offsets, primal):.2f}."
    )
    numbers = pd.DataFrame({"offset": offsets, "primal": primal})
    return style.Picture("gl_convexity", "GL's primal along a line", caption, draw, numbers.copy)
