"""Demšar's critical difference diagram, laid out in inches so that labels never meet."""

import math
import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from simloss.report.figures.style import GREY, INK
from simloss.report.formats import printable
from simloss.report.ranking import spell_p
from simloss.stats.ranks import Ranking
from simloss.text import counted

_LINE = 0.16  # the height of a line of text
_BAR = 0.1  # from one group's bar to the next
_ELBOW = 0.45  # from the axis's end to the labels; the rank is written here


def cd_diagram(ranking: Ranking, title: str, colours: Mapping[str, str] | None = None) -> Figure:
    """The best method is on the left, and a bar joins methods that the tests do not tell apart."""
    figure = Figure()
    renderer = FigureCanvasAgg(figure).get_renderer()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    count = len(ranking.ranks)
    length = max(3.0, 0.36 * count)
    unit = length / (count - 1)
    texts: list[Text] = []

    def x(rank: float) -> float:
        return (rank - 1) * unit

    axes.plot([0, length], [0, 0], color=INK, linewidth=1)
    for tick in range(1, count + 1):
        axes.plot([x(tick)] * 2, [0, 0.06], color=INK, linewidth=1)
        axes.text(x(tick), 0.09, str(tick), ha="center", va="bottom")
    reach = min(ranking.cd * unit, length)
    axes.plot([0, reach], [0.38] * 2, color=INK, linewidth=1, marker="|")
    overlong = " (longer than the axis)" if ranking.cd * unit > length else ""
    texts.append(axes.text(0, 0.45, f"CD = {ranking.cd:.2f}{overlong}", va="bottom"))

    bars = [group for group in ranking.groups if len(group) > 1]
    for level, group in enumerate(bars, start=1):
        ends = [x(ranking.ranks[group[0]]), x(ranking.ranks[group[-1]])]
        others = [x(rank) for name, rank in ranking.ranks.items() if name not in group]
        # The overhang stops short of the next line, which the bar would seem to take in.
        overhang = min([0.04, *(abs(other - end) / 3 for other in others for end in ends)])
        ends = [ends[0] - overhang, ends[1] + overhang]
        height = [-0.04 - _BAR * level] * 2
        axes.plot(ends, height, color=INK, linewidth=3, zorder=3, solid_capstyle="butt")

    names, half = list(ranking.ranks), math.ceil(count / 2)
    bottom = 0.0
    for side, members in ((-1, names[:half]), (1, names[half:][::-1])):
        y = -0.2 - _BAR * len(bars)
        edge, outward, inward = (
            (-_ELBOW, "right", "left") if side < 0 else (length + _ELBOW, "left", "right")
        )
        for name in members:
            lines = textwrap.wrap(printable(name), 32, max_lines=4, placeholder="…") or [""]
            room = 0.08 + _LINE * len(lines)
            rank, colour, y = ranking.ranks[name], (colours or {}).get(name, GREY), y - room / 2
            axes.plot([x(rank), x(rank), edge], [0, y, y], color=colour, linewidth=1.4)
            texts.append(
                axes.text(edge + side * 0.06, y, "\n".join(lines), ha=outward, va="center")
            )
            axes.text(edge, y + 0.02, f"{rank:.2f}", ha=inward, va="bottom", fontsize=8)
            y -= room / 2
        bottom = min(bottom, y)

    heading = textwrap.fill(printable(title), 64)
    texts.append(axes.text(length / 2, 0.72, heading, ha="center", va="bottom", size=10))
    footnote = (
        f"Average rank over {counted(ranking.datasets, 'data set')}; 1 is best. "
        f"Friedman p = {spell_p(ranking.p_value)}"
    )
    texts.append(
        axes.text(
            length / 2, bottom - 0.06, footnote, ha="center", va="top", fontsize=8, color="#555555"
        )
    )

    left, right = 0.0, length
    for text in texts:
        width = text.get_window_extent(renderer).width / figure.dpi
        start = (
            text.get_position()[0]
            - width * {"left": 0, "center": 0.5, "right": 1}[text.get_horizontalalignment()]
        )
        left, right = min(left, start), max(right, start + width)
    limits = (left - 0.15, right + 0.15), (bottom - 0.3, 0.82 + _LINE * (heading.count("\n") + 1))
    axes.set(xlim=limits[0], ylim=limits[1])
    figure.set_size_inches(np.ptp(limits[0]), np.ptp(limits[1]))
    return figure
