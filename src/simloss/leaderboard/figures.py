"""The leaderboard's figures."""

from collections.abc import Collection, Iterator, Sequence

import pandas as pd
from matplotlib.figure import Figure

from simloss.files import safe_name
from simloss.leaderboard.field import BASELINE
from simloss.leaderboard.standings import Standing, all_runs
from simloss.leaderboard.tables import MARKS, Gains, gains_note, loss_order
from simloss.old_report.figures import style
from simloss.old_report.figures.critical_difference import cd_picture
from simloss.old_report.figures.style import Picture
from simloss.old_report.names import metric_label
from simloss.old_report.ranking import spell_ranking

_STRONGEST = 5.0  # points of gain at which the colour stops deepening
_NEWCOMER = "#D55E00"


def cd_pictures(stem: str, standing: Standing, marked: Collection[str] = ()) -> Iterator[Picture]:
    if ranking := standing.ranking():
        labels = standing.board.labels
        colours = {labels[loss]: _NEWCOMER for loss in marked}
        colours[labels.get(BASELINE, BASELINE)] = style.INK
        yield cd_picture(
            f"{stem}_cd_{safe_name(standing.condition)}",
            f"Leaderboard: CD diagram under {standing.condition}",
            f"A bar joins losses that are not told apart. {spell_ranking(ranking)}",
            ranking,
            f"{metric_label(standing.metric)} under {standing.condition}",
            colours,
        )


def gains_picture(name: str, table: Sequence[Standing], gains: Gains) -> Picture:
    labels = all_runs(table).groupby("loss")["label"].first()
    losses = [loss for loss in loss_order(table) if loss != BASELINE]
    numbers = pd.DataFrame(
        [
            (
                loss,
                condition,
                verdict.metric.name,
                verdict.gain.mean,
                *verdict.interval,
                verdict.outcome,
            )
            for condition, verdict_of in gains.items()
            for loss, verdict in verdict_of.items()
        ],
        columns=["loss", "condition", "metric", "gain", "low", "high", "verdict"],
    )

    def draw() -> Figure:
        figure, (axes,) = style.panels(1, 1, 2.6 + 0.75 * len(gains), 1.1 + 0.23 * len(losses))
        size = "small" if style.narrow() else "medium"
        by_loss = numbers.pivot(index="loss", columns="condition", values="gain")
        points = 100 * by_loss.reindex(index=losses, columns=list(gains))
        mesh = axes.imshow(points, cmap="RdBu", vmin=-_STRONGEST, vmax=_STRONGEST, aspect="auto")
        for column, verdict_of in enumerate(gains.values()):
            for loss, verdict in verdict_of.items():
                gain = 100 * verdict.gain.mean
                text = f"{gain:z.1f}{MARKS[verdict.outcome]}".replace("-", "−")
                colour = "white" if abs(gain) > 0.6 * _STRONGEST else style.INK
                row = losses.index(loss)
                axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
        axes.set_xticks(range(len(gains)), [style.wrapped(each, 12) for each in gains])
        axes.set_yticks(range(len(losses)), [style.wrapped(labels[loss], 30) for loss in losses])
        axes.xaxis.tick_top()
        axes.tick_params(length=0, labelsize=size)
        axes.tick_params("x", labelrotation=90 * style.narrow())
        axes.spines[:].set_visible(False)
        if not style.narrow():
            figure.colorbar(mesh, extend="both", shrink=0.5)
        style.title(figure, "Gain over CE, in points")
        return figure

    return Picture(name, "Leaderboard: gains over CE", gains_note(table, gains), draw, numbers.copy)
