"""Tables as LaTeX floats. Text always stays text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import yaml

from simloss.files import safe_name
from simloss.report.formats import FOLDER, TEMPLATES, printable, spans
from simloss.report.table import Entry, Table

_SPELT: dict[str, str] = yaml.load((FOLDER / "latex.yaml").read_bytes(), yaml.CSafeLoader)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))

_COLUMN_LETTERS = 70  # a wider table spans both columns of a page
_COLUMN_INCHES = 4.0
_LONG_TEXT = 45  # letters, beyond which a column's words wrap


def latex_text(text: str) -> str:
    def spell(character: str) -> str:
        if character in _SPELT or character.isascii():
            return _SPELT.get(character, character)
        letter, *accents = list(unicodedata.normalize("NFD", character))
        if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
            return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
        return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex would stop at it

    spelt = "".join(map(spell, unicodedata.normalize("NFC", printable(text))))
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", spelt)


def latex_paragraph(text: str) -> str:
    """Settings and version numbers cannot be hyphenated, so the spaces have to give."""
    return f"\\begin{{sloppypar}}\n{latex_text(text)}\n\\end{{sloppypar}}"


def to_latex(
    table: Table, width: float | None = None, together: bool = False, study: str = ""
) -> str:
    """A float for each metric, or for all `together`. LaTeX scales down what is too wide.

    `width` is the room for it in inches. `study` keeps its labels apart from another study's.
    """
    floats = []
    for index, (group, part) in enumerate([("", table)] if together else _by_metric(table)):
        label = ":".join(filter(None, ("tab", study, table.name)))
        label += f"_{safe_name(group.lower()).strip('_')}" if index else ""
        letters = [
            max([len(column.label), *(len(entry.text + entry.detail) for entry in entries)])
            for column, *entries in zip(part.columns, *part.rows, strict=True)
        ]
        layout = "".join(
            ("p{6cm}" if count > _LONG_TEXT else "l") if column.left else "r"
            for column, count in zip(part.columns, letters, strict=True)
        )
        wide = width > _COLUMN_INCHES if width else sum(letters) > _COLUMN_LETTERS
        floats.append((part, label, "table*" if wide else "table", layout))
    return _ENVIRONMENT.get_template("table.tex").render(floats=floats, spans=spans)


def _by_metric(table: Table) -> Iterator[tuple[str, Table]]:
    """Each group of columns, named in its title."""
    for part in table.by_group():
        group = "" if table.side_by_side else max((c.group for c in part.columns), default="")
        columns = [replace(column, group="") for column in part.columns]
        titled = replace(part, title=f"{group}: {part.title}", columns=columns)
        yield group, titled if group else part


def _cell(entry: Entry) -> str:
    text = f"\\textbf{{{latex_text(entry.text)}}}" if entry.bold else latex_text(entry.text)
    if entry.detail:
        text += f"\\,{{\\scriptsize {latex_text(entry.detail)}}}"
    if entry.marks:
        text += f"\\textsuperscript{{{latex_text(entry.marks)}}}"
    return text


_ENVIRONMENT = TEMPLATES.overlay()
_ENVIRONMENT.filters = _ENVIRONMENT.filters | {"text": latex_text, "cell": _cell}
