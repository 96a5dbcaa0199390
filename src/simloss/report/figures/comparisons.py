"""Figures that compare a pivot's methods: ranks, significant wins, mean scores and gains."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simloss.metrics import Measure
from simloss.report import agreement, ranking
from simloss.report.figures import style
from simloss.report.figures.critical_difference import cd_picture
from simloss.report.figures.style import Picture
from simloss.report.names import metric_in_text
from simloss.report.numbers import gain_scale
from simloss.report.pivot import Pivot
from simloss.report.tables import wins
from simloss.report.verdicts import Verdict

_MOST_VERDICTS = 32
_OUTCOME_COLOURS = {"better": "#0072B2", "worse": "#D55E00", "equivalent": style.INK}


def picture_title(pivot: Pivot, view: str, subject: str) -> str:
    """The subject, after the paper's name for the figure where it has one."""
    name = pivot.views.get(view)
    return f"{pivot.paper} {name}. {subject}" if name else subject


def heading(pivot: Pivot) -> str:
    """For a figure that is seen without its page."""
    return f"{pivot.title} {pivot.setting}"


def cd_pictures(pivot: Pivot) -> Iterator[Picture]:
    for metric in map(pivot.results.measure, pivot.metrics):
        if found := ranking.rank_scores(pivot.complete_scores(metric.name), metric):
            yield cd_picture(
                f"{pivot.name}_cd_{metric.name}",
                picture_title(pivot, "ranks", f"CD diagram for {metric_in_text(metric)}"),
                f"A bar joins methods that are not told apart. {ranking.spell_ranking(found)}",
                found,
                f"{metric.label}: {heading(pivot)}",
                {column.column: pivot.colours[column.method] for column in pivot.contenders},
            )


def wins_pictures(pivot: Pivot) -> Iterator[Picture]:
    lines = []
    for metric in pivot.metrics:
        decided = [
            (first.column, second.column)
            for cells in pivot.by_row.values()
            for first, second in itertools.permutations((c for c in cells if not c.control), 2)
            if wins(pivot, first, second, metric)
        ]
        won, lost = (Counter(pair[side] for pair in decided) for side in (0, 1))
        lines += [(metric, c.method, won[c.column], lost[c.column]) for c in pivot.contenders]
    numbers = pd.DataFrame(lines, columns=["metric", "method", "wins", "losses"])

    def draw() -> Figure:
        figure, panels = style.panels(1, len(pivot.metrics), 3.8 * len(pivot.metrics), 3.0)
        colours = style.colours(pivot.colours)
        for axes, metric in zip(panels, pivot.metrics, strict=True):
            part = numbers[numbers["metric"] == metric]
            places, net = range(len(part)), part["wins"] - part["losses"]
            bars = axes.bar(places, net, 0.6, color=part["method"].map(colours))
            texts = [f"{a} − {b}" for a, b in zip(part["wins"], part["losses"], strict=True)]
            axes.bar_label(bars, texts, padding=2, size="small")
            axes.set_xticks(places, part["method"], size="small")
            axes.axhline(0, color=style.GREY, linewidth=0.8)
            axes.use_sticky_edges = False
            axes.margins(y=0.15)
            axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
            axes.set(title=pivot.results.measure(metric).label, ylabel="Significant wins − losses")
        style.title(figure, heading(pivot))
        return figure

    title = picture_title(pivot, "wins", "Significant wins minus losses")
    caption = (
        "Each method against every other on each data set, by the t-test of the table's marks."
    )
    yield Picture(f"{pivot.name}_wins", title, caption, draw, numbers.copy)


def bar_pictures(pivot: Pivot) -> Iterator[Picture]:
    metric, columns = pivot.results.measure(pivot.metrics[0]), pivot.contenders
    rows = list(dict.fromkeys(cell.row for cell in pivot.filled))
    lines = [x for x in agreement.lines_of(pivot) if "protocol=" not in x.reason]
    printed = {(x.row, x.column): x.value for x in lines if x.metric == metric.name}
    cells = [pivot.at[row, column.column] for column in columns for row in rows]
    numbers = pd.DataFrame(
        {
            "dataset": [pivot.marked(cell.row) for cell in cells],
            "method": [cell.method for cell in cells],
            metric.name: [pivot.mean(cell, metric.name) for cell in cells],
            "published": [printed.get((cell.row, cell.column), np.nan) for cell in cells],
        }
    )

    def draw() -> Figure:
        height = 1 + len(rows) * max(0.4, 0.075 * (len(columns) + 1))
        figure = style.blank(6.0, min(height, style.TALLEST - 1))
        axes, colours = figure.add_subplot(), style.colours(pivot.colours)
        step, shifts = 0.84 / len(columns), np.arange(len(columns)) - (len(columns) - 1) / 2
        y = (np.arange(len(rows)) + step * shifts[:, None]).ravel()
        bars = axes.barh(y, numbers[metric.name], 0.9 * step, color=numbers["method"].map(colours))
        handles: dict[str, Artist] = dict(zip(numbers["method"], bars, strict=True))
        if printed:
            handles["Published"] = axes.scatter(
                numbers["published"],
                y,
                11,
                "white",
                marker="D",
                edgecolor="black",
                lw=0.7,
                zorder=3,
            )
        axes.set_yticks(range(len(rows)), [style.wrapped(pivot.marked(row), 14) for row in rows])
        axes.set(xlabel=f"Mean {metric_in_text(metric)}", ylim=(len(rows) - 0.45, -0.55))
        axes.grid(axis="x")
        style.legend(figure, handles, heading(pivot))
        return figure

    title = picture_title(pivot, "bars", f"Mean {metric_in_text(metric)} of each method")
    caption = "Bars are our results" + ("; diamonds are the paper's." if printed else ".")
    yield Picture(f"{pivot.name}_bars", title, caption, draw, numbers.copy)


