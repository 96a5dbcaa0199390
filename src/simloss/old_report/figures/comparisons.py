"""Figures that compare a grid's methods: ranks, significant wins and mean scores."""

import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simloss.metrics import measure
from simloss.old_report import ranking
from simloss.old_report.evidence import Evidence
from simloss.old_report.figures import style
from simloss.old_report.figures.critical_difference import cd_picture
from simloss.old_report.figures.style import Picture
from simloss.old_report.grid import Grid
from simloss.old_report.names import metric_in_text, metric_label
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
            yield cd_picture(
                f"{grid.description.name}_cd_{metric}",
                picture_title(grid, "ranks", f"CD diagram for {metric_in_text(metric)}"),
                f"A bar joins methods that are not told apart. {ranking.spell_ranking(found)}",
                found,
                title,
                [replace(column, label=column.full_label) for column in grid.contenders],
            )


def wins_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    metrics, columns = grid.description.metrics, grid.contenders

    @functools.cache
    def numbers() -> pd.DataFrame:
        counts = {metric: ranking.significant_wins(grid, metric) for metric in metrics}
        rows = [(m, c.label, won[c], lost[c]) for m, (won, lost) in counts.items() for c in columns]
        return pd.DataFrame(rows, columns=["metric", "method", "wins", "losses"])

    def draw() -> Figure:
        figure, panels = style.panels(1, len(metrics), 3.8 * len(metrics), 3.0)
        colours = style.colours(columns)
        for axes, (metric, part) in zip(
            panels, numbers().groupby("metric", sort=False), strict=True
        ):
            places, wins, losses = range(len(part)), part["wins"], part["losses"]
            bars = axes.bar(places, wins - losses, 0.6, color=part["method"].map(colours))
            texts = [f"{won} − {lost}" for won, lost in zip(wins, losses, strict=True)]
            axes.bar_label(bars, texts, padding=2, size="small")
            axes.set_xticks(places, part["method"], size="small")
            axes.axhline(0, color=style.GREY, linewidth=0.8)
            axes.use_sticky_edges = False
            axes.margins(y=0.15)
            axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
            axes.set(title=metric_label(str(metric)), ylabel="Significant wins − losses")
        style.title(figure, setting(grid))
        return figure

    yield Picture(
        f"{grid.description.name}_wins",
        picture_title(grid, "wins", "Significant wins minus losses"),
        f"Each method against every other on {counted(len(grid.filled_rows), 'data set')}, by the "
        "one-sided paired t-test of the table's marks.",
        draw,
        numbers,
    )


def bar_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    description, rows, columns = grid.description, grid.filled_rows, grid.contenders
    metric = description.metrics[0]
    printed = description.published if description.protocol == description.paper_protocol else {}
    means = np.array([[grid.mean(row, c, metric) for row in rows] for c in columns])
    theirs = np.array(
        [[p.value if (p := printed.get((r, c, metric))) else np.nan for r in rows] for c in columns]
    )

    def numbers() -> pd.DataFrame:
        names = [(grid.marked_title(row), column.label) for column in columns for row in rows]
        frame = pd.DataFrame(names, columns=["dataset", "method"])
        return frame.assign(**{metric: means.ravel()}, published=theirs.ravel())

    def draw() -> Figure:
        natural = max(7.5, 1.35 * len(rows))
        lying = style.width(natural) < 0.95 * len(rows)  # or the names would meet
        height = 1 + len(rows) * max(0.4, 0.075 * (len(columns) + 1)) if lying else 3.8
        figure = style.blank(natural, min(height, style.TALLEST - 1))
        axes, colours = figure.add_subplot(), style.colours(columns)
        step, shifts = 0.84 / len(columns), np.arange(len(columns)) - (len(columns) - 1) / 2
        centres = np.arange(len(rows)) + step * shifts[:, None]
        handles: dict[str, Artist] = {}
        for column, places, values in zip(columns, centres, means, strict=True):
            bar = axes.barh if lying else axes.bar
            handles[column.label] = bar(places, values, 0.9 * step, color=colours[column.label])[0]
        if np.isfinite(theirs).any():
            x, y = (theirs, centres) if lying else (centres, theirs)
            handles["Published"] = axes.scatter(
                x, y, 11, marker="D", facecolor="white", edgecolor="black", linewidth=0.7, zorder=3
            )
        names, scores = (axes.yaxis, axes.xaxis) if lying else (axes.xaxis, axes.yaxis)
        titles = [style.wrapped(grid.marked_title(row), 14) for row in rows]
        names.set_ticks(
            range(len(rows)), titles, size="small" if style.width(natural) < natural else "medium"
        )
        scores.set_label_text(f"Mean {metric_in_text(metric)}")
        scores.grid(True)
        span, heights = (-0.55, len(rows) - 0.45), (0, 1.03 * max(1, np.nanmax(means)))
        axes.set(xlim=heights if lying else span, ylim=span[::-1] if lying else heights)
        style.legend(figure, handles, setting(grid))
        return figure

    name = picture_title(grid, "bars", f"Mean {metric_in_text(metric)} of each method")
    caption = "Bars are our results" + ("; diamonds are the paper's." if printed else ".")
    yield Picture(f"{description.name}_bars", name, caption, draw, numbers)


