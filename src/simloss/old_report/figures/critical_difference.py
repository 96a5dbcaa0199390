"""Demšar's critical difference diagram, laid out in inches so that labels never meet."""

import math
from collections.abc import Callable, Mapping, Sequence

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simloss.old_report.descriptions import Heading
from simloss.old_report.figures import style
from simloss.old_report.figures.style import GREY, Picture, fitted, line_height, text_width
from simloss.old_report.ranking import state_p
from simloss.stats.ranks import Ranking
from simloss.text import counted

_MOST_FANNED = 10  # with more methods, their lines cannot be followed through the bars
_MARGIN = 0.06
_GAP = 0.05  # between a label and its line
_BAR = 0.09  # from one group's bar to the next
_LONGEST_LABEL = 2.3

# Draws below y = 0 and from x = 0 to the width, and returns the lowest y
Body = Callable[[Axes, Ranking, Mapping[str, str], float], float]


def cd_picture(
    name: str,
    title: str,
    caption: str,
    ranking: Ranking,
    heading: str,
    colours: Mapping[str, str] | Sequence[Heading],
) -> Picture:
    """`heading` stands in the figure. Columns take their colours from the look it is drawn in."""

    def draw() -> Figure:
        chosen = colours if isinstance(colours, Mapping) else style.colours(colours)
        return cd_diagram(ranking, heading, chosen)

    def numbers() -> pd.DataFrame:
        ranks = pd.DataFrame(ranking.ranks.items(), columns=["method", "average_rank"])
        groups = [*map(ranking.groups_of, ranking.ranks)]
        return ranks.assign(
            groups=groups, cd=ranking.cd, p_value=ranking.p_value, datasets=ranking.datasets
        )

    return Picture(name, title, caption, draw, numbers)


def cd_diagram(ranking: Ranking, title: str, colours: Mapping[str, str] | None = None) -> Figure:
    """The best method comes first, and a bar joins methods that the tests do not tell apart.

    A few methods fan out from the axis. Many, or too many for the width, get a row each.
    """
    count, sides = len(ranking.ranks), sum(_sides(ranking))
    natural = max(3.0, 0.36 * count) + sides if count <= _MOST_FANNED else 5.2
    width = style.width(natural + 2 * _MARGIN)
    room = width - 2 * _MARGIN
    fits = room - sides >= max(1.2, 1.3 * line_height() * count)
    body: Body = _fanned if count <= _MOST_FANNED and fits else _in_rows

    figure = Figure()
    figure.set_layout_engine("none")  # whatever the style says
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    bottom = body(axes, ranking, colours or {}, room) - _GAP
    heading = fitted(title, room)
    axes.text(room / 2, _GAP, heading, ha="center", va="bottom")
    datasets, p_value = counted(ranking.datasets, "data set"), state_p(ranking.p_value)
    sentences = [f"Average rank over {datasets}; 1 is best.", f"Friedman {p_value}"]
    footnote = " ".join(sentences)
    if text_width(footnote, "small") > room:
        footnote = "\n".join(fitted(sentence, room, "small") for sentence in sentences)
    axes.text(room / 2, bottom, footnote, ha="center", va="top", size="small")
    top = _GAP + _height(heading) + _MARGIN
    bottom -= _height(footnote, "small") + _MARGIN
    axes.set(xlim=(-_MARGIN, room + _MARGIN), ylim=(bottom, top))
    figure.set_size_inches(width, top - bottom)
    return figure


def _fanned(axes: Axes, ranking: Ranking, colours: Mapping[str, str], room: float) -> float:
    left, right = _sides(ranking)
    x, axis = _rank_axis(axes, ranking, (left, room - right), (1, len(ranking.ranks)), room)
    bars = _bars(ranking)
    for level, group in enumerate(bars, start=1):
        ends = [x(ranking.ranks[group[0]]), x(ranking.ranks[group[-1]])]
        others = [x(rank) for name, rank in ranking.ranks.items() if name not in group]
        # The overhang stops short of the next line, which the bar would seem to take in.
        overhang = min([0.04, *(abs(other - end) / 3 for other in others for end in ends)])
        _line(axes, [ends[0] - overhang, ends[1] + overhang], [axis - _BAR * level] * 2, 3)

    bottom = axis
    edges = (left - _elbow(), room - right + _elbow())
    for side, edge, names in zip((-1, 1), edges, _halves(ranking), strict=True):
        y = axis - 0.12 - _BAR * len(bars)
        outward, inward = ("right", "left") if side < 0 else ("left", "right")
        for name in names:
            label, rank = fitted(name, _LONGEST_LABEL), ranking.ranks[name]
            step = _GAP + _height(label)
            y -= step / 2
            _line(axes, [x(rank), x(rank), edge], [axis, y, y], 1.4, colours.get(name, GREY))
            axes.text(edge + side * _GAP, y, label, ha=outward, va="center")
            axes.text(edge, y + 0.015, f"{rank:.2f}", ha=inward, va="bottom", size="small")
            y -= step / 2
        bottom = min(bottom, y)
    return bottom


