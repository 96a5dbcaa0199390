"""A table ready to print, in no particular format."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from simloss.metrics import digits_or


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
    protocol: str = ""  # how its numbers were obtained, for a caption that stands without the page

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
