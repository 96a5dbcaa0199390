"""Demšar's critical difference diagram."""

import math
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simloss.report.figures import style
from simloss.report.ranking import spell_ranking, state_p
from simloss.stats.ranks import Ranking

_MOST_FANNED = 10  # with more methods, their lines cannot be followed through the bars


def cd_picture(
    name: str, title: str, ranking: Ranking, heading: str, losses: Mapping[str, str]
) -> style.Picture:
    """`heading` stands in the figure. `losses` gives each label's loss, for its colour."""
    numbers = pd.DataFrame(ranking.ranks.items(), columns=["method", "average_rank"])
    numbers["groups"] = numbers["method"].map(ranking.groups_of)
    numbers = numbers.assign(cd=ranking.cd, p_value=ranking.p_value, datasets=ranking.datasets)

    def draw() -> Figure:
        return cd_diagram(ranking, heading, style.colours(losses))

    caption = f"A bar joins methods that are not told apart. {spell_ranking(ranking)}"
    return style.Picture(name, title, caption, draw, numbers.copy)


def cd_diagram(ranking: Ranking, title: str, colours: Mapping[str, str]) -> Figure:
    """A few methods fan out from the axis. Many, or too many for the width, get a row each."""
    count, bars = len(ranking.ranks), [group for group in ranking.groups if len(group) > 1]
    labels = [f"{style.wrapped(name, 0.45)} ({rank:.2f})" for name, rank in ranking.ranks.items()]
    fanned = count <= _MOST_FANNED and max(map(len, labels)) < style.letters(0.42)
    rows = count / 2 + len(bars) / 2 + 1 if fanned else count
    height = 0.05 + 0.12 * max(len(label.splitlines()) for label in labels)
    figure = style.blank(0.9 + height * rows, title)
    ruler, axes = figure.subplots(2, sharex=True, height_ratios=[0.1, height * rows])
    ruler.plot([1, 1 + ranking.cd], [0, 0], "|-", color=style.INK, markersize=6)
    ruler.set_title(f"CD = {ranking.cd:.2f}", loc="left", pad=1)
    ruler.set_axis_off()
    inks = [colours.get(name, style.GREY) for name in ranking.ranks]
    (_fanned if fanned else _in_rows)(axes, ranking, labels, inks, bars)
    axes.set_xticks(range(1, count + 1, math.ceil(count / style.letters(0.15))))
    axes.xaxis.tick_top()
    axes.tick_params("y", length=0)
    axes.spines[:].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))
    footnote = f"Average rank over {ranking.datasets:,} data sets; 1 is best. Friedman"
    figure.supxlabel(style.wrapped(f"{footnote} {state_p(ranking.p_value)}", 1), size="small")
    return figure


def _fanned(
    axes: Axes, ranking: Ranking, labels: list[str], inks: list[str], bars: list[list[str]]
) -> None:
    """The better half is named on the left and the rest on the right, under the bars."""
    count, half = len(labels), math.ceil(len(labels) / 2)
    left, right = 1 - 0.02 * count, max(count, 1 + ranking.cd) + 0.02 * count
    rows = [1 + len(bars) / 2 + min(place, count - 1 - place) for place in range(count)]
    for place, (rank, y) in enumerate(zip(ranking.ranks.values(), rows, strict=True)):
        axes.plot([rank, rank, left if place < half else right], [0, y, y], "-", color=inks[place])
    for level, group in enumerate(bars, start=1):
        ranks = [ranking.ranks[name] for name in group]
        axes.plot(ranks, [level / 2] * len(group), "o-", color=style.INK, lw=2.5, markersize=4)
    axes.set(xlim=(left, right), ylim=(max(rows) + 0.5, 0))
    axes.set_yticks(rows[:half], labels[:half])
    other_side = axes.secondary_yaxis("right")
    other_side.set_yticks(rows[half:], labels[half:])
    other_side.tick_params(length=0)
    other_side.spines[:].set_visible(False)


def _in_rows(
    axes: Axes, ranking: Ranking, labels: list[str], inks: list[str], bars: list[list[str]]
) -> None:
    """Each method has a row with a dot, and the bars stand upright on the right."""
    count, names = len(labels), list(ranking.ranks)
    axes.scatter(list(ranking.ranks.values()), range(count), 20, inks)
    for level, group in enumerate(bars, start=1):
        first, last = names.index(group[0]), names.index(group[-1])
        axes.vlines(count * (1 + 0.03 * level), first - 0.3, last + 0.3, style.INK, linewidth=2)
    axes.set_yticks(range(count), labels)
    axes.set_ylim(count - 0.5, -0.7)
    axes.grid(axis="y")
