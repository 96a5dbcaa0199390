"""The points that a paper leaves open, the readings that they make, and the closest of these."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from simloss.report.agreement import comparable
from simloss.report.layout import Layout
from simloss.report.pivot import Line, Pivot
from simloss.report.results import Record, Results
from simloss.report.verdicts import over_datasets
from simloss.stats.estimates import Estimate


@dataclass(frozen=True, eq=False)
class Point:
    name: str
    passage: str  # where the paper leaves it open
    options: Mapping[str, Record]  # their settings; the first, our default, has none
    losses: list[str] = field(default_factory=list)  # that it bears on; none means all


@dataclass(frozen=True)
class Reading:
    choices: tuple[tuple[Point, str], ...] = ()  # each point with its option

    @property
    def departures(self) -> list[str]:
        return [f"{point.name}: {name}" for point, name in self.choices if point.options[name]]

    def applied(self, layout: Layout) -> Layout:
        """Without the controls. An option's key `loss` puts another loss in a column's place."""
        cells = []
        for cell in layout.cells:
            settings = dict(cell["settings"])
            for point, name in self.choices:
                if cell["loss"] in (point.losses or [cell["loss"]]):
                    settings |= point.options[name]
            if not cell["control"]:
                loss = settings.pop("loss", cell["loss"])
                cells.append(cell | {"run_loss": loss, "settings": settings})
        keys = {key for point, _ in self.choices for each in point.options.values() for key in each}
        return replace(layout, cells=cells, without=layout.without | keys, any_splits=True)

    def __str__(self) -> str:
        return ", ".join(self.departures) or "as printed"


@dataclass(frozen=True)
class Readings:
    """The list of readings and the rule that picks one, both fixed before any is run."""

    points: list[Point]
    table: str  # the key of the table that is searched, in its first metric
    datasets: list[str]  # its rows that take part
    conditions: list[str]
    columns: list[str]  # by label
    check: list[str]  # the tables on which the closest reading is then run
    crossed: bool  # every combination of options, or one departure at a time
    tie: float  # readings this near to the closest are as close, and the fewest departures win
    splits: int | None  # a cap, for the search and the check

    def all(self) -> list[Reading]:
        """The default first."""
        options = ([(point, name) for name in point.options] for point in self.points)
        every = map(Reading, itertools.product(*options))
        return [reading for reading in every if self.crossed or len(reading.departures) < 2]

    def searched_part(self, layout: Layout) -> Layout:
        cells = [
            cell
            for cell in layout.cells
            if cell["dataset"] in self.datasets
            and cell["method"] in self.columns
            and cell["condition_name"] in self.conditions
        ]
        published = layout.published[layout.published["row"].isin({c["row"] for c in cells})]
        return replace(layout, cells=cells, metrics=layout.metrics[:1], published=published)


@dataclass(frozen=True, eq=False)
class Trial:
    """One reading on the searched cells."""

    reading: Reading
    table: Pivot
    cells: dict[tuple[str, str], Line]  # the lines of `agreement` that can be compared

    def distance(self, column: str | None = None) -> float:
        """The mean size of the differences from the published numbers."""
        gaps = [line.gap for line in self.cells.values() if column in (None, line.column)]
        return float(np.mean(gaps)) if gaps else np.nan

    def gain(self, column: str) -> Estimate | None:
        """The mean over the searched rows, or the single one's own."""
        table, metric = self.table, self.table.results.measure(self.table.metrics[0])
        cells = (cell for cell in table.filled if cell.column == column and cell.counts)
        gains = [gain for cell in cells if (gain := table.gain(cell, metric.name))]
        if len(gains) > 1:
            return over_datasets((gain.mean for gain in gains), metric)
        return next(iter(gains), None)


@dataclass(frozen=True)
class Search:
    readings: Readings
    trials: list[Trial]  # those that have every cell that the default has, the closest first
    incomplete: list[Trial]

    @classmethod
    def of(cls, layout: Layout, readings: Readings, results: Results) -> "Search":
        part, trials = readings.searched_part(layout), []
        for reading in readings.all():
            read = reading.applied(part)
            table = read.beside_published(read.fill(results, readings.splits))
            trials.append(Trial(reading, table, comparable(table)))
            if not trials[0].cells:  # no other can be held against the default
                break
        complete = [t for t in trials if t.cells and t.cells.keys() == trials[0].cells.keys()]
        incomplete = [trial for trial in trials if trial not in complete]
        return cls(readings, sorted(complete, key=Trial.distance), incomplete)

    @property
    def closest(self) -> Reading | None:
        """None until there are two readings to choose from."""
        if len(self.trials) < 2:
            return None
        reach = self.trials[0].distance() + self.readings.tie
        near = (trial for trial in self.trials if trial.distance() <= reach)
        return min(near, key=lambda trial: len(trial.reading.departures)).reading
