"""The grids of the experiments that fill a paper's tables and try its readings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from simloss.old_report.descriptions import Description
from simloss.old_report.readings import Reading, Readings
from simloss.old_report.specification import searched_part, under
from simloss.papers.loading import PaperFolder
from simloss.store.run import Cell, parse_variant

Sweep = dict[str, Sequence[str]]  # each key's values, or its one value


def of_table(folder: PaperFolder, table: Description) -> list[Sweep]:
    return _grids(folder, _cells(table))


def of_search(folder: PaperFolder, readings: Readings) -> list[Sweep]:
    part = searched_part(folder.paper.tables[readings.table], readings)
    cells = (cell for reading in readings.all() for cell in _cells(under(part, reading)))
    return _grids(folder, _capped(folder, readings, cells))


def of_check(folder: PaperFolder, readings: Readings, reading: Reading) -> list[Sweep]:
    """The searched table whole, and the searched columns of the others."""
    cells = []
    for key in readings.check:
        table = under(folder.paper.tables[key], reading)
        kept = [c for c in table.columns if key == readings.table or c.label in readings.columns]
        cells += _cells(replace(table, columns=kept))
    return _grids(folder, _capped(folder, readings, cells))


def _cells(table: Description) -> list[Cell]:
    return [table.cell(row, column) for row in table.rows for column in table.columns]


def _capped(folder: PaperFolder, readings: Readings, cells: Iterable[Cell]) -> Iterator[Cell]:
    """A run that one of the paper's tables needs in full is not made again with fewer splits."""
    in_full = {cell for table in folder.paper.own_tables.values() for cell in _cells(table)}
    return (cell if cell in in_full else readings.shortened(cell) for cell in cells)


def _grids(folder: PaperFolder, cells: Iterable[Cell]) -> list[Sweep]:
    datasets = defaultdict(list)
    for cell in dict.fromkeys(cells):
        method = cell.model, cell.loss, cell.protocol, cell.variant
        datasets[method].append(folder.dataset_options[cell.dataset])
    return [
        {"dataset": names, "model": model, "loss": loss, "protocol": protocol}
        | parse_variant(variant)
        for (model, loss, protocol, variant), names in datasets.items()
    ]
