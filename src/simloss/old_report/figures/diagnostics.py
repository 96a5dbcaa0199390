"""Figures that check a comparison: what each search saw, and how well probabilities hold."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simloss.metrics.probabilities import BINS
from simloss.old_report.descriptions import Heading
from simloss.old_report.diagnostics import Setting
from simloss.old_report.evidence import Evidence
from simloss.old_report.figures import style
from simloss.old_report.figures.comparisons import setting
from simloss.old_report.figures.style import Picture
from simloss.old_report.grid import Grid
from simloss.old_report.names import metric_in_text, protocol_notes

_MOST_PANELS = 20
_FEWEST_ROWS = 10  # in a bin; the accuracy of fewer is mostly noise
_MARKERS = "osD^vP"

Lines = dict[Heading, Mapping[Setting, float]]  # each method's y by x
Panels = dict[tuple[Heading, str], Lines]  # by row, and what x is


def search_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    metric = grid.description.metrics[0]
    panels: Panels = {}
    for row in grid.rows:
        for column in grid.contenders:
            if (result := grid.get(row, column)) and result.facts.chosen_by == metric:
                for name, scores in result.searches.items():
                    panels.setdefault((row, name), {})[column] = scores
    score = f"{protocol_notes(grid.description.protocol).held_out} {metric_in_text(metric)}"
    if panels:
        yield Picture(
            f"{grid.description.name}_search",
            f"Mean {score} against each searched setting",
            "The other settings are at their best. A line that is best at its end asks for a wider "
            f"grid; a gap is a candidate that diverged.{_cut(panels)}",
            partial(_draw, grid, panels, f"Mean {score}", calibration=False),
            partial(_numbers, grid, panels, ["setting", "value", metric]),
        )


def reliability_pictures(grid: Grid, _: Evidence) -> Iterator[Picture]:
    for suffix, when in (("", ""), ("_scaled", " after temperature scaling")):
        panels: Panels = {}
        for row in grid.rows:
            for column in grid.contenders:
                if (result := grid.get(row, column)) is None:
                    continue
                bins = result.scaled_reliability if suffix else result.reliability
                if bins is not None:
                    rows, hits, confidence = bins[:, bins[0] >= _FEWEST_ROWS]
                    points = dict(zip(confidence / rows, hits / rows, strict=True))
                    panels.setdefault((row, "Confidence"), {})[column] = points
        if panels:
            yield Picture(
                f"{grid.description.name}_reliability{suffix}",
                f"Reliability{when}",
                f"The test rows of all splits, in {BINS} bins of their top probability; bins of "
                f"fewer than {_FEWEST_ROWS} are left out. Below the diagonal is overconfident."
                f"{_cut(panels)}",
                partial(_draw, grid, panels, f"Accuracy{when}", calibration=True),
                partial(_numbers, grid, panels, ["", "confidence", "accuracy"]),
            )


def _cut(panels: Panels) -> str:
    cut = f" The first {_MOST_PANELS} of {len(panels)} panels are shown."
    return cut if len(panels) > _MOST_PANELS else ""


def _numbers(grid: Grid, panels: Panels, columns: list[str]) -> pd.DataFrame:
    """`columns` name what x is (if that is wanted), x and y."""
    points = [
        (grid.marked_title(row), column.label, name, x, y)
        for (row, name), lines in panels.items()
        for column, line in lines.items()
        for x, y in line.items()
    ]
    names = ["dataset", "method", *columns]
    return pd.DataFrame(points, columns=names)[[*filter(None, names)]]


def _draw(grid: Grid, panels: Panels, label: str, *, calibration: bool) -> Figure:
    shown = list(panels.items())[:_MOST_PANELS]
    titles = [grid.marked_title(row) for (row, _), _ in shown]
    figure, all_axes = style.small_multiples(titles, 4, (2.3, 2.1))
    colours, handles = style.colours(grid.contenders), {}
    for axes, ((_, name), lines) in zip(all_axes, shown, strict=True):
        places = _diagonal(axes) if calibration else _evenly_spaced(axes, lines)
        for column, points in lines.items():
            x, y = (
                np.array(sorted((places.get(x, x), y) for x, y in points.items())).reshape(-1, 2).T
            )
            marker = _MARKERS[grid.contenders.index(column) % len(_MARKERS)]
            (handles[column.label],) = axes.plot(
                x, y, color=colours[column.label], marker=marker, markersize=3, linewidth=1.1
            )
        axes.set_xlabel(style.wrapped(name, 26), size="small", labelpad=2)
    figure.supylabel(style.fitted(label, figure.get_figheight() - 1))
    style.legend(figure, handles, setting(grid))
    return figure


def _diagonal(axes: Axes) -> dict[Setting, int]:
    axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.8, linestyle="dashed")
    axes.set_box_aspect(1)
    return {}


def _evenly_spaced(axes: Axes, lines: Lines) -> dict[Setting, int]:
    """A grid may hold zero, span decades or list words, so no scale suits them all."""
    values = {value for points in lines.values() for value in points}
    ordered = sorted(values, key=lambda value: (isinstance(value, str), value))
    labels = [f"{v:.3g}" if isinstance(v, float) else style.wrapped(str(v), 12) for v in ordered]
    axes.set_xticks(range(len(ordered)), labels, rotation=90 * (len(ordered) > 4))
    axes.ticklabel_format(axis="y", useOffset=False)
    return {value: place for place, value in enumerate(ordered)}
