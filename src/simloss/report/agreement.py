"""Whether a result agrees with the number that its paper prints."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from simloss.metrics import measure
from simloss.report.descriptions import Heading, Published
from simloss.report.grid import Grid
from simloss.report.names import listed
from simloss.stats.estimates import estimate

REPRODUCED, DIFFERS, INCOMPARABLE, NOT_RUN = "reproduced", "differs", "not comparable", "not run"
STATUSES = (REPRODUCED, DIFFERS, INCOMPARABLE, NOT_RUN)
TONES = {REPRODUCED: "good", DIFFERS: "bad", INCOMPARABLE: "muted", NOT_RUN: "muted"}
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

    @property
    def difference(self) -> float:
        return self.ours - self.published.value


def agreement(grid: Grid, row: Heading, column: Heading, metric: str) -> Agreement | None:
    """None where the paper prints no number."""
    description = grid.description
    if (printed := description.published.get((row, column, metric))) is None:
        return None
    result = grid.get(row, column)
    sample = result.sample(metric) if result else None
    if result is None or sample is None:
        return Agreement(printed, math.nan, math.nan, NOT_RUN)
    ours = estimate(sample, test_to_train=result.overlap)
    reasons = [
        *grid.caveats(row, column).values(),
        column.incomparable,
        "other hardware" * (metric == "seconds"),
        f"protocol={description.protocol}" * (description.protocol != description.paper_protocol),
    ]
    if any(reasons):
        return Agreement(printed, ours.mean, math.nan, INCOMPARABLE, tuple(filter(None, reasons)))
    margin = measure(metric).margin * (abs(printed.value) if measure(metric).relative else 1)
    tolerance = max(margin, 2 * ours.error) if math.isfinite(ours.error) else margin
    close = round(abs(ours.mean - printed.value), 10) <= tolerance
    return Agreement(printed, ours.mean, tolerance, REPRODUCED if close else DIFFERS)


def agreements(grid: Grid) -> Iterator[tuple[Heading, Heading, str, Agreement]]:
    for row in grid.rows:
        for metric in grid.description.metrics:
            for column in grid.columns:
                if found := agreement(grid, row, column, metric):
                    yield row, column, metric, found


def tally(grid: Grid) -> Counter[str]:
    return Counter(found.status for *_, found in agreements(grid))


def reasons(grid: Grid) -> str:
    return listed(reason for *_, found in agreements(grid) for reason in found.reasons)


def spell_tally(counts: Counter[str]) -> str:
    return ", ".join(f"{status} {counts[status]:,}" for status in STATUSES if counts[status])


def compared(grids: Iterable[Grid], *losses: str) -> list[Agreement]:
    """The comparable cells in each table's first metric, of these losses or of all."""
    return [
        found
        for grid in grids
        for _, column, metric, found in agreements(grid)
        if found.status in (REPRODUCED, DIFFERS)
        and metric == grid.description.metrics[0]
        and (not losses or column.loss in losses)
    ]


def share(cells: list[Agreement]) -> str:
    return f"{sum(found.status == REPRODUCED for found in cells)} of {len(cells)}"