def interval_pictures(pivot: Pivot) -> Iterator[Picture]:
    metric = pivot.results.measure(pivot.metrics[0])
    gains = [(cell, gain) for cell in pivot.filled if (gain := pivot.gain(cell, metric.name))]
    if not gains:
        return
    lines = [
        (pivot.marked(cell.row), cell.method, gain.mean, *gain.interval) for cell, gain in gains
    ]
    numbers = pd.DataFrame(lines, columns=["dataset", "method", "gain", "low", "high"])
    rows, methods = (list(numbers[name].unique()) for name in ("dataset", "method"))
    baseline = gains[0][0].baseline

    def draw() -> Figure:
        pitch = max(0.2, 0.07 * (len(methods) + 1))
        figure = style.blank(6.5, min(1.3 + pitch * len(rows), style.TALLEST - 0.7))
        axes, colours = figure.add_subplot(), style.colours(pivot.colours)
        handles: dict[str, Artist] = {}
        for index, method in enumerate(methods):
            own = numbers[numbers["method"] == method]
            shift = (index - (len(methods) - 1) / 2) / (len(methods) + 1)
            y = own["dataset"].map(rows.index) + shift
            handles[method] = _intervals(axes, own, y, [colours[method]] * len(own), metric)
        _gain_axes(axes, rows, metric, baseline)
        style.legend(figure, handles, heading(pivot))
        return figure

    title = picture_title(pivot, "intervals", f"Gain over {baseline} on each data set")
    caption = "Means with 95% intervals. The grey band is the equivalence margin."
    yield Picture(f"{pivot.name}_intervals", title, caption, draw, numbers.copy)


def verdict_pictures(pivot: Pivot, verdicts: Sequence[Verdict]) -> Iterator[Picture]:
    """The verdicts against the standard loss that are in one metric."""
    judged = [each for each in verdicts if each.metric and not each.is_best_rival]
    if not (judged and (metric := judged[0].metric)):
        return
    shown = [each for each in judged if each.metric == metric][:_MOST_VERDICTS]
    one_place = len({each.where for each in shown}) == 1 and not any(v.failures for v in shown)
    lines = [
        (v.method if one_place else f"{v.method} {v.where}".strip(), v.gain, *v.interval, v.outcome)
        for v in shown
    ]
    numbers = pd.DataFrame(lines, columns=["method", "gain", "low", "high", "outcome"])

    def draw() -> Figure:
        figure = style.blank(6.5, 1.1 + 0.22 * len(shown))
        axes = figure.add_subplot()
        colours = [_OUTCOME_COLOURS.get(each.outcome, style.GREY) for each in shown]
        _intervals(axes, numbers, numbers.index, colours, metric)
        against = {each.against for each in shown}
        _gain_axes(
            axes,
            list(numbers["method"]),
            metric,
            min(against) if len(against) == 1 else "the baseline",
        )
        outcomes = axes.secondary_yaxis("right")
        outcomes.set_yticks(numbers.index, numbers["outcome"], size="small")
        outcomes.tick_params(length=0)
        outcomes.spines[:].set_visible(False)
        style.title(figure, heading(pivot))
        return figure

    caption = "The intervals hold together at 95%. The grey band is the equivalence margin."
    if len(shown) < len(judged):
        caption += f" It shows {len(shown)} of the {len(judged)} verdicts."
    title = "Gain over the standard loss"
    yield Picture(f"{pivot.name}_intervals", title, caption, draw, numbers.copy)


def _intervals(
    axes: Axes, gains: pd.DataFrame, y: "pd.Series | pd.Index", colours: list[str], metric: Measure
) -> Artist:
    gain, low, high = gain_scale(metric) * gains[["gain", "low", "high"]].to_numpy().T
    axes.hlines(y, low, high, colours, linewidth=1.2)
    return axes.scatter(gain, y, 14, colours, linewidths=0, zorder=3)


def _gain_axes(axes: Axes, names: list[str], metric: Measure, baseline: str) -> None:
    margin, room = gain_scale(metric) * metric.margin, 0.4 * style.width(6.5)
    axes.axvspan(-margin, margin, color="#E8E8E8", linewidth=0, zorder=0)
    axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.set_yticks(
        range(len(names)), [style.fitted(n, room, "small", 2) for n in names], size="small"
    )
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(names) - 0.4, -0.6)
    label = f"Gain in {metric_in_text(metric)} over {baseline} {style.gain_axis(metric)}"
    axes.set_xlabel(style.fitted(label, room))
