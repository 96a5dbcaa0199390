"""How a paper's numbers fare under each reading, and the reading that comes closest to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from simloss.old_report import agreement
from simloss.old_report.descriptions import Description, Heading
from simloss.old_report.evidence import Result
from simloss.old_report.grid import Grid, fill
from simloss.old_report.lazy import Lazy
from simloss.old_report.readings import Reading, Readings


def under(table: Description, reading: Reading) -> Description:
    columns = [column for column in table.columns if not column.control]
    return replace(table, reading=reading, columns=columns)


def searched_part(table: Description, readings: Readings) -> Description:
    return replace(
        table,
        rows=[row for row in table.rows if row.dataset in readings.datasets],
        columns=[column for column in table.columns if column.label in readings.columns],
        metrics=table.metrics[:1],
    )


def _first_splits(grid: Grid, count: int | None) -> Grid:
    return replace(grid, results={at: run.first_splits(count) for at, run in grid.results.items()})


def grids_under(
    tables: Mapping[str, Description], reading: Reading, results: list[Result]
) -> Mapping[str, Grid]:
    return Lazy(tables, lambda key: fill(under(tables[key], reading), results))


@dataclass(frozen=True)
class Trial:
    """One reading on the searched cells."""

    reading: Reading
    grid: Grid
    cells: dict[tuple[Heading, Heading], agreement.Agreement]  # those that can be compared

    def distance(self, column: Heading | None = None) -> float:
        """The mean size of the differences from the published numbers."""
        gaps = [each.gap for (_, c), each in self.cells.items() if column in (None, c)]
        return float(np.mean(gaps)) if gaps else np.nan


@dataclass(frozen=True)
class Search:
    readings: Readings
    trials: list[Trial]  # those that have every cell that the default has, the closest first
    incomplete: list[Trial]

    @property
    def closest(self) -> Reading | None:
        """None until there are two readings to choose from."""
        if len(self.trials) < 2:
            return None
        reach = self.trials[0].distance() + self.readings.tie
        near = (trial for trial in self.trials if trial.distance() <= reach)
        return min(near, key=lambda trial: len(trial.reading.departures)).reading


def search(table: Description, readings: Readings, results: list[Result]) -> Search:
    part, trials = searched_part(table, readings), []
    results = [result for result in results if result.cell.dataset in readings.datasets]
    for reading in readings.all():
        grid = _first_splits(fill(under(part, reading), results), readings.splits)
        found = agreement.agreements(grid)
        cells = {(row, column): each for row, column, _, each in found if each.comparable}
        trials.append(Trial(reading, grid, cells))
    wanted = trials[0].cells.keys()
    complete = [trial for trial in trials if wanted and trial.cells.keys() == wanted]
    incomplete = [trial for trial in trials if not wanted or trial.cells.keys() != wanted]
    return Search(readings, sorted(complete, key=Trial.distance), incomplete)
