"""A table's description: which runs it holds, what its paper prints, and how it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from simloss.old_report.names import built_in
from simloss.old_report.readings import Reading
from simloss.store.run import Cell, parse_variant, spell_variant

STANDARD_LOSSES = tuple(built_in("", "standard_losses").values())


@dataclass(frozen=True)
class Heading:
    """A row or a column: the part of a cell that it decides, and its label."""

    dataset: str = ""
    model: str = ""
    loss: str = ""
    protocol: str = ""
    variant: str = ""
    label: str = ""
    group: str = ""
    baseline: bool = False  # what gains are measured from
    against: "Heading | None" = None  # this column's own baseline, where that is another
    control: bool = False  # shown, but not ranked
    prefix: str = ""  # of the stored metric's name
    incomparable: str = ""  # why it cannot be held against the published number
    number: str = ""  # of the row in its paper
    misnamed: str = ""  # the paper's name for the row, where we infer that it is other data
    title: str = ""  # the user's own name for it

    @property
    def full_label(self) -> str:
        """Tells a column from its like in another block."""
        return f"{self.label} ({self.group})" if self.group else self.label


@dataclass(frozen=True)
class Published:
    value: float
    details: Mapping[str, str]  # its line in published.csv


@dataclass(frozen=True)
class Description:
    name: str
    title: str
    part: str  # of the page: own, audit, or a paper's
    protocol: str
    rows: list[Heading]
    columns: list[Heading]
    metrics: list[str]
    views: dict[str, str]  # each view, and the paper's name for it
    command: str
    model: str = ""
    paper: str = ""
    paper_protocol: str = ""
    number: str = ""  # of the table in its paper
    # By row, column and metric
    published: Mapping[tuple[Heading, Heading, str], Published] = field(default_factory=dict)
    without: list[str] = field(default_factory=list)  # settings that make a run another table's
    champion: str = ""  # the loss whose significant wins are marked
    method: str = ""  # the paper's name for the model: NN gives NN, NN_I, NN_G, ...
    experiments: list[str] = field(default_factory=list)  # the sweeps that end by printing it
    notes: list[str] = field(default_factory=list)
    reading: Reading | None = None  # changes the runs that stand in its cells

    @property
    def full_title(self) -> str:
        numbered = f"{self.paper} Table {self.number}" if self.number else ""
        return ". ".join(filter(None, (numbered, self.title)))

    def cell(self, row: Heading, column: Heading) -> Cell:
        """The run that belongs where the two meet."""
        settings = parse_variant(row.variant) | parse_variant(column.variant)
        settings |= self.reading.settings(column.loss) if self.reading else {}
        return Cell(
            dataset=row.dataset,
            model=column.model or row.model or self.model,
            loss=settings.pop("loss", column.loss),
            protocol=column.protocol or self.protocol,
            budget="full",
            variant=spell_variant(settings),
        )
