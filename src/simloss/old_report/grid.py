"""A description filled with results: which run stands in each row and column."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simloss.old_report import effects
from simloss.old_report.descriptions import Description, Heading
from simloss.old_report.evidence import Result, condition_variant, is_condition
from simloss.old_report.names import dataset_title, listed, protocol_notes
from simloss.stats.estimates import Estimate
from simloss.store.run import Cell, parse_variant
from simloss.text import counted

# The settings that say which data a run is on, and not how that is read or split
_SOURCE_KEYS = ("dataset.path", "dataset.sheet", "dataset.id", "dataset.target")
_COVERAGE = {
    "group": "Splits keep each group's rows together, so scores and intervals are for new groups",
    "time": "Splits test on successive periods, so intervals cover the variation among those "
    "periods and not a later drift",
}
_SPLITS = "protocol.splits"


@dataclass(frozen=True)
class Grid:
    description: Description
    results: dict[tuple[Heading, Heading], Result]  # by row and column
    unavailable: Mapping[str, str] = field(default_factory=dict)
    alternative: "Grid | None" = None  # the same table under its paper's closest reading

    @property
    def rows(self) -> list[Heading]:
        return self.description.rows

    @property
    def columns(self) -> list[Heading]:
        return self.description.columns

    @property
    def contenders(self) -> list[Heading]:
        return [column for column in self.columns if not column.control]

    @property
    def baseline(self) -> Heading | None:
        return next((column for column in self.columns if column.baseline), None)

    @property
    def filled_rows(self) -> list[Heading]:
        return [row for row in self.rows if any(self.get(row, c) for c in self.contenders)]

    @cached_property
    def independent_rows(self) -> list[Heading]:
        """Of a user's rows the first for each data set: a copy or a variant is no new evidence."""
        if self.description.part != "own":
            return self.filled_rows
        rows, seen = [], set[object]()
        for row in self.filled_rows:
            source = (row.dataset, *map(parse_variant(row.variant).get, _SOURCE_KEYS))
            known = {source, *(result.facts.checksum for result in self.runs_in(row))} - {""}
            rows += [row] if seen.isdisjoint(known) else []
            seen |= known
        return rows

    @property
    def condition(self) -> str:
        variants = (condition_variant(result) for result in self.results.values())
        return spell_condition(next(variants, ""))

    def runs_in(self, row: Heading) -> list[Result]:
        return [result for column in self.contenders if (result := self.get(row, column))]

    def get(self, row: Heading, column: Heading | None) -> Result | None:
        return self.results.get((row, column)) if column else None

    def mean(self, row: Heading, column: Heading, metric: str) -> float:
        result = self.get(row, column)
        return result.mean(column.prefix + metric) if result else np.nan

    def caveats(self, row: Heading, column: Heading) -> dict[str, str]:
        result = self.get(row, column)
        if result is None:
            return {}
        own = self.description.part == "own"  # its labels spell each variant
        expected = result.cell if own else self.description.cell(row, column)
        return effects.caveats(result, expected.variant)

    def objections(self, row: Heading, column: Heading) -> dict[str, str]:
        """The caveats that keep a run from counting.

        Another number of splits changes only an interval's width, unless a paper prescribes it.
        """
        found, description = self.caveats(row, column), self.description
        if found and (description.reading or description.protocol != description.paper_protocol):
            expected = description.cell(row, column).variant
            return effects.caveats(self.results[row, column], f"{expected};{_SPLITS}")
        return found

    def counts(self, row: Heading, column: Heading) -> bool:
        return (row, column) in self.results and not self.objections(row, column)

    def baseline_of(self, column: Heading) -> Heading | None:
        in_block = (c for c in self.columns if c.baseline and c.group == column.group)
        return column.against or next(in_block, None)

    def gains(self, metric: str) -> dict[tuple[Heading, Heading], Estimate]:
        """Each contender's gain over its baseline, wherever the two share their splits."""
        return {
            (row, column): gain
            for (row, column), result in self.results.items()
            if not (column.control or column.baseline)
            and (gain := effects.gain(result, self.get(row, self.baseline_of(column)), metric))
        }

    def columns_of(self, loss: str) -> list[Heading]:
        return [column for column in self.contenders if column.loss == loss]

    def admissible(
        self, row: Heading, column: Heading, rival: Heading | None
    ) -> tuple[Result, Result] | None:
        """Two runs of a row, if both may count towards a verdict."""
        if rival is None or not (self.counts(row, column) and self.counts(row, rival)):
            return None
        ours, theirs = self.results[row, column], self.results[row, rival]
        shared = min(ours.splits, theirs.splits)
        return ours.first_splits(shared), theirs.first_splits(shared)

    def marks(self, row: Heading, column: Heading) -> dict[str, str]:
        """The caveats, and staleness, which a reader must know of but which excludes nothing."""
        result = self.get(row, column)
        stale = {effects.STALE: "stale"} if result and result.stale else {}
        return self.caveats(row, column) | stale

    def row_marks(self, row: Heading) -> str:
        """The marks that every run in the row carries."""
        found = [self.marks(row, column) for column in self.columns if self.get(row, column)]
        shared = "".join(m for m in (found[0] if found else "") if all(m in f for f in found))
        return shared + effects.MAJORITY * self.ranks_nothing(row)

    def own_marks(self, row: Heading, column: Heading) -> str:
        marks = self.marks(row, column)
        shared = self.row_marks(row) if marks else ""
        return "".join(mark for mark in marks if mark not in shared)

    def ranks_nothing(self, row: Heading) -> bool:
        runs = self.runs_in(row)
        return bool(runs) and all(map(effects.predicts_majority, runs))

    def row_title(self, row: Heading) -> str:
        return row.title or ", ".join(filter(None, (dataset_title(row.dataset), row.label)))

    def marked_title(self, row: Heading) -> str:
        """For a figure, which cannot mark single runs: the title with any run's marks."""
        marks = (mark for column in self.contenders for mark in self.marks(row, column))
        return self.row_title(row) + "".join(dict.fromkeys(marks))

    @property
    def warning(self) -> str:
        """For a title: the marks of the runs that take part, in a few words."""
        found = [self.marks(row, column) for row, column in self.results if not column.control]
        spelt = [f"{mark} {text}" for marks in found for mark, text in marks.items()]
        return f" [{listed(spelt, 4)}]" if spelt else ""

    @property
    def origin(self) -> str:
        stand_ins = self._stand_ins()
        if not stand_ins:
            return "original" if self.results else "none yet"
        return f"stand-ins for {listed(stand_ins)}"

    def notes(self) -> list[str]:
        """What the marks mean, and what is missing."""
        texts: dict[str, list[str]] = defaultdict(list)
        for place in self.results:
            for mark, text in self.caveats(*place).items():
                texts[mark].append(text)
        notes = []
        if stand_ins := self._stand_ins():
            how = [
                f"{title} ({note.rstrip('.')})" if note else title
                for title, note in stand_ins.items()
            ]
            notes.append(f"{effects.STAND_IN} Stand-in data: {'; '.join(how)}.")
        if budgets := texts[effects.REDUCED]:
            notes.append(f"{effects.REDUCED} Reduced budget: {listed(budgets)}.")
        if changes := texts[effects.CHANGED]:
            notes.append(f"{effects.CHANGED} Settings off their defaults: {listed(changes)}.")
        return [*notes, *self._missing(), *self.fairness_notes()]

    def fairness_notes(self) -> list[str]:
        """What makes the comparison say less than it seems to."""
        notes = []
        if reasons := [
            result.stale.rstrip(".") for result in self.results.values() if result.stale
        ]:
            notes.append(f"{effects.STALE} Stale, so run it again: {listed(reasons)}.")
        if idle := [self.row_title(row) for row in self.rows if self.ranks_nothing(row)]:
            notes.append(
                f"{effects.MAJORITY} Every method only predicts the largest class, so the row "
                f"ranks nothing: {listed(idle)}."
            )
        if unequal := self._unequal_candidates():
            notes.append(
                f"Unequal numbers of candidates, which favours more: {'; '.join(unequal)}."
            )
        flaw = protocol_notes(self.description.protocol).flaw
        return [*notes, *([flaw] if flaw else [])]

    def interval_notes(self) -> list[str]:
        """What the intervals cover, where that is not simply new rows like these."""
        rows = defaultdict(list)
        for (row, _), result in self.results.items():
            if result.splits == 1:
                text = (
                    "With one split, an interval covers the seeds and not the choice of test rows"
                )
                rows[text].append(self.row_title(row))
            if result.facts.split_by == "group" or (result.facts.split_by and result.splits > 1):
                rows[_COVERAGE[result.facts.split_by]].append(self.row_title(row))
        return [f"{text}: {listed(titles)}." for text, titles in rows.items()] + self.repeat_notes()

    def repeat_notes(self) -> list[str]:
        again = [self.row_title(r) for r in self.filled_rows if r not in self.independent_rows]
        note = f"Not counted over data sets, for having an earlier row's data: {listed(again)}."
        return [note] if again else []

    def _unequal_candidates(self) -> list[str]:
        for row in self.rows:
            runs = {c.label: result for c in self.contenders if (result := self.get(row, c))}
            labels = defaultdict(list)
            for label, result in runs.items():
                labels[result.facts.candidates].append(label)
            if len(labels) > 1:
                return [f"{count} for {listed(labels[count], 3)}" for count in sorted(labels)]
        return []

    def _stand_ins(self) -> dict[str, str]:
        return {
            dataset_title(result.cell.dataset): result.facts.note
            for result in self.results.values()
            if result.facts.origin != "original"
        }

    def _missing(self) -> Iterator[str]:
        gaps = [row for row in self.rows for c in self.columns if self.get(row, c) is None]
        if gaps:
            where = listed(self.row_title(row) for row in gaps)
            yield f"– Not run: {counted(len(gaps), 'cell')}, on {where}."
        for dataset in dict.fromkeys(row.dataset for row in gaps):
            if dataset in self.unavailable:
                yield f"{dataset_title(dataset)} is unavailable: {self.unavailable[dataset]}"


