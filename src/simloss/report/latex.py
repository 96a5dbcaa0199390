"""Tables as LaTeX floats. Text always stays text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from simloss.files import safe_name
from simloss.report.formats import TEMPLATES, printable, spans
from simloss.report.table import Entry, Table

# pandas and tabulate escape only ASCII for LaTeX, and pdflatex stops at most other characters.
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_MATHS = "±pm ×times •bullet ≈approx ≠neq ≤leq ≥geq ↑uparrow ↓downarrow →to ·cdot ∞infty ℓell"
_MATHS += " ≃simeq ▲bigtriangleup ▼bigtriangledown"
_SPELT = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},  # these mean something after \\
    **{
        unicodedata.lookup(
            f"greek {'small' if name.islower() else 'capital'} letter {name.replace('mb', 'm')}"
        ): f"$\\{name}$"
        for name in _GREEK.split()
    },
    **{symbol[0]: f"$\\{symbol[1:]}$" for symbol in _MATHS.split()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "²": r"$^2$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "§": r"\S{}",
    "¶": r"\P{}",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{MINUS SIGN}": "$-$",
    "–": "--",
    "—": "---",
    "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "“": "{``}",
    "”": "''",
    '"': "''",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))

_MOST_ROWS = 40  # in one float
_LONGEST_NOTES = 1500  # letters; more would not fit in the float, and follow it as text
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
    table: Table, *, width: float | None = None, together: bool = False, study: str = ""
) -> str:
    """A float for each metric, or for all `together`. LaTeX scales down what is too wide.

    `width` is the room for it in inches. `study` keeps its labels apart from another study's.
    """
    label = ":".join(filter(None, ("tab", study, table.name)))
    floats = []
    for index, (group, part) in enumerate([("", table)] if together else _by_metric(table)):
        own = f"{label}_{safe_name(group.lower()).strip('_')}" if index else label
        letters = [
            max([len(column.label), *(len(entry.text + entry.detail) for entry in entries)])
            for column, *entries in zip(part.columns, *part.rows, strict=True)
        ]
        layout = "".join(
            ("p{6cm}" if count > _LONG_TEXT else "l") if column.left else "r"
            for column, count in zip(part.columns, letters, strict=True)
        )
        wide = width > _COLUMN_INCHES if width else sum(letters) > _COLUMN_LETTERS
        for number, page in enumerate(_pages(part), 1):
            numbered = f"{own}_{number}" if number > 1 else own
            floats.append((page, numbered, "table*" if wide else "table", layout))
    return _ENVIRONMENT.get_template("table.tex").render(
        floats=floats, spans=spans, longest_notes=_LONGEST_NOTES
    )


def _by_metric(table: Table) -> Iterator[tuple[str, Table]]:
    """Each group of columns, named in its title."""
    groups = [*dict.fromkeys(column.group for column in table.columns if column.group)]
    if table.side_by_side or not groups:
        yield "", table
        return
    for group, part in zip(groups, table.by_group(), strict=True):
        columns = [replace(column, group="") for column in part.columns]
        yield group, replace(part, title=f"{group}: {table.title}", columns=columns)


def _pages(table: Table) -> Iterator[Table]:
    bold = ["Bold is the best."] if any(e.bold for row in table.rows for e in row) else []
    for start in range(0, max(len(table.rows), 1), _MOST_ROWS):
        is_last = start + _MOST_ROWS >= len(table.rows)
        yield replace(
            table,
            title=f"{table.title}, continued" if start else table.title,
            rows=table.rows[start : start + _MOST_ROWS],
            footer=table.footer if is_last else [],
            notes=[*bold, *table.notes] if is_last else [],
        )


def _cell(entry: Entry) -> str:
    text = f"\\textbf{{{latex_text(entry.text)}}}" if entry.bold else latex_text(entry.text)
    if entry.detail:
        text += f"\\,{{\\scriptsize {latex_text(entry.detail)}}}"
    if entry.marks:
        text += f"\\textsuperscript{{{latex_text(entry.marks)}}}"
    return text


_ENVIRONMENT = TEMPLATES.overlay()
_ENVIRONMENT.filters = _ENVIRONMENT.filters | {"text": latex_text, "cell": _cell}
