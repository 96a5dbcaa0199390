"""Tables for the terminal, and as Markdown, CSV and HTML. Text always stays text."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import jinja2
import pandas as pd
from tabulate import SEPARATING_LINE, tabulate

from simloss.report.table import Column, Entry, Table
from simloss.text import spreadsheet_safe

SCREEN = 120  # columns of a terminal
FOLDER = Path(__file__).with_name("templates")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDER),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def printable(text: str) -> str:
    """One line without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def wrapped_lines(sentences: Iterable[str]) -> list[str]:
    """For the terminal, with a hanging indent."""
    return [textwrap.fill(printable(each), SCREEN, subsequent_indent="  ") for each in sentences]


def to_terminal(table: Table) -> str:
    blocks = [block for part in table.by_group() for block in _terminal_blocks(part)]
    starred = any(entry.bold for row in table.rows for entry in row)
    notes = filter(None, ["* The best." if starred else "", table.caption, *table.notes])
    parts = [wrapped_lines([table.title]), *blocks, wrapped_lines(notes)]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _terminal_blocks(table: Table) -> Iterator[list[str]]:
    """As many columns as fit the screen, each time after those that name the rows."""
    names = 1 + len([*itertools.takewhile(lambda column: column.left, table.columns[1:])])
    shown = list(range(names))
    for index in range(names, len(table.columns)):
        if shown[names:] and max(map(len, _terminal_block(table, [*shown, index]))) > SCREEN:
            yield _terminal_block(table, shown)
            del shown[names:]
        shown.append(index)
    yield _terminal_block(table, shown)


def _terminal_block(whole: Table, indices: list[int]) -> list[str]:
    def texts(column: Column, *entries: Entry) -> list[str]:
        marks = ["*" * entry.bold + entry.marks for entry in entries]
        room = 0 if column.left else max(map(len, marks), default=0)  # keeps the digits aligned
        return [
            printable(f"{entry.text} {entry.detail}".strip()) + mark.ljust(room)
            for entry, mark in zip(entries, marks, strict=True)
        ]

    table = whole.with_columns(indices)
    labels = [Entry(column.label) for column in table.columns]
    header, *rows = zip(*map(texts, table.columns, labels, *table.rows, *table.footer), strict=True)
    body, footer = rows[: len(table.rows)], rows[len(table.rows) :]
    top, *lines, _ = tabulate(
        [header, SEPARATING_LINE, *body, *([SEPARATING_LINE, *footer] if footer else [])],
        colalign=["left" if column.left else "right" for column in table.columns],
        disable_numparse=True,
        preserve_whitespace=True,
    ).splitlines()
    rules, above = iter(top.split()), ""  # tabulate has no header that spans columns
    for group, _, count in spans(table.columns):
        width = len("  ".join(itertools.islice(rules, count)))
        above += (f" {printable(group)} ".center(width, "-") if group else " " * width) + "  "
    return [above.rstrip(), *lines] if above.strip() else lines


def markdown_text(text: str) -> str:
    # An underscore inside a word is plain text, and so is a bracket that opens no link.
    special = r"[\\`*|<>&$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])"
    return re.sub(special, r"\\\g<0>", printable(text))


def to_markdown(table: Table) -> str:
    return TEMPLATES.get_template("table.md").render(table=table, text=markdown_text)


def to_csv(table: Table) -> str:
    """The body alone, with numbers in columns of their own."""
    parts = []
    for index, column in enumerate(table.columns):
        part = pd.DataFrame([_record(row[index]) for row in table.rows], dtype=object)
        part = part.reindex(columns=list(part) or [""])
        names = [" ".join(filter(None, (column.group, column.label, name))) for name in part]
        parts.append(part.set_axis(names, axis="columns"))
    return numbers_to_csv(pd.concat(parts, axis="columns")) if parts else ""


def numbers_to_csv(numbers: pd.DataFrame) -> str:
    spelt = numbers.astype(object).map(_csv_value, na_action="ignore").rename(columns=_csv_value)
    return str(spelt.to_csv(index=False, lineterminator="\n"))


def _csv_value(value: object) -> str:
    return f"{value:.8g}" if isinstance(value, float) else spreadsheet_safe(printable(str(value)))


def _record(entry: Entry) -> dict[str, float | str]:
    text = "" if entry.text == "–" else f"{entry.text} {entry.detail}".strip()
    record = entry.fields or ({"": text} if text else {})
    return {**record, "marks": entry.marks} if entry.marks else record


def to_html(table: Table) -> str:
    return TEMPLATES.get_template("table.html").render(table=table, spans=spans)


def spans(columns: list[Column]) -> list[tuple[str, int, int]]:
    """Each run of columns in one group: the group, its first column's index and their number."""
    runs = itertools.groupby(range(len(columns)), lambda index: columns[index].group)
    return [(group, next(indices), 1 + len([*indices])) for group, indices in runs]
