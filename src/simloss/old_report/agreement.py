"""Whether a result agrees with the number that its paper prints."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from simloss.metrics import measure
from simloss.old_report.descriptions import Heading, Published
from simloss.old_report.evidence import Result
from simloss.old_report.grid import Grid
from simloss.old_report.names import listed
from simloss.stats.estimates import estimate

REPRODUCED, UNDER_READING = "reproduced", "reproduced under the reading"
DIFFERS, INCOMPARABLE, NOT_RUN = "differs", "not comparable", "not run"
STATUSES = (REPRODUCED, UNDER_READING, DIFFERS, INCOMPARABLE, NOT_RUN)
TONES = dict(zip(STATUSES, ("good", "same", "bad", "muted", "muted"), strict=True))
RULE = (
    "Reproduced means within the larger of 0.01 (1% for MSE and the distances) and two corrected "
    "standard errors."
)


@dataclass(frozen=True)
class Agreement:
    published: Published
    ours: float
    tolerance: float
    status: str
    reasons: tuple[str, ...] = ()  # why it is not comparable
    gap: float = math.nan  # the difference's size, as a share of the number where gains are
    baseline_matches: bool = False  # whether our baseline's run would reproduce this cell too
    under_reading: "Agreement | None" = None  # where the paper's closest reading is another run

    @property
    def difference(self) -> float:
        return self.ours - self.published.value

    @property
    def comparable(self) -> bool:
        return self.status not in (INCOMPARABLE, NOT_RUN)


def agreement(grid: Grid, row: Heading, column: Heading, metric: str) -> Agreement | None:
    """As printed, or else under the one reading that serves the whole paper."""
    found, other = direct(grid, row, column, metric), grid.alternative
    if found is None or other is None or not found.comparable:
        return found
    if other.description.cell(row, column) == grid.description.cell(row, column):
        return found
    if (read := direct(other, row, column, metric)) is None or not read.comparable:
        return found
    rescued = (found.status, read.status) == (DIFFERS, REPRODUCED)
    return replace(found, status=UNDER_READING if rescued else found.status, under_reading=read)


def direct(grid: Grid, row: Heading, column: Heading, metric: str) -> Agreement | None:
    """Of the grid's own run. None where the paper prints no number."""
    description = grid.description
    if (printed := description.published.get((row, column, metric))) is None:
        return None
    result = grid.get(row, column)
    if result is None or result.sample(metric) is None:
        return Agreement(printed, math.nan, math.nan, NOT_RUN)
    reasons = [
        *grid.objections(row, column).values(),
        column.incomparable,
        "other hardware" * (metric == "seconds"),
        f"protocol={description.protocol}" * (description.protocol != description.paper_protocol),
    ]
    if any(reasons):
        why = tuple(filter(None, reasons))
        return Agreement(printed, result.mean(metric), math.nan, INCOMPARABLE, why)
    found = _compare(result, printed, metric)
    if not column.baseline and (pair := grid.admissible(row, column, grid.baseline_of(column))):
        matches = _compare(pair[1], printed, metric).status == REPRODUCED
        return replace(found, baseline_matches=matches)
    return found


def _compare(result: Result, printed: Published, metric: str) -> Agreement:
    sample = result.sample(metric)
    ours = estimate([] if sample is None else sample, test_to_train=result.overlap)
    unit = (abs(printed.value) or 1) if measure(metric).relative else 1
    margin, difference = measure(metric).margin * unit, abs(ours.mean - printed.value)
    tolerance = max(margin, 2 * ours.error) if math.isfinite(ours.error) else margin
    status = REPRODUCED if round(difference, 10) <= tolerance else DIFFERS
    return Agreement(printed, ours.mean, tolerance, status, gap=difference / unit)


def agreements(grid: Grid) -> Iterator[tuple[Heading, Heading, str, Agreement]]:
    for row in grid.rows:
        for metric in grid.description.metrics:
            for column in grid.contenders:
                if found := agreement(grid, row, column, metric):
                    yield row, column, metric, found


def tally(grid: Grid) -> Counter[str]:
    return Counter(found.status for *_, found in agreements(grid))


def matched_by_baseline(grid: Grid) -> tuple[int, int]:
    """Of the other methods' reproduced cells, how many our baseline's run matches too."""
    cells = [
        found.baseline_matches
        for _, column, _, found in agreements(grid)
        if grid.baseline and not column.baseline and found.status in (REPRODUCED, UNDER_READING)
    ]
    return sum(cells), len(cells)


def reasons(grid: Grid) -> str:
    return listed(reason for *_, found in agreements(grid) for reason in found.reasons)


def spell_tally(counts: Counter[str]) -> str:
    return ", ".join(f"{status} {counts[status]:,}" for status in STATUSES if counts[status])


def published_grids(grids: Iterable[Grid]) -> list[Grid]:
    """Without the tables that only repeat another's numbers."""
    return [
        grid
        for grid in grids
        if any(
            each.details["table"] == (grid.description.number or grid.description.name)
            for each in grid.description.published.values()
        )
    ]


def compared(grids: Iterable[Grid]) -> list[Agreement]:
    """The comparable cells in each table's first metric."""
    return [
        found
        for grid in published_grids(grids)
        for *_, metric, found in agreements(grid)
        if found.comparable and metric == grid.description.metrics[0]
    ]


def share(cells: Sequence[Agreement]) -> str:
    return f"{sum(found.status == REPRODUCED for found in cells)} of {len(cells)}"
