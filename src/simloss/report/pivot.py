"""Runs laid out with a row for each data set and a column for each method."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from simloss.report import caveats, methods
from simloss.report.names import listed
from simloss.report.results import Record, Results, grouped
from simloss.report.table import Row, Table
from simloss.report.verdicts import gain
from simloss.stats.estimates import Estimate
from simloss.text import counted

Line = Any  # of `cells`, as a named tuple

# The columns of `cells`, with their defaults.
CELLS: Record = {
    "row": "",  # its title, which no other row has
    "number": "",  # of the row in its paper
    "dataset": "",
    "data": "",  # the row's title without its condition
    "condition": "",  # its label
    "independent": True,  # whether the row counts in tests over data sets
    "column": "",  # the method's label with its group, which no other column has
    "method": "",
    "group": "",
    "model": "",
    "loss": "",
    "baseline": "",  # the column that its gain is measured from
    "control": False,  # shown, but not ranked
    "prefix": "",  # of the stored metric's name
    "run": "",  # empty if there is none
    "splits": 0,  # how many of the run's splits take part
    "changed": "",  # the run's settings that its place does not ask for
    "counts": True,  # whether the run may enter a verdict on a paper
    "wanted": None,  # the `Cell` that a paper asks for
    "incomparable": "",  # why it cannot be held against the published number
}


def cells_frame(lines: Iterable[Record]) -> pd.DataFrame:
    rows = [[line.get(name, usual) for name, usual in CELLS.items()] for line in lines]
    return pd.DataFrame(rows, columns=list(CELLS), dtype=object)


@dataclass(frozen=True, eq=False)
class Pivot:
    """`cells` has a line for each row and column, which names its run in `results`."""

    name: str
    title: str
    protocol: str
    metrics: list[str]
    cells: pd.DataFrame
    results: Results
    views: Mapping[str, str] = field(default_factory=dict)  # with the paper's name for each
    notes: list[str] = field(default_factory=list)
    command: str = ""
    champion: str = ""  # the loss whose significant wins are marked
    method: str = ""  # the paper's name for the model: NN gives NN, NN_I, NN_G, ...
    paper: str = ""
    number: str = ""  # of the table in its paper
    agreement: pd.DataFrame = field(default_factory=pd.DataFrame)  # see agreement.py
    reading: str = ""  # the one under which `agreement` tries the cells again

    @cached_property
    def at(self) -> dict[tuple[str, str], Line]:
        lines: Any = self.cells.itertuples(index=False)
        return {(cell.row, cell.column): cell for cell in lines}

    @cached_property
    def by_row(self) -> dict[str, list[Line]]:
        return grouped(self.at.values(), lambda cell: cell.row)

    @property
    def rows(self) -> list[Line]:
        """The first cell of each."""
        return [cells[0] for cells in self.by_row.values()]

    @property
    def columns(self) -> list[Line]:
        return next(iter(self.by_row.values()), [])

    @property
    def contenders(self) -> list[Line]:
        return [column for column in self.columns if not column.control]

    @cached_property
    def filled(self) -> list[Line]:
        """The contenders' cells that have a run."""
        return [cell for cell in self.at.values() if cell.run and not cell.control]

    @cached_property
    def runs(self) -> list[Record]:
        """Those cells' lines of `runs`, under this table's names."""
        return [self.results[c.run] | {"title": c.row, "label": c.column} for c in self.filled]

    @cached_property
    def stored_metrics(self) -> set[str]:
        return {name for cell in self.filled for name in self.results.fits(cell.run)}

    @property
    def full_title(self) -> str:
        numbered = f"{self.paper} Table {self.number}" if self.number else ""
        return ". ".join(filter(None, (numbered, self.title)))

    @cached_property
    def caption(self) -> str:
        return methods.caption(self.runs)

    @cached_property
    def setting(self) -> str:
        """To follow a title: the protocol, and the marks of the runs in a few words."""
        found = [f"{mark} {text}" for c in self.filled for mark, text in self.marks(c).items()]
        found += [f"{c.method} {failure}" for c in self.filled if (failure := self.failure(c))]
        return f"({self.protocol})" + (f" [{listed(found, 4)}]" if found else "")

    def mean(self, cell: Line, metric: str) -> float:
        return self.results.mean(cell.run, cell.prefix + metric, cell.splits)

    def gain(self, cell: Line, metric: str, against: str | None = None) -> Estimate | None:
        """Over the column `against`, or else over the cell's baseline."""
        other = self.at.get((cell.row, against or cell.baseline))
        splits = min(cell.splits, other.splits) if other else 0
        return gain(self.results, cell.run, other.run, metric, splits=splits) if other else None

    def complete_scores(self, metric: str) -> pd.DataFrame:
        """The contenders' means, on the independent rows that have them all."""
        means: dict[str, dict[str, float]] = defaultdict(dict)
        for cell in self.at.values():
            if cell.independent and not cell.control:
                means[cell.column][cell.row] = self.mean(cell, metric)
        return pd.DataFrame(means, dtype=float).dropna(axis="columns", how="all").dropna()

    def is_best(self, cell: Line, metric: str) -> bool:
        """In its row and group. Ties at the printed precision are all best."""
        record = self.results.measure(metric)
        rivals = (c for c in self.by_row[cell.row] if c.group == cell.group and not c.control)
        means = {c.column: round(self.mean(c, metric), record.digits) for c in rivals}
        known = [mean for mean in means.values() if math.isfinite(mean)]
        pick = max if record.higher_is_better else min
        return record.ranked and len(known) > 1 and means.get(cell.column) == pick(known)

    def failure(self, cell: Line) -> str:
        if not (cell.run and self.results[cell.run]["failure"]):
            return ""
        return "diverged" if self.results[cell.run]["diverged"] else "failed"

    def marks(self, cell: Line) -> dict[str, str]:
        found = caveats.marks(self.results[cell.run]) if cell.run else {}
        return found | ({caveats.CHANGED: cell.changed} if cell.changed else {})

    @cached_property
    def row_marks(self) -> dict[str, str]:
        """The marks that every run of a row carries."""
        found = {}
        for row, cells in self.by_row.items():
            marks = [self.marks(cell) for cell in cells if cell.run]
            shared = [mark for mark in next(iter(marks), {}) if all(mark in m for m in marks)]
            idle = {self.results[c.run]["one_class"] for c in cells if c.run and not c.control}
            found[row] = "".join(shared) + (caveats.ONE_CLASS if idle == {True} else "")
        return found

    def own_marks(self, cell: Line) -> str:
        return "".join(mark for mark in self.marks(cell) if mark not in self.row_marks[cell.row])

    def marked(self, row: str) -> str:
        """For a figure, which cannot mark single runs: a row's title with any run's marks."""
        marks = (m for cell in self.by_row[row] if not cell.control for m in self.marks(cell))
        return row + "".join(dict.fromkeys(marks))

    @property
    def colours(self) -> dict[str, str]:
        """What `style.colours` takes."""
        return {c.method: c.model if c.loss == "standard" else c.loss for c in self.columns}

    def table(
        self, suffix: str, subtitle: str, rows: Sequence[Row], notes: list[str], **rest: Any
    ) -> Table:
        """With this pivot's name, title and caption, and with what the caption leaves out."""
        notes = [*notes, *self.notes]
        if changes := [cell.changed for cell in self.at.values() if cell.changed]:
            notes.append(f"{caveats.CHANGED} Settings off their defaults: {listed(changes)}.")
        if gaps := [cell.row for cell in self.at.values() if not cell.run]:
            notes.append(f"– Not run: {counted(len(gaps), 'cell')}, on {listed(gaps)}.")
        title = f"{self.full_title}{subtitle} {self.setting}"
        return Table.of(self.name + suffix, title, rows, notes=notes, caption=self.caption, **rest)
