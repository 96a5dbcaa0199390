"""Figures that compare a grid's methods: ranks, significant wins and mean scores."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simloss.metrics import measure
from simloss.report import ranking
from simloss.report.evidence import Evidence
from simloss.report.figures import style
from simloss.report.figures.critical_difference import cd_diagram
from simloss.report.figures.style import Picture
from simloss.report.grid import Grid
from simloss.report.names import metric_in_text, metric_label
from simloss.text import counted


def picture_title(grid: Grid, view: str, subject: str) -> str:
    """The subject, after the paper's name for the figure where it has one."""
    description = grid.description
    name = description.views[view]
    return f"{description.paper} {name}. {subject}" if name else subject


def setting(grid: Grid) -> str:
    """For a figure that is seen without its page."""
    return f"{grid.description.title} ({grid.description.protocol}){grid.warning}"


def cd_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    for metric in grid.description.metrics:
        if found := ranking.rank_grid(grid, metric):
            title = f"{metric_label(metric)}: {setting(grid)}"
            yield Picture(
                f"{grid.description.name}_cd_{metric}",
                picture_title(grid, "ranks", f"CD diagram for {metric_in_text(metric)}"),
                f"A bar joins methods that are not told apart. {ranking.spell_ranking(found)}",
                functools.partial(cd_diagram, found, title, style.colours(grid.contenders)),
            )


def wins_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    def draw() -> Figure:
        metrics, columns = grid.description.metrics, grid.contenders
        figure, panels = style.panels(1, len(metrics), 3.8 * len(metrics), 3.0)
        colours = style.colours(columns)
        for axes, metric in zip(panels, metrics, strict=True):
            wins, losses = ranking.significant_wins(grid, metric)
            bars = axes.bar(
                list(colours), [wins[c] - losses[c] for c in columns], 0.6, color=colours.values()
            )
            axes.bar_label(bars, [f"{wins[c]} − {losses[c]}" for c in columns], padding=2)
            axes.axhline(0, color=style.GREY, linewidth=0.8)
            axes.use_sticky_edges = False
            axes.margins(y=0.15)
            axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
            axes.set(title=metric_label(metric), ylabel="Significant wins − losses")
        style.title(figure, setting(grid))
        return figure

    yield Picture(
        f"{grid.description.name}_wins",
        picture_title(grid, "wins", "Significant wins minus losses"),
        f"Each method against every other on {counted(len(grid.filled_rows), 'data set')}, by the "
        "one-sided paired t-test of the table's marks.",
        draw,
    )


def bar_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    description, rows, columns = grid.description, grid.filled_rows, grid.contenders
    metric = description.metrics[0]
    printed = description.published if description.protocol == description.paper_protocol else {}

    def draw() -> Figure:
        figure, (axes,) = style.panels(1, 1, max(7.5, 1.35 * len(rows)), 3.8)
        width, colours = 0.84 / len(columns), style.colours(columns)
        handles: list[Any] = []
        marks = []
        for index, column in enumerate(columns):
            centres = np.arange(len(rows)) + (index - (len(columns) - 1) / 2) * width
            means = [grid.mean(row, column, metric) for row in rows]
            handles.append(
                axes.bar(
                    centres, means, width * 0.9, color=colours[column.label], label=column.label
                )
            )
            for centre, row in zip(centres, rows, strict=True):
                if number := printed.get((row, column, metric)):
                    marks.append((centre, number.value))
        if marks:
            look: dict[str, Any] = {
                "marker": "D",
                "s": 13,
                "facecolor": "white",
                "edgecolor": "black",
                "linewidth": 0.7,
            }
            handles.append(
                axes.scatter(*zip(*marks, strict=True), label="Published", zorder=3, **look)
            )
        titles = [grid.marked_title(row) for row in rows]
        axes.set_xticks(range(len(rows)), [style.wrapped(title, 14) for title in titles])
        axes.set(
            ylabel=f"Mean {metric_in_text(metric)}", ylim=(0, 1.03), xlim=(-0.55, len(rows) - 0.45)
        )
        axes.grid(axis="y")
        figure.legend(
            handles=handles,
            loc="outside lower center",
            ncols=len(handles),
            handlelength=1,
            columnspacing=1.2,
        )
        style.title(figure, setting(grid))
        return figure

    name = f"Mean {metric_in_text(metric)} of each method"
    caption = "Bars are our results" + ("; diamonds are the paper's." if printed else ".")
    yield Picture(f"{description.name}_bars", picture_title(grid, "bars", name), caption, draw)


def interval_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    metric, baseline, rows = grid.description.metrics[0], grid.baseline, grid.filled_rows
    gains = grid.gains(metric)
    rivals = [column for column in grid.contenders if any(column == c for _, c in gains)]
    if baseline is None or not rivals:
        return

    def draw() -> Figure:
        figure = Figure(
            figsize=(2 + 2.3 * len(rivals), 1.3 + 0.2 * len(rows)), layout="constrained"
        )
        panels = figure.subplots(1, len(rivals), sharex=True, sharey=True, squeeze=False)[0]
        colours = style.colours(grid.contenders)
        for axes, column in zip(panels, rivals, strict=True):
            axes.axvspan(
                -measure(metric).margin, measure(metric).margin, color="#E8E8E8", linewidth=0
            )
            axes.axvline(0, color=style.GREY, linewidth=0.8)
            for y, row in enumerate(rows):
                if gain := gains.get((row, column)):
                    axes.plot(gain.interval, [y, y], color=colours[column.label], linewidth=1.2)
                    axes.plot(gain.mean, y, "o", color=colours[column.label], markersize=4)
            axes.set_title(column.label)
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.tick_params(axis="y", length=0)
        panels[0].set_yticks(range(len(rows)), [grid.marked_title(r) for r in rows])
        panels[0].set_ylim(len(rows) - 0.4, -0.6)
        figure.supxlabel(f"Gain in {metric_in_text(metric)} over {baseline.label}", size=9)
        style.title(figure, setting(grid))
        return figure

    yield Picture(
        f"{grid.description.name}_intervals",
        picture_title(grid, "intervals", f"Gain over {baseline.label} on each data set"),
        "Means with corrected 95% intervals. The grey band is the equivalence margin.",
        draw,
    )