def spell_condition(variant: str) -> str:
    return variant.removeprefix("condition=").replace(";", ", ") or effects.CLEAN


def places(
    description: Description, cells: Mapping[Cell, str]
) -> dict[tuple[Heading, Heading], list[Cell]]:
    """The cells that could stand at each place, whatever their budget or further settings.

    Each cell comes with its run's settings, since a variant leaves out a value that is the default.
    """
    by_method = defaultdict(list)
    for cell in cells:
        by_method[cell.dataset, cell.model, cell.loss, cell.protocol].append(cell)
    headings = [*description.rows, *description.columns]
    deciding = {key for heading in headings for key in parse_variant(heading.variant)}
    deciding.update(description.without, description.reading.keys if description.reading else ())

    def fits(cell: Cell, wanted: dict[str, str]) -> bool:
        changed = parse_variant(cell.variant)
        settings = parse_variant(cells[cell]) | changed if wanted else {}
        unasked = changed.keys() - wanted.keys()
        return not any(key in deciding or is_condition(key) for key in unasked) and all(
            _value(settings.get(key, "")) == _value(value) for key, value in wanted.items()
        )

    found = {}
    for row in description.rows:
        for column in description.columns:
            wanted = description.cell(row, column)
            candidates = by_method[wanted.dataset, wanted.model, wanted.loss, wanted.protocol]
            if fitting := [c for c in candidates if fits(c, parse_variant(wanted.variant))]:
                found[row, column] = fitting
    return found