def interval_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    metric, baseline, rows = grid.description.metrics[0], grid.baseline, grid.filled_rows
    gains = grid.gains(metric)
    rivals = [column for column in grid.contenders if any(column == c for _, c in gains)]
    if baseline is None or not rivals:
        return

    def numbers() -> pd.DataFrame:
        lines = [
            (grid.marked_title(row), column.label, gain.mean, *gain.interval)
            for (row, column), gain in gains.items()
        ]
        return pd.DataFrame(lines, columns=["dataset", "method", "gain", "low", "high"])

    def draw() -> Figure:
        natural, colours = 2 + 2.3 * len(rivals), style.colours(grid.contenders)
        together = style.width(natural) < 1.6 + 1.2 * len(rivals)  # in one panel, row by row
        pitch = max(0.2, 0.06 * (len(rivals) + 1) * together)
        figure = style.blank(natural, min(1.3 + pitch * len(rows), style.TALLEST - 0.7))
        count = 1 if together else len(rivals)
        panels = figure.subplots(1, count, sharex=True, sharey=True, squeeze=False)[0]
        handles: dict[str, Artist] = {}
        for index, column in enumerate(rivals):
            axes, colour = panels[index % count], colours[column.label]
            shift = together * (index - (len(rivals) - 1) / 2) / (len(rivals) + 1)
            for y, row in enumerate(rows):
                if gain := gains.get((row, column)):
                    axes.plot(gain.interval, [y + shift] * 2, "-", color=colour, linewidth=1.2)
                    (handles[column.label],) = axes.plot(
                        gain.mean, y + shift, "o", color=colour, markersize=4 - together
                    )
            axes.set_title("" if together else column.label)
        for axes in panels:
            _mark_margin(axes, measure(metric).margin)
        room, size = 0.4 * figure.get_figwidth(), "small" if together else "medium"
        titles = [style.fitted(grid.marked_title(row), room, size, most_lines=2) for row in rows]
        panels[0].set_yticks(range(len(rows)), titles, size=size)
        panels[0].set_ylim(len(rows) - 0.4, -0.6)
        figure.supxlabel(f"Gain in {metric_in_text(metric)} over {baseline.label}")
        if together:
            style.legend(figure, handles, setting(grid))
        else:
            style.title(figure, setting(grid))
        return figure

    yield Picture(
        f"{grid.description.name}_intervals",
        picture_title(grid, "intervals", f"Gain over {baseline.label} on each data set"),
        "Means with corrected 95% intervals. The grey band is the equivalence margin.",
        draw,
        numbers,
    )


def _mark_margin(axes: Axes, margin: float) -> None:
    axes.axvspan(-margin, margin, color="#E8E8E8", linewidth=0, zorder=0)
    axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
