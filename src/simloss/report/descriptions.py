"""The descriptions in tables.yaml: which runs a table holds, and how they are shown."""

import functools
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from simloss.report.evidence import parse_variant, spell_variant
from simloss.report.names import loss_label
from simloss.store.run import Cell

PAPERS = {"psed": "PSED", "gl": "GL"}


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
    aside: bool = False  # a control: shown, but not ranked
    prefix: str = ""  # of the stored metric's name
    incomparable: str = ""  # why it cannot be held against the published number


@dataclass(frozen=True)
class Description:
    name: str
    title: str
    part: str  # of the page: audit, psed, gl or own
    protocol: str
    rows: list[Heading]
    columns: list[Heading]
    metrics: list[str]
    views: dict[str, str]  # each view, and the paper's name for it
    command: str
    model: str = ""
    number: int = 0  # of the table in its paper
    beside: list[int] = field(default_factory=list)  # other tables whose numbers it shows
    without: list[str] = field(default_factory=list)  # settings that make a run another table's
    dots: str = ""  # the loss whose significant wins are marked
    method: str = ""  # the paper's name for the model: NN gives NN, NN_I, NN_G, ...
    experiments: list[str] = field(default_factory=list)  # the sweeps that end by printing it
    notes: list[str] = field(default_factory=list)

    @property
    def full_title(self) -> str:
        if not self.number:
            return self.title
        return f"{PAPERS[self.part]} Table {self.number}. {self.title}"

    def cell(self, row: Heading, column: Heading) -> Cell:
        """The run that belongs where the two meet."""
        return Cell(
            dataset=row.dataset,
            model=column.model or row.model or self.model,
            loss=column.loss,
            protocol=column.protocol or self.protocol,
            budget="full",
            variant=spell_variant(parse_variant(row.variant) | parse_variant(column.variant)),
        )


@functools.cache
def descriptions() -> dict[str, Description]:
    text = (Path(__file__).parent / "tables.yaml").read_text(encoding="utf-8")
    tables = yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))["tables"]
    return {name: _describe(name, **keys) for name, keys in tables.items()}


def _describe(name: str, *, datasets: list[Any], columns: list[Any], **keys: Any) -> Description:
    rows = [
        Heading(dataset=dataset, **row)
        for row in keys.pop("rows", [{}])
        for dataset in _flat(datasets)
    ]
    headings = []
    for block in keys.pop("blocks", [{}]):
        for column in _flat(columns):
            heading = Heading(**column, group=block.get("label", ""))
            heading = replace(heading, model=block.get("model", heading.model))
            label = loss_label(heading.loss, heading.model or keys.get("model", ""))
            headings.append(replace(heading, label=heading.label or label))
    return Description(name, rows=rows, columns=headings, **keys)


def _flat(items: list[Any]) -> list[Any]:
    """YAML can nest a shared list, but cannot splice it in."""
    return [leaf for item in items for leaf in (_flat(item) if isinstance(item, list) else [item])]
