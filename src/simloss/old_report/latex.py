"""Tables as LaTeX floats that fit a page of one column or two. Text always stays text."""

import itertools
import math
import re
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from simloss.files import safe_name
from simloss.old_report.formats import TEMPLATES, details_below, printable, spans
from simloss.old_report.table import Column, Entry, Table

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

# Sizes are in inches, for the article class at 10 points.
_COLUMN, _PAGE = 3.18, 5.5  # _PAGE lies between the text's width in one column and in two
_WIDEST_COLUMN = 4.0
_SHRINK = 1.2  # how much wider than its room a table may be; \resizebox then shrinks it
_LETTER, _SMALL_LETTER, _PADDING = 0.064, 0.052, 0.11
_PAGE_LINES = 40  # beside the caption
_WRAPS = (60, 32, 22, 14)  # letters to a line of words, tried in turn


@dataclass(frozen=True)
class _Float:
    table: Table
    label: str
    caption: str
    wrap: int
    wide: bool
    notes_under: str = ""  # the label of the float that has its notes
    long_notes: Sequence[str] = ()  # too long for a float, they follow it as text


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
    """A float for each metric, or for all `together`; one that would not fit is continued.

    `width` is the room for it in inches. `study` keeps its labels apart from another study's.
    """
    label = ":".join(filter(None, ("tab", study, table.name)))
    floats = []
    for index, (group, part) in enumerate([("", table)] if together else _by_metric(table)):
        own_label = f"{label}_{safe_name(group.lower()).strip('_')}" if index else label
        floats += _floats(part, own_label, width, whole=together and not table.side_by_side)
    template = TEMPLATES.get_template("table.tex")
    return template.render(floats=floats, spans=spans, text=latex_text, cell=_cell, head=_head)


def _by_metric(table: Table) -> Iterator[tuple[str, Table]]:
    """Each group of columns, named in its title and without the notes on other groups."""
    groups = [*dict.fromkeys(column.group for column in table.columns if column.group)]
    if table.side_by_side or not groups:
        yield "", table
        return
    for group, part in zip(groups, table.by_group(), strict=True):
        others = tuple(f"{other}: " for other in groups if other != group)
        named = group.lower() in table.title.lower() and not others
        yield (
            group,
            replace(
                part,
                title=table.title if named else f"{group}: {table.title}",
                columns=[replace(column, group="") for column in part.columns],
                notes=[note for note in table.notes if not note.startswith(others)],
            ),
        )


def _floats(table: Table, label: str, width: float | None, *, whole: bool) -> list[_Float]:
    bold = any(entry.bold for row in table.rows for entry in row)
    notes = [*["Bold: the best in its row or block."] * bold, *table.notes]
    parts, wrap = _narrowed(table, _SHRINK * (width or _PAGE), whole=whole)
    if width and any(_width(part, wrap) > _SHRINK * width for part in parts):
        parts, wrap = _narrowed(table, _SHRINK * max(width, _PAGE), whole=whole)  # it cannot fit
    column = max(_COLUMN, width) if width and width < _WIDEST_COLUMN else _COLUMN
    wide = any(_width(part, wrap) > _SHRINK * column for part in parts)
    note_lines = sum(map(len, notes)) / (90 if wide else 60)
    outside = note_lines > _PAGE_LINES / 2
    note_lines *= not outside
    pages = [page for part in parts for page in _paged(part, wrap, _PAGE_LINES - note_lines)]
    labels = [label, *(f"{label}_{number}" for number in range(2, len(pages) + 1))]
    title = table.title.rstrip(".")
    return [
        _Float(
            replace(page, notes=notes if own == labels[-1] and not outside else []),
            own,
            f"{title}{', continued' * (own != label)}. {table.protocol}".strip(),
            wrap,
            wide,
            labels[-1] if notes and own != labels[-1] and not outside else "",
            notes if own == labels[-1] and outside else (),
        )
        for own, page in zip(labels, pages, strict=True)
    ]


