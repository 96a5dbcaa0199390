"""A board's figures."""

from collections.abc import Collection

import pandas as pd
from matplotlib.figure import Figure

from simloss.files import safe_name
from simloss.leaderboard.board import Board
from simloss.leaderboard.standings import Gains, Standing, in_order
from simloss.leaderboard.tables import gains_note, spell_mark
from simloss.report.figures import style
from simloss.report.figures.critical_difference import cd_picture
from simloss.report.figures.style import Picture
from simloss.report.ranking import spell_ranking

_STRONGEST = 5.0  # points of gain at which the colour stops deepening


def cd_pictures(
    board: Board, stem: str, standing: Standing, marked: Collection[str] = ()
) -> list[Picture]:
    """None for a single data set."""
    if not (ranking := standing.ranking):
        return []
    coloured = {standing.baseline, *marked}
    picture = cd_picture(
        f"{stem}_cd_{safe_name(standing.name)}",
        f"{board.title}: CD diagram {standing.under}",
        f"A bar joins losses that are not told apart. {spell_ranking(ranking)}",
        ranking,
        f"{standing.metric.label} {standing.under}",
        {run["label"]: run["loss"] for run in standing.records if run["label"] in coloured},
    )
    return [picture]


def gains_picture(board: Board, gains: Gains, caption: str) -> Picture:
    labels = [x for x in in_order(list(gains)) if any(x in found for found in gains.values())]

    def numbers() -> pd.DataFrame:
        rows = [
            (label, each.name, each.metric.name, verdict.gain, *verdict.interval, verdict.outcome)
            for each, found in gains.items()
            for label, verdict in found.items()
        ]
        names = ["loss", "condition", "metric", "gain", "low", "high", "verdict"]
        return pd.DataFrame(rows, columns=names)

    def draw() -> Figure:
        figure, (axes,) = style.panels(1, 1, 2.6 + 0.85 * len(gains), 1.3 + 0.23 * len(labels))
        size = "small" if style.narrow() else "medium"
        by_loss = numbers().pivot(index="loss", columns="condition", values="gain")
        points = 100 * by_loss.reindex(index=labels, columns=[each.name for each in gains])
        mesh = axes.imshow(points, cmap="RdBu", vmin=-_STRONGEST, vmax=_STRONGEST, aspect="auto")
        for column, found in enumerate(gains.values()):
            for label, verdict in found.items():
                text = spell_mark(verdict).replace("-", "−").replace(" ", "").lstrip("+")
                colour = "white" if 100 * abs(verdict.gain) > 0.6 * _STRONGEST else style.INK
                row = labels.index(label)
                axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
        axes.set_xticks(range(len(gains)), [style.wrapped(each.title, 10) for each in gains])
        axes.set_yticks(range(len(labels)), [style.wrapped(label, 30) for label in labels])
        axes.xaxis.tick_top()
        axes.tick_params(length=0, labelsize=size)
        axes.tick_params("x", labelrotation=90 * style.narrow())
        axes.spines[:].set_visible(False)
        if not style.narrow():
            figure.colorbar(mesh, extend="both", shrink=0.5)
        style.title(figure, "Gain over CE, in points")
        return figure

    title = f"{board.title}: gains over CE"
    return Picture(f"{board.name}_map", title, f"{gains_note(gains)} {caption}", draw, numbers)
