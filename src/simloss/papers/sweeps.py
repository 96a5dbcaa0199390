"""The grids of the experiments that fill a paper's tables and try its readings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from simloss.papers.loading import PaperFolder
from simloss.report.layout import SPLITS, Layout
from simloss.report.readings import Reading, Readings
from simloss.report.results import grouped
from simloss.store.run import Cell, parse_variant, spell_variant

Sweep = dict[str, Sequence[str]]  # each key's values, or its one value


def narrowed(tables: list[Layout], overrides: dict[str, str]) -> tuple[list[Layout], set[str]]:
    """`loss=` and `condition=` pick among the tables' own, each of which keeps its settings.

    Also returns the keys that did so. Any other value is an ordinary override.
    """
    used = set()
    for key, field in (("loss", "loss"), ("condition", "condition_name")):
        names = set(overrides.get(key, "").split(","))
        if key in overrides and names <= {cell[field] for each in tables for cell in each.cells}:
            tables = [replace(t, cells=[c for c in t.cells if c[field] in names]) for t in tables]
            used.add(key)
    return [table for table in tables if table.cells], used


def of_table(folder: PaperFolder, table: Layout) -> list[Sweep]:
    return _grids(folder, map(table.wanted, table.cells))


def of_search(folder: PaperFolder, readings: Readings) -> list[Sweep]:
    part = readings.searched_part(folder.paper.tables[readings.table])
    return _grids(folder, _capped(folder, readings, (r.applied(part) for r in readings.all())))


def of_check(folder: PaperFolder, readings: Readings, reading: Reading) -> list[Sweep]:
    """The searched table whole, and the searched columns of the others."""
    parts = []
    for key in readings.check:
        table = reading.applied(folder.paper.tables[key])
        kept = [c for c in table.cells if key == readings.table or c["method"] in readings.columns]
        parts.append(replace(table, cells=kept))
    return _grids(folder, _capped(folder, readings, parts))


def _capped(folder: PaperFolder, readings: Readings, parts: Iterable[Layout]) -> Iterator[Cell]:
    """A run that one of the paper's tables needs in full is not made again with fewer splits."""
    in_full = {t.wanted(cell) for t in folder.paper.own_tables.values() for cell in t.cells}
    cap = {SPLITS: str(readings.splits)} if readings.splits else {}
    for cell in (part.wanted(cell) for part in parts for cell in part.cells):
        shortened = spell_variant(parse_variant(cell.variant) | cap)
        yield cell if cell in in_full else replace(cell, variant=shortened)


def _grids(folder: PaperFolder, cells: Iterable[Cell]) -> list[Sweep]:
    methods = grouped(dict.fromkeys(cells), lambda c: (c.model, c.loss, c.protocol, c.variant))
    return [
        {"dataset": [folder.dataset_options[cell.dataset] for cell in own]}
        | {"model": model, "loss": loss, "protocol": protocol, **parse_variant(variant)}
        for (model, loss, protocol, variant), own in methods.items()
    ]