def _narrowed(table: Table, room: float, *, whole: bool) -> tuple[list[Table], int]:
    """Words wrap first, then details go under their numbers, and last the numbers are dealt out."""
    stacked = details_below(table)
    shapes = [table, stacked] if len(stacked.rows) <= _PAGE_LINES or whole else [table]
    for shape in shapes:
        for wrap in _WRAPS:
            if _width(shape, wrap) <= room:
                return [shape], wrap
    wrap, columns = _WRAPS[-1], table.columns
    first = next((index for index, column in enumerate(columns) if column.left), 0)
    keys = next((i for i in range(first + 1, len(columns)) if not columns[i].left), len(columns))
    rest = range(keys, len(columns))
    has_words = any(columns[index].left for index in rest) and not table.side_by_side
    if whole or has_words or not rest:
        return [stacked], wrap

    def part(units: list[list[int]]) -> Table:
        chosen = table.with_columns(sorted(itertools.chain(range(keys), *units)))
        return details_below(chosen) if shapes[-1] is stacked else chosen

    units = _read_together(columns, rest) if table.side_by_side else [[index] for index in rest]
    packed = [units[:1]]
    for unit in units[1:]:
        if _width(part([*packed[-1], unit]), wrap) > room:
            packed.append([])
        packed[-1].append(unit)
    size = math.ceil(len(units) / len(packed))
    even = [part(units[start : start + size]) for start in range(0, len(units), size)]
    return even if all(_width(p, wrap) <= room for p in even) else [*map(part, packed)], wrap


def _read_together(columns: list[Column], indices: range) -> list[list[int]]:
    """The columns of one label, such as our mean and the published one, stay in one float.

    Those outside the groups, such as the difference, are about the first of them.
    """
    units = defaultdict(list)
    for index in indices:
        units[columns[index if columns[index].group else indices[0]].label].append(index)
    return list(units.values())


def _paged(table: Table, wrap: int, lines: float) -> Iterator[Table]:
    pages: list[list[list[Entry]]] = [[]]
    used = len(table.footer)
    for row in table.rows:
        height = max(len(_lines(e.text, c, wrap)) for c, e in zip(table.columns, row, strict=True))
        only_details = not any(entry.text for entry in row)  # they stay under their numbers
        if used + height > max(lines, _PAGE_LINES / 4) and not only_details:
            pages.append([])
            used = len(table.footer)
        pages[-1].append(row)
        used += height
    for rows in pages:
        yield replace(table, rows=rows, footer=table.footer if rows is pages[-1] else [])


def _width(table: Table, wrap: int) -> float:
    width = 0.0
    for column, *entries in zip(table.columns, *table.rows, *table.footer, strict=True):
        marks = max((len(entry.marks) for entry in entries), default=0)
        widths = [
            _LETTER * (max(map(len, _lines(entry.text, column, wrap))) + marks)
            + _SMALL_LETTER * len(entry.detail)
            for entry in entries
        ]
        head = max(map(len, _head_lines(column, wrap)))
        width += _PADDING + max([1.1 * _LETTER * head, *widths])
    return width


def _lines(text: str, column: Column, wrap: int) -> list[str]:
    return (textwrap.wrap(text, wrap) if column.left and len(text) > wrap else [text]) or [""]


def _head_lines(column: Column, wrap: int) -> list[str]:
    letters = wrap if column.left else wrap // 2 + 2
    return textwrap.wrap(column.label, letters, break_long_words=False) or [""]


def _head(column: Column, wrap: int) -> str:
    return _stack([*map(latex_text, _head_lines(column, wrap))], "b", column)


def _cell(entry: Entry, column: Column, wrap: int) -> str:
    lines = [*map(latex_text, _lines(entry.text, column, wrap))]
    lines = [f"\\textbf{{{line}}}" if entry.bold else line for line in lines]
    if entry.detail:
        lines[-1] += "\\," * bool(entry.text) + f"{{\\scriptsize {latex_text(entry.detail)}}}"
    if entry.marks:  # beside a number they hang in the gap, which keeps the digits aligned
        marks = f"\\textsuperscript{{{latex_text(entry.marks)}}}"
        lines[-1] += f"\\rlap{{{marks}}}" if len(entry.marks) == 1 and not column.left else marks
    return _stack(lines, "t", column)


def _stack(lines: Sequence[str], anchor: str, column: Column) -> str:
    if len(lines) == 1:
        return lines[0]
    start = f"\\begin{{tabular}}[{anchor}]{{@{{}}{'l' if column.left else 'r'}@{{}}}}"
    return start + r"\\".join(lines) + r"\end{tabular}"
