"""The look that figures are drawn in: ours, or a user's style file and width."""

import logging
import logging.handlers
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.font_manager import FontProperties, findfont, font_family_aliases

from simloss.data.reading import decode
from simloss.errors import ConfigError

RcSettings = Mapping[Any, Any]  # matplotlib's rcParams, whose keys and types it checks itself

NARROWEST, WIDEST = 2.5, 20.0  # inches
_FONT = "DejaVu Sans"  # comes with matplotlib, and has every mark that we use
_TIMES = "STIXGeneral"  # matplotlib's own Times
_OURS: RcSettings = {
    "font.size": 9,
    "axes.titlesize": "medium",
    "figure.titlesize": "medium",
    "figure.labelsize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.axisbelow": True,
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
}
# What no style may change, and why
_FIXED: RcSettings = {
    "pdf.fonttype": (42, "publishers refuse Type 3 fonts"),
    "pdf.use14corefonts": (False, "fonts are embedded"),
    "savefig.bbox": (None, "cropping would change the width"),
    "figure.autolayout": (False, "each figure has its own layout"),
    "text.parse_math": (False, "names are plain text"),
    "text.usetex": (False, "names are plain text"),
    "axes.formatter.use_mathtext": (False, "numbers are plain text"),
}


@dataclass(frozen=True)
class Look:
    settings: RcSettings = field(default_factory=dict)
    width: float | None = None  # inches; None leaves it to each figure

    @classmethod
    def read(cls, style: str | None, width: float | None) -> "Look":
        """From a style file or the name of one of matplotlib's; `width` wins over the style's."""
        settings = _read_style(style) if style else {}
        if width is None and "figure.figsize" in settings:
            width = settings["figure.figsize"][0]
        if width is not None and not NARROWEST <= width <= WIDEST:
            raise ConfigError(
                f"A figure cannot be {width:g} inches wide. Give --width in inches, from "
                f"{NARROWEST:g} to {WIDEST:g}: a column is about 3.25, and a point is 1/72.27."
            )
        for key, (value, reason) in _FIXED.items():
            if settings.get(key, value) != value:
                print(f"note: the style's {key} is not used, since {reason}.", file=sys.stderr)
        fonts = {"font.family": _installed_fonts(settings)} if style else {}
        return cls({**settings, **fonts}, width)

    @contextmanager
    def applied(self) -> Iterator[None]:
        fixed = {key: value for key, (value, _) in _FIXED.items()}
        token = _CURRENT.set(self)
        try:
            with mpl.rc_context({**_OURS, **self.settings, **fixed}):
                yield
        finally:
            _CURRENT.reset(token)


USUAL = Look()
_CURRENT = ContextVar("look", default=USUAL)


def current() -> Look:
    return _CURRENT.get()


def _read_style(style: str) -> RcSettings:
    path = Path(style).expanduser()
    if not path.is_file():
        if style in mpl.style.library:
            return mpl.style.library[style]
        raise ConfigError(
            f"--style {style} is no file. Name a .mplstyle file, or one of matplotlib's styles, "
            "such as ggplot or tableau-colorblind10."
        )
    text = decode(path.read_bytes())
    # matplotlib stumbles over a byte order mark, and only logs the lines that it cannot use.
    complaints, logger = (
        logging.handlers.BufferingHandler(sys.maxsize),
        logging.getLogger("matplotlib"),
    )
    complaints.setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "style"
        copy.write_bytes(text.encode())
        logger.addHandler(complaints)
        try:
            settings = mpl.rc_params_from_file(copy, use_default_template=False)
        finally:
            logger.removeHandler(complaints)
    if complaints.buffer:
        first = complaints.buffer[0].getMessage().strip().splitlines()[0]
        cause = first.replace(repr(copy), str(path)).replace(str(copy), str(path))
        raise ConfigError(
            f"{cause[:300]}. Each line of a style is 'setting: value' for matplotlib."
        )
    return settings


def _installed_fonts(settings: RcSettings) -> list[str]:
    """The style's first font that this machine has, then ours for the marks that it lacks."""
    known: RcSettings = {**mpl.rcParams, **settings}
    wanted = [
        name
        for family in known["font.family"]
        for name in (known[_list_key(family)] if family in font_family_aliases else [family])
    ]
    stand_in = _TIMES if "serif" in known["font.family"] or "Times" in wanted[0] else _FONT
    font = next(filter(_is_installed, wanted), stand_in)
    if font != wanted[0]:
        print(f"note: the font {wanted[0]} is not installed, so {font} is used.", file=sys.stderr)
    return list(dict.fromkeys([font, _FONT]))


def _list_key(family: str) -> str:
    return "font.sans-serif" if family.startswith("sans") else f"font.{family}"


def _is_installed(font: str) -> bool:
    try:
        findfont(FontProperties(family=[font]), fallback_to_default=False)
    except ValueError:
        return False
    return True
