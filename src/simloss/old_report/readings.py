"""The points on which a paper is silent or ambiguous, and the readings that their options make."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from simloss.store.run import Cell, parse_variant, spell_variant


@dataclass(frozen=True, eq=False)
class Point:
    name: str
    passage: str  # where the paper leaves it open
    options: Mapping[str, Mapping[str, str]]  # their settings; the first, our default, has none
    losses: list[str] = field(default_factory=list)  # that it bears on; none means all

    @property
    def default(self) -> str:
        return next(iter(self.options))


@dataclass(frozen=True)
class Reading:
    choices: tuple[tuple[Point, str], ...] = ()  # each point with its option

    @property
    def departures(self) -> list[str]:
        return [f"{point.name}: {name}" for point, name in self.choices if name != point.default]

    @property
    def keys(self) -> set[str]:
        """The settings that tell its runs from another reading's."""
        options = (each for point, _ in self.choices for each in point.options.values())
        return {key for settings in options for key in settings} - {"loss"}

    def settings(self, loss: str) -> dict[str, str]:
        """For one column. The key `loss` puts another loss in its place."""
        return {
            key: value
            for point, name in self.choices
            if loss in (point.losses or [loss])
            for key, value in point.options[name].items()
        }

    def in_words(self, wordings: Mapping[str, str]) -> str:
        """Its departures, for a reader who does not know the points."""
        return " and ".join(wordings.get(each, each) for each in self.departures)

    def __str__(self) -> str:
        return ", ".join(self.departures) or "as printed"


@dataclass(frozen=True)
class Readings:
    """The list of readings and the rule that picks one, both fixed before any is run."""

    points: list[Point]
    table: str  # the key of the table that is searched, in its first metric
    datasets: list[str]  # its rows that take part
    columns: list[str]  # by label
    check: list[str]  # the tables on which the closest reading is then run
    crossed: bool  # every combination of options, or one departure at a time
    tie: float  # readings this near to the closest are as close, and the fewest departures win
    splits: int | None  # a cap, for the search and the check

    def shortened(self, cell: Cell) -> Cell:
        """As it is run for a reading alone."""
        cap = {"protocol.splits": str(self.splits)} if self.splits else {}
        return replace(cell, variant=spell_variant(parse_variant(cell.variant) | cap))

    def all(self) -> list[Reading]:
        """The default first."""
        options = ([(point, name) for name in point.options] for point in self.points)
        every = map(Reading, itertools.product(*options))
        return [reading for reading in every if self.crossed or len(reading.departures) < 2]
