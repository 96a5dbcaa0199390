"""What figures share: a colour for each loss, panels and text that fit the width, and saving."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib as mpl
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from PIL import Image

from simloss.metrics import Measure
from simloss.report.figures import look
from simloss.report.formats import printable
from simloss.report.names import built_in
from simloss.report.numbers import in_percent

DPI = 160
INK, GREY = "#222222", "#777777"
COLOURS: dict[str, str] = built_in("", "colours")
SPARE_COLOURS = ("#882255", "#44AA99", "#999933", "#AA4499", "#117733", "#CC6677", "#6699CC")
TALLEST = 8.5  # inches that leave room for a caption on a page
_NARROW = 4.5
_SQUEEZE = 0.7  # how far a panel shrinks before it moves to the next row


@dataclass(frozen=True)
class Picture:
    name: str  # the stem of its files
    title: str
    caption: str
    draw: Callable[[], Figure]
    numbers: Callable[[], pd.DataFrame]  # what it shows, for its CSV file


def colours(losses: Mapping[str, str]) -> dict[str, str]:
    """A colour for each label, by the name of its loss or estimator.

    Variants of a loss after the first, and users' losses, take spare colours. A style's own
    colours go to the labels in their order.
    """
    styled = "axes.prop_cycle" in look.current().settings
    cycle = mpl.rcParams["axes.prop_cycle"].by_key().get("color") if styled else None
    known, spares = ({}, cycle) if cycle else (COLOURS, SPARE_COLOURS)
    found: dict[str, str] = {}
    spare = 0
    for label, loss in losses.items():
        colour = known.get(loss)
        if colour is None or colour in found.values():
            colour, spare = spares[spare % len(spares)], spare + 1
        found[label] = colour
    return found


def width(natural: float) -> float:
    """The width that was asked for, or else the figure's own, in inches."""
    return look.current().width or natural


def narrow() -> bool:
    return width(math.inf) < _NARROW


def line_height(size: str = "medium") -> float:
    return 1.25 * FontProperties(size=size).get_size_in_points() / 72


def text_width(text: str, size: str = "medium") -> float:
    """In inches, with a little to spare for the PNG's hinted letters."""
    font = FontProperties(size=size)
    sizes = (text_to_path.get_text_width_height_descent(t, font, False) for t in text.split("\n"))
    return 1.03 * max(points for points, _, _ in sizes) / 72


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="…")


def fitted(text: str, inches: float, size: str = "medium", most_lines: int = 99) -> str:
    """The text in lines that are no wider than this. A cut keeps its end, where marks stand."""
    lines = text = re.sub(r"(?<=[†‡§!]) (?=\w)", "\xa0", printable(text))  # keeps a mark's word
    letters = len(text)
    while letters > 1 and (needed := text_width(lines, size)) > inches:
        letters = max(1, min(letters - 1, math.ceil(letters * inches / needed) + 1))
        parts = textwrap.wrap(text, letters)
        if len(parts) > most_lines:
            parts[most_lines - 1 :] = ["…" + text[len(text) - letters + 1 :]]
        lines = "\n".join(parts)
    return lines


def blank(natural_width: float, height: float) -> Figure:
    return Figure(figsize=(width(natural_width), height), layout="constrained")


def panels(
    rows: int, columns: int, natural_width: float, height: float
) -> tuple[Figure, list[Axes]]:
    """A figure of this size in inches, and its axes row by row.

    At a smaller width that was asked for, panels shrink and then move into more rows.
    """
    count, scale = rows * columns, width(natural_width) / natural_width
    across = min(columns, max(1, int(columns * scale / _SQUEEZE)))
    down = math.ceil(count / across)
    if scale < 1:
        shrunk = min(1.0, max(_SQUEEZE, scale * columns / across))
        height = min(shrunk * height * down / rows, max(height, TALLEST - 1))
    figure = blank(natural_width, height)
    cells = figure.add_gridspec(down, across)
    return figure, [figure.add_subplot(cells[index]) for index in range(count)]


def small_multiples(titles: Sequence[str], *, named_x: bool = False) -> tuple[Figure, list[Axes]]:
    """A titled panel for each title, and room for a legend and axis labels."""
    across = min(len(titles), 5 if len(titles) > 12 else 4)
    room = width(max(2.0 * across, 6.0))
    across = min(across, max(1 + (len(titles) > 2) + (len(titles) > 12), int(room / 1.4)))
    down, side = math.ceil(len(titles) / across), (room - 0.25) / across
    height = down * (min(2.4, 0.2 + 0.7 * side) + 0.2 * named_x) + 1.0
    figure = blank(room, min(height, TALLEST - 0.7) if look.current().width else height)
    cells = figure.add_gridspec(down, across)
    found = [figure.add_subplot(cells[index]) for index in range(len(titles))]
    for axes, text in zip(found, titles, strict=True):
        # A fixed `y` spares matplotlib its slow search for the title's place.
        axes.set_title(fitted(text, side - 0.3, "small", 2), size="small", pad=3, y=1)
        axes.tick_params(labelsize="small", pad=1.5, length=2.5)
    return figure, found


def gain_axis(metric: Measure) -> str:
    """The unit of gains that are multiplied by `numbers.gain_scale`."""
    return "(%)" if metric.relative else "(points)" if in_percent(metric) else ""


def title(figure: Figure, text: str) -> None:
    lines = fitted(text, figure.get_figwidth() - 0.15)
    figure.suptitle(lines)
    _lengthen(figure, lines.count("\n"))


def legend(figure: Figure, handles: Mapping[str, Artist], heading: str) -> None:
    """The title, and under it a legend in as many rows as its labels need."""
    room, key = figure.get_figwidth() - 0.25, 3 * line_height()
    labels = [fitted(label, min(room - key, 3)) for label in handles]
    across = max(1, int(room / (max(map(text_width, labels), default=0) + key)))
    heading = fitted(heading, room)
    figure.legend(
        list(handles.values()),
        labels,
        loc="outside upper center",
        ncols=across,
        title=heading,
        handlelength=1.8,
        handletextpad=0.5,
        columnspacing=1.2,
    )
    lines = sum(label.count("\n") + 1.3 for label in labels) / across
    _lengthen(figure, heading.count("\n") + max(0, lines - 1.3))


def _lengthen(figure: Figure, lines: float) -> None:
    figure.set_figheight(figure.get_figheight() + lines * line_height())


@contextmanager
def drawn(picture: Picture, chosen: look.Look = look.USUAL) -> Iterator[Figure]:
    """The picture laid out in this look, which holds until the block ends."""
    with chosen.applied(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure = picture.draw()
        figure.set_figwidth(width(figure.get_figwidth()))
        figure.set_dpi(DPI)
        FigureCanvasAgg(figure).draw()
        figure.set_layout_engine("none")  # the PDF reuses the layout, which is the slow part
        yield figure


def render(picture: Picture, chosen: look.Look = look.USUAL) -> tuple[bytes, Image.Image]:
    """The picture as vector PDF and as an image of few colours, which keeps files small."""
    pdf, undated = io.BytesIO(), {"CreationDate": None, "Creator": None, "Producer": None}
    with drawn(picture, chosen) as figure:
        assert isinstance(figure.canvas, FigureCanvasAgg)
        pixels = bytes(figure.canvas.buffer_rgba())
        image = Image.frombuffer("RGBA", figure.canvas.get_width_height(), pixels)
        figure.savefig(pdf, format="pdf", metadata=undated)
    paper = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return pdf.getvalue(), paper.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
