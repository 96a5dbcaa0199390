"""A table ready to print, in no particular format."""

from dataclasses import dataclass, field, replace
from itertools import compress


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
    side_by_side: bool = False  # its groups are read against each other, so it is never cut
    protocol: str = ""  # how its numbers were obtained, for a caption that stands without the page

    def by_group(self) -> list["Table"]:
        """Narrower tables: each group of columns with the columns that belong to none."""
        parts = []
        for group in dict.fromkeys(column.group for column in self.columns if column.group):
            kept = [column.group in ("", group) for column in self.columns]
            parts.append(
                replace(
                    self,
                    columns=list(compress(self.columns, kept)),
                    rows=[list(compress(row, kept)) for row in self.rows],
                    footer=[list(compress(row, kept)) for row in self.footer],
                )
            )
        return parts if parts and not self.side_by_side else [self]


MISSING = Entry("–", tone="muted")
BLANK = Entry("")


def number(value: float | None, spec: str = ".4f") -> Entry:
    if value is None or value != value:
        return BLANK
    return Entry(format(value, spec), fields={"": value})
