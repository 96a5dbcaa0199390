"""The views that a description can ask for, and the block of the page that they make."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from simloss.old_report import methods, metric_table, wide_tables
from simloss.old_report.evidence import Evidence
from simloss.old_report.figures import comparisons, diagnostics, training
from simloss.old_report.figures.style import Picture
from simloss.old_report.grid import Grid
from simloss.old_report.table import Table
from simloss.store.run import Cell

# A view gives a grid's tables or pictures of one kind, or nothing if they would be empty.
View = Callable[[Grid, Evidence], Iterable[Table | Picture]]
VIEWS: dict[str, View] = {
    "scores": wide_tables.scores_table,
    "published": wide_tables.published_table,
    "gains": wide_tables.gains_table,
    "metrics": metric_table.metrics_table,
    "ranks": comparisons.cd_pictures,
    "wins": comparisons.wins_pictures,
    "bars": comparisons.bar_pictures,
    "intervals": comparisons.interval_pictures,
    "curves": training.curve_pictures,
    "search": diagnostics.search_pictures,
    "reliability": diagnostics.reliability_pictures,
    "tsne": training.tsne_pictures,
    "samples": training.sample_pictures,
}


@dataclass(frozen=True)
class Exhibit:
    name: str
    title: str
    part: str
    protocol: str
    origin: str
    command: str
    items: list[Table | Picture] = field(default_factory=list)  # none if nothing was run
    progress: str = ""  # how much of it was run, if not all
    methods: str = ""  # a paragraph


@dataclass(frozen=True)
class Part:
    """A chapter of the page."""

    name: str
    title: str
    exhibits: list[Exhibit]
    lead: str = ""
    findings: list[str] = field(default_factory=list)  # they open the page
    cells: frozenset[Cell] = frozenset()  # the stored runs that it shows
    names: frozenset[str] = frozenset()  # of its losses and data sets, which a user may label


def exhibit(
    grid: Grid,
    evidence: Evidence,
    own_views: Mapping[str, View] | None = None,
    skipped: Collection[str] = (),
) -> Exhibit:
    """The grid's views in the description's order; `own_views` are its paper's."""
    description, views = grid.description, {**VIEWS, **(own_views or {})}
    shown = [name for name in description.views if name not in skipped and grid.filled_rows]
    items = [item for name in shown for item in views[name](grid, evidence)]
    protocol = methods.protocol_sentence(grid) if items else ""
    items = [replace(i, protocol=protocol) if isinstance(i, Table) else i for i in items]
    size = len(grid.rows) * len(grid.columns)
    return Exhibit(
        description.name,
        description.full_title,
        description.part,
        description.protocol,
        grid.origin,
        description.command,
        items,
        progress=f"{len(grid.results)} of {size} cells" if len(grid.results) < size else "",
        methods=methods.paragraph(grid) if items else "",
    )
