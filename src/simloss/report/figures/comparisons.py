"""Figures that compare a pivot's methods: ranks, significant wins, mean scores and gains."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simloss.metrics import Measure
from simloss.report import agreement, ranking
from simloss.report.figures import style
from simloss.report.figures.critical_difference import cd_picture
from simloss.report.figures.style import Picture
from simloss.report.names import metric_in_text, series
from simloss.report.numbers import gain_scale
from simloss.report.pivot import Pivot
from simloss.report.tables import wins
from simloss.report.verdicts import Verdict

_MOST_VERDICTS = 32
_OUTCOME_COLOURS = {"better": "#0072B2", "worse": "#D55E00", "equivalent": style.INK}
_BAND = "The grey band is the equivalence margin."


def picture_title(pivot: Pivot, view: str, subject: str) -> str:
    """The subject, after the paper's name for the figure where it has one."""
    name = pivot.views.get(view)
    return f"{pivot.paper} {name}. {subject}" if name else subject


def picture(
    pivot: Pivot,
    view: str,
    subject: str,
    caption: str,
    draw: Callable[[], Figure],
    numbers: Callable[[], pd.DataFrame],
) -> Picture:
    title = picture_title(pivot, view, subject)
    return Picture(f"{pivot.name}_{view}", title, caption, draw, numbers)


def blank(pivot: Pivot, height: float) -> Figure:
    """Its title has the protocol and the runs' marks, since a figure may be seen by itself."""
    return style.blank(height, f"{pivot.title} {pivot.setting}")


def cd_pictures(pivot: Pivot) -> Iterator[Picture]:
    for metric in map(pivot.results.measure, pivot.metrics):
        if found := ranking.rank_scores(pivot.complete_scores(metric.name), metric):
            title = picture_title(pivot, "ranks", f"CD diagram for {metric_in_text(metric)}")
            heading = f"{metric.label}: {pivot.title} {pivot.setting}"
            losses = {column.column: pivot.colours[column.method] for column in pivot.contenders}
            yield cd_picture(f"{pivot.name}_cd_{metric.name}", title, found, heading, losses)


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
    subject = "Significant wins minus losses"

    def draw() -> Figure:
        metrics = numbers["metric"].map(lambda name: pivot.results.measure(name).label)
        net = numbers["wins"] - numbers["losses"]
        return _bars(pivot, numbers.assign(row=metrics, value=net, published=np.nan), subject)

    caption = "Each method meets every other on each data set, by the t-test of the table's marks."
    yield picture(pivot, "wins", subject, caption, draw, numbers.copy)


def bar_pictures(pivot: Pivot) -> Iterator[Picture]:
    metric = pivot.results.measure(pivot.metrics[0])
    lines = [x for x in agreement.lines_of(pivot) if "protocol=" not in x.reason]
    printed = {(x.row, x.column): x.value for x in lines if x.metric == metric.name}
    means = [
        (pivot.marked(c.row), c.method, pivot.mean(c, metric.name), printed.get((c.row, c.column)))
        for c in pivot.filled
    ]
    numbers = pd.DataFrame(means, columns=["dataset", "method", metric.name, "published"])
    subject = f"Mean {metric_in_text(metric)}"

    def draw() -> Figure:
        bars = numbers.assign(row=numbers["dataset"], value=numbers[metric.name])
        return _bars(pivot, bars, subject)

    caption = "Bars are our results" + ("; diamonds are the paper's." if printed else ".")
    yield picture(pivot, "bars", subject, caption, draw, numbers.copy)


def _bars(pivot: Pivot, bars: pd.DataFrame, label: str) -> Figure:
    """`bars` has each one's row, method, value and published value."""
    figure, colours = blank(pivot, 0.8), style.colours(pivot.colours)
    axes, thickness = figure.add_subplot(xlabel=label), 0.75 / bars["row"].value_counts().max()
    y = style.by_row(figure, bars["row"])
    axes.barh(y, bars["value"], thickness, color=bars["method"].map(colours))
    (diamonds,) = axes.plot(bars["published"].astype(float), y, "D", c="white", mec="black")
    axes.grid(axis="x")
    published = {"Published": diamonds} if bars["published"].notna().any() else {}
    style.legend(figure, {method: colours[method] for method in bars["method"]} | published)
    return figure


def interval_pictures(pivot: Pivot) -> Iterator[Picture]:
    metric = pivot.results.measure(pivot.metrics[0])
    gains = {cell: gain for cell in pivot.filled if (gain := pivot.gain(cell, metric.name))}
    lines = [
        (pivot.marked(c.row), c.method, gain.mean, *gain.interval) for c, gain in gains.items()
    ]
    numbers = pd.DataFrame(lines, columns=["dataset", "method", "gain", "low", "high"])
    subject = f"Gain over {series((cell.baseline for cell in gains), 'or')}"

    def draw() -> Figure:
        return _intervals(pivot, numbers, style.colours(pivot.colours), subject, metric)

    if gains:
        caption = f"Means with 95% intervals. {_BAND}"
        yield picture(pivot, "intervals", subject, caption, draw, numbers.copy)


def verdict_pictures(pivot: Pivot, verdicts: Sequence[Verdict]) -> Iterator[Picture]:
    """The verdicts against the standard loss that are in one metric."""
    judged = [each for each in verdicts if each.metric and not each.is_best_rival]
    if not (judged and (metric := judged[0].metric)):
        return
    shown = [each for each in judged if each.metric == metric][:_MOST_VERDICTS]
    lines = [(f"{v.method} {v.where}".strip(), v.gain, *v.interval, v.outcome) for v in shown]
    numbers = pd.DataFrame(lines, columns=["method", "gain", "low", "high", "outcome"])
    subject = f"Gain over {series((each.against for each in shown), 'or', most=2)}"

    def draw() -> Figure:
        colours = {v.outcome: _OUTCOME_COLOURS.get(v.outcome, style.GREY) for v in shown}
        gains = numbers.rename(columns={"method": "dataset", "outcome": "method"})
        return _intervals(pivot, gains, colours, subject, metric)

    caption = f"{len(shown)} of {len(judged)} verdicts, whose intervals hold together at 95%."
    yield picture(pivot, "intervals", subject, f"{caption} {_BAND}", draw, numbers.copy)


def _intervals(
    pivot: Pivot, gains: pd.DataFrame, colours: Mapping[str, str], subject: str, metric: Measure
) -> Figure:
    """A row for each `dataset` of `gains`, and a colour for each `method`."""
    figure = blank(pivot, 0.9)
    axes, scale, inks = figure.add_subplot(), gain_scale(metric), gains["method"].map(colours)
    y = style.by_row(figure, gains["dataset"])
    axes.axvspan(-scale * metric.margin, scale * metric.margin, color="#E8E8E8", linewidth=0)
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    axes.hlines(y, scale * gains["low"], scale * gains["high"], list(inks))
    axes.scatter(scale * gains["gain"], y, c=list(inks), zorder=3)
    label = f"{subject} in {metric_in_text(metric)} {style.gain_axis(metric)}"
    axes.set_xlabel(style.wrapped(label, 0.55))
    style.legend(figure, {method: colours[method] for method in gains["method"]})
    return figure