def _value(text: str) -> float | str:
    """1, 1.0 and 1e0 are one setting."""
    try:
        return float(text)
    except ValueError:
        return text.lower()


def fill(
    description: Description,
    results: Iterable[Result],
    unavailable: Mapping[str, str] | None = None,
) -> Grid:
    """Give each place its most faithful run. Two equally faithful runs leave it empty."""
    by_cell = {result.cell: result for result in results if not result.facts.study}
    settings = {cell: result.facts.settings for cell, result in by_cell.items()}
    chosen = {}
    for place, cells in places(description, settings).items():
        expected = description.cell(*place).variant
        caveats = {cell: _ranked_caveats(by_cell[cell], expected) for cell in cells}
        best = [cell for cell in cells if caveats[cell] == min(caveats.values())]
        if len(best) == 1:
            chosen[place] = by_cell[best[0]]
    return Grid(description, chosen, unavailable or {})


def _ranked_caveats(result: Result, expected: str) -> tuple[bool, ...]:
    """From the gravest to the slightest."""
    marks = effects.caveats(result, expected)
    changed = effects.CHANGED in effects.caveats(result, f"{expected};{_SPLITS}")
    ordered = (effects.REDUCED, effects.STAND_IN, effects.CHANGED)
    return result.cell.budget == "smoke", changed, *(mark in marks for mark in ordered)
