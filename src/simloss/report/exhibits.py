"""The views that a description can ask for, and the block of the page that they make."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from simloss.report.evidence import Evidence
from simloss.report.figures import comparisons, training
from simloss.report.figures.style import Picture
from simloss.report.grid import Grid
from simloss.report.table import Table
from simloss.report.tables import facts, listing, wide

TABLES: dict[str, Callable[[Grid], Table | None]] = {
    "scores": wide.scores_table,
    "published": wide.published_table,
    "gains": wide.gains_table,
    "listing": listing.listing_table,
    "datasets": facts.datasets_table,
    "quoted": facts.quoted_table,
}
PICTURES: dict[str, Callable[[Grid, Evidence], Iterable[Picture]]] = {
    "ranks": comparisons.cd_pictures,
    "wins": comparisons.wins_pictures,
    "bars": comparisons.bar_pictures,
    "intervals": comparisons.interval_pictures,
    "curves": training.curve_pictures,
    "tsne": training.tsne_pictures,
    "depth": training.depth_pictures,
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


def exhibit(grid: Grid, evidence: Evidence, views: Collection[str] | None = None) -> Exhibit:
    """The grid's views in the description's order; `views` keeps only some."""
    description = grid.description
    items: list[Table | Picture] = []
    for view in description.views if grid.filled_rows else ():
        if views is not None and view not in views:
            continue
        if view not in TABLES:
            items += PICTURES[view](grid, evidence)
        elif table := TABLES[view](grid):
            items.append(table)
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
    )
