"""Whether GL is convex, from the stored counter-example."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simloss.report.claims import Tables
from simloss.report.figures import style
from simloss.report.results import Results
from simloss.report.sections import Item, Section
from simloss.report.verdicts import FAILS, INCONCLUSIVE, Verdict

_COMMAND = "make reproduce-theory"
_ROUNDING = 1e-6


def is_convex(_: Tables, results: Results) -> Verdict:
    if not (study := results.study("convexity_primal")):
        return Verdict(INCONCLUSIVE, detail=f"Not run: {_COMMAND}.")
    x, y = study["convexity_offsets"], study["convexity_primal"]
    if (excess := (y - np.interp(x, x[[0, -1]], y[[0, -1]])).max()) <= _ROUNDING:
        return Verdict(INCONCLUSIVE, effect="no point above the chord")
    detail = "An exact counter-example with two samples, so there is no interval."
    return Verdict(FAILS, effect=f"the primal rises {excess:.2f} above a chord", detail=detail)


def exhibits(results: Results) -> Iterator[Section]:
    study = results.study("convexity_primal")

    def numbers() -> pd.DataFrame:
        return pd.DataFrame(
            {"offset": study["convexity_offsets"], "primal": study["convexity_primal"]}
        )

    def draw() -> Figure:
        figure, line = style.blank(2.6), numbers().to_numpy()
        axes = figure.add_subplot(xlabel="Offset b", ylabel="Primal objective")
        axes.plot(*line.T, "o-", color=style.COLOURS["gl_g"])
        axes.plot(*line[[0, -1]].T, "--", color=style.GREY)
        return figure

    caption = (
        "Two samples x = y = (+1, -1), a linear kernel, S_12 = 1/2, C = 1 and w = 0. A convex "
        "function never rises above a chord, such as the dashed one."
    )
    picture: Item = style.Picture(
        "gl_convexity", "GL's primal along a line", caption, draw, numbers
    )
    yield Section("gl_convexity", "Is GL convex?", [picture] if study else [], _COMMAND)
