"""The one table writer: terminal, Markdown, LaTeX, CSV and HTML. Text always stays text."""

import csv
import html
import io
import itertools
import re
import shutil
import textwrap
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from simloss.report.table import Column, Entry, Table
from simloss.text import spreadsheet_safe

_PAGE_PIXELS = 1130
_GREEK = "alpha beta gamma delta epsilon eta theta lambda mu pi rho sigma tau phi chi psi omega"
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},  # these mean something after \\
    **{
        unicodedata.lookup(f"greek small letter {name.replace('lambda', 'lamda')}"): f"$\\{name}$"
        for name in _GREEK.split()
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "±": r"$\pm$",
    "×": r"$\times$",
    "²": r"$^2$",
    "•": r"$\bullet$",
    "≈": r"$\approx$",
    "≠": r"$\neq$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "§": r"\S{}",
    "–": "--",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def printable(text: str) -> str:
    """One line without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def to_terminal(table: Table) -> str:
    """Too wide for the screen, it is printed one group of columns after the other."""
    screen = max(shutil.get_terminal_size((120, 0)).columns, 80)

    def fits(part: Table) -> bool:
        return max(map(len, _terminal_block(part))) <= screen

    parts = [table] if fits(table) else table.by_group()
    blocks = [_terminal_block(part if fits(part) else _details_below(part)) for part in parts]
    starred = any(entry.bold for row in table.rows for entry in row)
    notes = [*(["* The best in its row or block."] if starred else []), *table.notes]
    wrapped = [textwrap.fill(printable(n), min(screen, 100), subsequent_indent="  ") for n in notes]
    body = "\n\n".join("\n".join(block) for block in blocks)
    return "\n".join([printable(table.title), "", body, *([""] if notes else []), *wrapped])


def _details_below(table: Table) -> Table:
    def doubled(rows: list[list[Entry]]) -> list[list[Entry]]:
        lines = []
        for row in rows:
            lines.append([replace(entry, detail="") for entry in row])
            if any(entry.detail for entry in row):
                lines.append([Entry(entry.detail) for entry in row])
        return lines

    return replace(table, rows=doubled(table.rows), footer=doubled(table.footer))


def _terminal_block(table: Table) -> list[str]:
    columns, rows = [], [*table.rows, *table.footer]
    for index, column in enumerate(table.columns):
        entries = [row[index] for row in rows]
        texts = [printable(f"{entry.text} {entry.detail}".rstrip()) for entry in entries]
        marks = ["*" * entry.bold + entry.marks for entry in entries]
        room = 0 if column.left else max(map(len, marks), default=0)  # keeps the digits aligned
        lines = [text + mark.ljust(room) for text, mark in zip(texts, marks, strict=True)]
        lines.insert(0, printable(column.label) + " " * room)
        width = max(map(len, lines))
        columns.append([line.ljust(width) if column.left else line.rjust(width) for line in lines])
    header, *body = ["  ".join(parts).rstrip() for parts in zip(*columns, strict=True)]
    widths = iter(len(lines[0]) + 2 for lines in columns)
    above = ""
    for group, count in _spans(table.columns):
        width = sum(itertools.islice(widths, count)) - 2
        above += (f" {printable(group)} ".center(width, "-") if group else " " * width) + "  "
    rule = "-" * (sum(len(lines[0]) + 2 for lines in columns) - 2)
    if table.footer:
        body.insert(len(table.rows), rule)
    return [*([above.rstrip()] if above.strip() else []), header, rule, *body]


def markdown_text(text: str) -> str:
    # An underscore inside a word is plain text, and so is a bracket that opens no link.
    special = r"[\\`*|<>&$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])"
    return re.sub(special, r"\\\g<0>", printable(text))


def to_markdown(table: Table) -> str:
    def line(texts: list[str]) -> str:
        return f"| {' | '.join(texts)} |"

    lines = [
        f"**{markdown_text(table.title)}**",
        "",
        line([markdown_text(_heading(column, ": ")) for column in table.columns]),
        line([":--" if column.left else "--:" for column in table.columns]),
        *(
            line([_styled(entry, markdown_text, "**%s**") for entry in row])
            for row in [*table.rows, *table.footer]
        ),
    ]
    notes = [f"- {markdown_text(note)}" for note in table.notes]
    return "\n".join([*lines, *([""] if notes else []), *notes]) + "\n"


def _latex_text(text: str) -> str:
    def spell(character: str) -> str:
        if character in _LATEX or character.isascii():
            return _LATEX.get(character, character)
        letter, *accents = list(unicodedata.normalize("NFD", character))
        if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
            return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
        return f"{{[}}U+{ord(character):04X}{{]}}"  # pdflatex would stop at it

    spelt = "".join(map(spell, unicodedata.normalize("NFC", printable(text))))
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", spelt)


def to_latex(table: Table) -> str:
    def lines(rows: list[list[Entry]]) -> list[str]:
        styled = ([_styled(entry, _latex_text, r"\textbf{%s}") for entry in row] for row in rows)
        return [" & ".join(row) + r" \\" for row in styled]

    spans, rules, start = [], [], 1
    for group, count in _spans(table.columns):
        spans.append(rf"\multicolumn{{{count}}}{{c}}{{{_latex_text(group)}}}")
        rules += [rf"\cmidrule(lr){{{start}-{start + count - 1}}}"] if group else []
        start += count
    notes = " ".join(map(_latex_text, table.notes))
    parts = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering" + (r"\scriptsize" if len(table.rows) > 40 else r"\small"),  # to fit a page
        rf"\caption{{{_latex_text(table.title)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('l' if c.left else 'r' for c in table.columns)}}}",
        r"\toprule",
        *([" & ".join(spans) + r" \\", " ".join(rules)] if rules else []),
        *lines([[Entry(column.label) for column in table.columns]]),
        r"\midrule",
        *lines(table.rows),
        *([r"\midrule", *lines(table.footer)] if table.footer else []),
        r"\bottomrule",
        r"\end{tabular}}",
        *([rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}"] if notes else []),
        r"\end{table}",
    ]
    return "\n".join(parts) + "\n"


def to_csv(table: Table) -> str:
    """The body alone, with numbers in columns of their own."""
    columns: list[list[str]] = []
    for index, column in enumerate(table.columns):
        records = [_record(row[index]) for row in table.rows]
        for name in dict.fromkeys(name for record in records for name in record) or [""]:
            values = [record.get(name, "") for record in records]
            texts = [v if isinstance(v, str) else f"{v:.8g}" if v == v else "" for v in values]
            columns.append([f"{_heading(column, ' ')} {name}".strip(), *texts])
    file = io.StringIO()
    rows = ([spreadsheet_safe(printable(t)) for t in row] for row in zip(*columns, strict=True))
    csv.writer(file, lineterminator="\n").writerows(rows)
    return file.getvalue()


def _record(entry: Entry) -> dict[str, float | str]:
    text = "" if entry.text == "–" else f"{entry.text} {entry.detail}".strip()
    record = entry.fields or ({"": text} if text else {})
    return {**record, "marks": entry.marks} if entry.marks else record


def to_html(table: Table) -> str:
    """Too wide for the page, details go under their numbers, or else groups under each other."""
    parts = [table] if _pixels(table, stacked=True) <= _PAGE_PIXELS else table.by_group()
    notes = "".join(f"<li>{html.escape(note)}" for note in table.notes)
    return "".join(map(_html_block, parts)) + (f'<ul class="notes">{notes}</ul>' if notes else "")


def _pixels(table: Table, *, stacked: bool) -> float:
    """Roughly its width in page.css, with a wide font."""
    width, combine = 0.0, max if stacked else sum
    for column, *entries in zip(table.columns, *table.rows, strict=True):
        widths = (combine((7.6 * len(e.text), 6.4 * len(e.detail))) for e in entries)
        width += 30 + max([8.2 * len(column.label), *widths])
    return width


def _html_block(table: Table) -> str:
    """End tags that HTML does not need are left out for size."""
    starts = {0, *itertools.accumulate(count for _, count in _spans(table.columns))} - {0}

    def tag(name: str, index: int, tone: str = "") -> str:
        classes = ["l" * table.columns[index].left, "g" * (index in starts), tone]
        spelt = " ".join(filter(None, classes))
        return f'<{name} class="{spelt}">' if spelt else f"<{name}>"

    def cell(index: int, entry: Entry) -> str:
        text = f"<b>{html.escape(entry.text)}</b>" if entry.bold else html.escape(entry.text)
        detail = f" <small>{html.escape(entry.detail)}</small>" if entry.detail else ""
        marks = f"<i>{html.escape(entry.marks)}</i>" if entry.marks else ""
        return tag("td", index, entry.tone) + text + detail + marks

    def lines(rows: list[list[Entry]]) -> str:
        return "".join("\n<tr>" + "".join(itertools.starmap(cell, enumerate(r))) for r in rows)

    head = "<tr>" + "".join(
        tag("th", i) + html.escape(c.label) for i, c in enumerate(table.columns)
    )
    if any(column.group for column in table.columns):
        spans = [f"<th colspan={n}>{html.escape(group)}" for group, n in _spans(table.columns)]
        head = f'<tr class="groups">{"".join(spans)}{head}'
    kind = "scroll stacked" if _pixels(table, stacked=False) > _PAGE_PIXELS else "scroll"
    if table.side_by_side:
        kind += " tight"
    foot = f"<tfoot>{lines(table.footer)}" if table.footer else ""
    return f'<div class="{kind}"><table><thead>{head}<tbody>{lines(table.rows)}{foot}</table></div>'


FILE_FORMATS: dict[str, Callable[[Table], str]] = {
    "md": to_markdown,
    "tex": to_latex,
    "csv": to_csv,
}


def _spans(columns: list[Column]) -> list[tuple[str, int]]:
    return [(g, len(list(same))) for g, same in itertools.groupby(c.group for c in columns)]


def _heading(column: Column, separator: str) -> str:
    return separator.join(filter(None, (column.group, column.label)))


def _styled(entry: Entry, escape: Callable[[str], str], bold: str) -> str:
    text = bold % escape(entry.text) if entry.bold else escape(entry.text)
    return " ".join(filter(None, (text, escape(entry.detail), escape(entry.marks))))
