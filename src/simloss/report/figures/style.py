"""One colour-blind-safe style, one colour for each loss, and saving without dates."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from simloss.report.descriptions import Heading
from simloss.report.formats import printable
from simloss.report.names import built_in

DPI = 160
INK, GREY = "#222222", "#777777"
COLOURS: dict[str, str] = built_in("", "colours")
SPARE_COLOURS = ("#882255", "#44AA99", "#999933", "#AA4499", "#117733", "#CC6677", "#6699CC")
_SETTINGS = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3; nothing is bold, as each face is slow to embed
    "text.parse_math": False,  # a dollar in a user's name is a dollar
    "text.usetex": False,
}


@dataclass(frozen=True)
class Picture:
    name: str  # the stem of its files
    title: str
    caption: str
    draw: Callable[[], Figure]


def colours(columns: Sequence[Heading]) -> dict[str, str]:
    """By label. Variants of a loss after the first, and users' losses, take spare colours."""
    found: dict[str, str] = {}
    spare = 0
    for column in columns:
        colour = COLOURS.get(column.model) or COLOURS.get(column.loss)
        if column.label in found:
            continue
        if colour is None or colour in found.values():
            colour, spare = SPARE_COLOURS[spare % len(SPARE_COLOURS)], spare + 1
        found[column.label] = colour
    return found


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="…")


def panels(rows: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A figure of this size in inches, and its axes row by row."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def title(figure: Figure, text: str) -> None:
    figure.suptitle(wrapped(text, round(11 * figure.get_figwidth())), size=10)


def legend(figure: Figure, handles: Mapping[str, Artist], heading: str) -> None:
    """The title, and under it a legend in as many rows as its labels need."""
    labels = [wrapped(label, 40) for label in handles]
    widest = max((len(line) for label in labels for line in label.splitlines()), default=0)
    across = max(1, int(figure.get_figwidth() / (0.075 * widest + 0.7)))
    figure.legend(
        list(handles.values()),
        labels,
        loc="outside upper center",
        ncols=across,
        title=wrapped(heading, round(11 * figure.get_figwidth())),
        title_fontsize=10,
    )


def render(picture: Picture) -> tuple[bytes, Image.Image]:
    """The picture as vector PDF and as an image of few colours, which keeps files small."""
    with mpl.rc_context(_SETTINGS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure = picture.draw()
        figure.set_dpi(DPI)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        figure.set_layout_engine("none")  # the PDF reuses the layout, which is the slow part
        image = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
        pdf = io.BytesIO()
        figure.savefig(
            pdf, format="pdf", metadata={"CreationDate": None, "Creator": None, "Producer": None}
        )
    return pdf.getvalue(), image.convert("RGB").quantize(
        256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
    )
