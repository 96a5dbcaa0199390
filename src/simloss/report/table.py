"""A table ready to print, in no particular format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from simloss.metrics import digits_or

# By heading, which is a label or (group, label): an Entry, a text, a count or a score.
Row = dict[Any, Any]


@dataclass(frozen=True)
class Entry:
    text: str
    detail: str = ""  # follows the text, less prominently
    marks: str = ""  # explained in the table's notes
    bold: bool = False
    tone: str = ""  # good, bad, same or muted; a colour that only repeats what the text says
    # What CSV holds in place of the text: one column for each name
    fields: dict[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Column:
    label: str
    group: str = ""
    left: bool = False  # words are set to the left, numbers to the right


@dataclass(frozen=True)
class Table:
    name: str  # the stem of its files
    title: str
    columns: list[Column]
    rows: list[list[Entry]]
    footer: list[list[Entry]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    side_by_side: bool = False  # its groups are read against each other, so they stay together
    caption: str = ""  # how its numbers were obtained, and what weakens them

    @classmethod
    def of(
        cls, name: str, title: str, rows: Sequence[Row], footer: Sequence[Row] = (), **rest: Any
    ) -> "Table":
        """The columns are the rows' headings in their order. What a row lacks is blank."""
        headings = list(dict.fromkeys(heading for row in (*rows, *footer) for heading in row))
        lines = [[_entry(row.get(heading)) for heading in headings] for row in (*rows, *footer)]
        columns = []
        for heading, *entries in zip(headings, *lines, strict=True):
            group, label = heading if isinstance(heading, tuple) else ("", heading)
            is_words = not any(entry.fields or entry == MISSING for entry in entries)
            columns.append(Column(label, group, left=is_words))
        return cls(name, title, columns, lines[: len(rows)], lines[len(rows) :], **rest)

    def with_columns(self, indices: Sequence[int]) -> "Table":
        return replace(
            self,
            columns=[self.columns[index] for index in indices],
            rows=[[row[index] for index in indices] for row in self.rows],
            footer=[[row[index] for index in indices] for row in self.footer],
        )

    def by_group(self) -> list["Table"]:
        """Narrower tables: each group of columns with the columns that belong to none."""
        parts = [
            self.with_columns([i for i, c in enumerate(self.columns) if c.group in ("", group)])
            for group in dict.fromkeys(column.group for column in self.columns if column.group)
        ]
        return parts if parts and not self.side_by_side else [self]


MISSING = Entry("–", tone="muted")
BLANK = Entry("")


def number(value: float | None, spec: str = "") -> Entry:
    """Without a format, it is printed as a score."""
    if value is None or value != value:
        return BLANK
    return Entry(format(value, spec or f".{digits_or(4)}f"), fields={"": value})


def _entry(value: Entry | str | float | None) -> Entry:
    if isinstance(value, Entry | str):
        return Entry(value) if isinstance(value, str) else value
    return number(value, "d" if isinstance(value, int) else "")
