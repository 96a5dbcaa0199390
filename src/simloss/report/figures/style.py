"""What figures share: their size, a colour for each loss, and saving. matplotlib lays them out."""

import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image

from simloss.metrics import Measure
from simloss.report.figures.look import USUAL, Look
from simloss.report.formats import printable
from simloss.report.names import built_in
from simloss.report.numbers import in_percent

DPI = 160
INK, GREY = "#222222", "#777777"
COLOURS: dict[str, str] = built_in("", "colours")
_SPARE_COLOURS = ("#882255", "#44AA99", "#999933", "#AA4499", "#117733", "#CC6677", "#6699CC")


@dataclass(frozen=True)
class Picture:
    name: str  # the stem of its files
    title: str
    caption: str
    draw: Callable[[], Figure]
    numbers: Callable[[], pd.DataFrame]  # what it shows, for its CSV file


def colours(losses: Mapping[str, str]) -> dict[str, str]:
    """A colour for each label: that of its loss, else a spare one. A style's go in their order."""
    cycle = mpl.rcParams["axes.prop_cycle"]
    styled = cycle != mpl.rcParamsDefault["axes.prop_cycle"] and cycle.by_key().get("color")
    unused, spares = {} if styled else dict(COLOURS), itertools.cycle(styled or _SPARE_COLOURS)
    return {label: unused.pop(loss, "") or next(spares) for label, loss in losses.items()}


def width() -> float:
    return mpl.rcParams["figure.figsize"][0]


def letters(share: float) -> int:
    """About how many letters fit into this share of a figure's width."""
    return int(share * width() * 120 / mpl.rcParams["font.size"])


def wrapped(text: str, share: float) -> str:
    return textwrap.fill(printable(text), max(10, letters(share)))


def blank(height: float, title: str = "") -> Figure:
    """`height` is in inches for 9-point text, and without the title and the legend."""
    title = wrapped(title, 1)
    height = (height + 0.16 * len(title.splitlines())) * mpl.rcParams["font.size"] / 9
    figure = Figure(figsize=(width(), height), dpi=DPI, layout="constrained")
    figure.suptitle(title)
    return figure


def legend(figure: Figure, keys: Mapping[str, Artist | str]) -> None:
    """Under the figure, with an artist or a colour for each label."""
    handles = [Patch(color=key) if isinstance(key, str) else key for key in keys.values()]
    across = max(1, letters(1.15) // (max(map(len, keys)) + 6))
    labels = [wrapped(label, 0.8) for label in keys]
    figure.legend(handles, labels, loc="outside lower center", ncols=across)
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.2 * math.ceil(len(keys) / across))


def by_row(figure: Figure, rows: pd.Series) -> np.ndarray:
    """Name the rows down the y axis, with room for each. Gives each item's y within its row."""
    places, names = rows.factorize()
    labels, items = [wrapped(name, 0.4) for name in names], rows.groupby(places)
    pitch = max(0.09 * items.size().max(), *(0.05 + 0.13 * len(x.splitlines()) for x in labels))
    figure.set_figheight(figure.get_figheight() + pitch * len(labels))
    figure.axes[0].set_yticks(range(len(labels)), labels)
    figure.axes[0].set_ylim(len(labels) - 0.5, -0.5)
    return places + 0.8 * ((items.cumcount() + 0.5) / items.transform("size") - 0.5).to_numpy()


def gain_axis(metric: Measure) -> str:
    """The unit of gains that are multiplied by `numbers.gain_scale`."""
    return "(%)" if metric.relative else "(points)" if in_percent(metric) else ""


def render(picture: Picture, look: Look = USUAL) -> tuple[bytes, Image.Image]:
    """The picture as vector PDF and as an image of few colours, which keeps files small."""
    pdf, undated = io.BytesIO(), {"CreationDate": None, "Creator": None, "Producer": None}
    with look.applied(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure = picture.draw()
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
        figure.set_layout_engine("none")  # the PDF reuses the layout, which is the slow part
        figure.savefig(pdf, format="pdf", metadata=undated)
    image = Image.frombuffer("RGBA", size, pixels)
    paper = Image.alpha_composite(Image.new("RGBA", size, "white"), image).convert("RGB")
    return pdf.getvalue(), paper.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
