"""The look that figures are drawn in: ours, under a user's style file and width."""

import re
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.font_manager import FontProperties, findfont, get_font

from simloss.data.reading import decode
from simloss.errors import ConfigError

# No style may crop a figure, leave fonts out, make them Type 3, or read names as TeX.
_FIXED: dict[Any, Any] = {
    "savefig.bbox": None,
    "pdf.use14corefonts": False,
    "pdf.fonttype": 42,
    "text.usetex": False,
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
}


@dataclass(frozen=True)
class Look:
    settings: dict[Any, Any] = field(default_factory=dict)  # matplotlib's rcParams
    width: float | None = None  # in inches, if one was asked for

    @classmethod
    def read(cls, style: str | None, width: float | None) -> "Look":
        """From a style file or the name of one of matplotlib's; `width` wins over the style's."""
        settings = dict(mpl.style.library.get(style) or _read_style(style)) if style else {}
        if width is None and "figure.figsize" in settings:
            width = settings["figure.figsize"][0]
        if width is not None and not 2.5 <= width <= 20:
            raise ConfigError(f"Give --width in inches, from 2.5 to 20, not {width:g}.")
        if unused := [key for key, value in _FIXED.items() if settings.get(key, value) != value]:
            print(f"note: a style cannot change {', '.join(unused)}.", file=sys.stderr)
        with mpl.rc_context(settings):  # matplotlib says so here, once, if the font is missing
            font = get_font(findfont(FontProperties())).family_name
        return cls(settings | {"font.family": [font, "DejaVu Sans"]}, width)  # it has our marks

    def applied(self) -> AbstractContextManager[None]:
        size = {"figure.figsize": (self.width, 3)} if self.width else {}
        ours = Path(__file__).with_name("default.mplstyle")
        return mpl.style.context([ours, self.settings | size | _FIXED])


USUAL = Look()


def _read_style(name: str) -> mpl.RcParams:
    """matplotlib's own reader would skip a line that it cannot use."""
    if not (path := Path(name).expanduser()).is_file():
        raise ConfigError(f"--style {name} is no file, nor a style of matplotlib such as ggplot.")
    text = re.sub(r'("[^"\n]*")|#.*', r"\1", decode(path.read_bytes()))  # without comments
    pairs = (line.partition(":") for line in text.splitlines() if line.strip())
    try:
        return mpl.RcParams({key.strip(): value.strip().strip('"') for key, _, value in pairs})
    except (KeyError, ValueError) as error:
        raise ConfigError(f"{path}: {error}. Each line of a style is 'setting: value'.") from None