def _in_rows(axes: Axes, ranking: Ranking, colours: Mapping[str, str], room: float) -> float:
    """Each row has a name, its rank and a dot; the bars stand upright on the right."""
    size = "small" if style.narrow() else "medium"
    labels = {name: fitted(name, min(_LONGEST_LABEL, 0.42 * room), size) for name in ranking.ranks}
    names_end = max(text_width(label, size) for label in labels.values())
    ranks_end = names_end + 1.5 * _GAP + text_width(f"{len(labels):.2f}", "small")
    bars = _bars(ranking)
    pitch = min(_BAR, 0.35 * (room - ranks_end) / max(len(bars), 1))
    span = ranks_end + 2 * _GAP, room - pitch * len(bars) - 2 * _GAP
    ranks = list(ranking.ranks.values())
    limits = math.floor(min(ranks) - 1e-9) or 1, min(len(ranks), math.ceil(max(ranks) + 1e-9))
    x, y = _rank_axis(axes, ranking, span, limits, room)

    rows = {}
    for index, (name, label) in enumerate(labels.items()):
        step, rank = 0.02 + _height(label, size), ranking.ranks[name]
        rows[name], middle = (y, y - step), y - step / 2
        if index % 2:
            axes.fill_between([0, room], y, y - step, color=GREY, alpha=0.1, linewidth=0)
        axes.text(names_end, middle, label, ha="right", va="center", size=size)
        axes.text(ranks_end, middle, f"{rank:.2f}", ha="right", va="center", size="small")
        axes.plot(x(rank), middle, "o", color=colours.get(name, GREY), markersize=4.5)
        y -= step
    for level, group in enumerate(bars):
        ends = [rows[group[0]][0] - 0.03, rows[group[-1]][1] + 0.03]
        across = room - pitch * (len(bars) - level - 0.5)
        _line(axes, [across] * 2, ends, min(3, 0.55 * 72 * pitch))
    return y


def _rank_axis(
    axes: Axes, ranking: Ranking, span: tuple[float, float], limits: tuple[int, int], room: float
) -> tuple[Callable[[float], float], float]:
    """Draw the critical difference and the axis. Returns where a rank lies, and the axis's y."""
    (start, end), (low, high), line = span, limits, line_height("small")
    unit = (end - start) / (high - low)

    def x(rank: float) -> float:
        return start + (rank - low) * unit

    overlong = " (longer than the axis)" if ranking.cd > high - low else ""
    label = f"CD = {ranking.cd:.2f}{overlong}"
    axes.text(min(start, room - text_width(label, "small")), -0.02, label, va="top", size="small")
    ends, y = [start, x(min(low + ranking.cd, high))], -line - 0.07
    _line(axes, ends, [y, y])
    for each in ends:
        _line(axes, [each, each], [y - 0.03, y + 0.03])
    y -= line + 0.13
    _line(axes, span, [y, y])
    step = next(n for n in (1, 2, 5, 10, 20, 50, high) if n * unit > 1.5 * line or n >= high)
    for tick in range(low, high + 1):
        numbered = tick % step == 0
        _line(axes, [x(tick)] * 2, [y, y + (0.05 if numbered else 0.025)], 0.8)
        if numbered:
            axes.text(x(tick), y + 0.06, str(tick), ha="center", va="bottom", size="small")
    return x, y


def _line(
    axes: Axes, xs: Sequence[float], ys: Sequence[float], points: float = 1, colour: str = ""
) -> None:
    """In the text's colour unless it has its own, and then under the bars."""
    ink, layer = colour or mpl.rcParams["text.color"], 2 if colour else 3
    axes.plot(xs, ys, "-", color=ink, linewidth=points, zorder=layer, solid_capstyle="butt")


def _bars(ranking: Ranking) -> list[list[str]]:
    return [group for group in ranking.groups if len(group) > 1]


def _halves(ranking: Ranking) -> tuple[list[str], list[str]]:
    names, half = list(ranking.ranks), math.ceil(len(ranking.ranks) / 2)
    return names[:half], names[half:][::-1]


def _sides(ranking: Ranking) -> list[float]:
    """The room that fanned labels need to the left and to the right of the axis."""
    widths = ([text_width(fitted(n, _LONGEST_LABEL)) for n in half] for half in _halves(ranking))
    return [max(each) + _GAP + _elbow() for each in widths]


def _elbow() -> float:
    """From the axis's end to the labels; the rank is written here."""
    return text_width("10.00", "small")


def _height(text: str, size: str = "medium") -> float:
    return line_height(size) * (text.count("\n") + 1)
