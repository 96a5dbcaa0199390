"""Giving each number in published.csv its place in a table."""

import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from simloss.errors import ConfigError, check_known
from simloss.metrics import measure
from simloss.papers.documents import located, read_csv
from simloss.papers.schema import TableKeys
from simloss.report.layout import Layout
from simloss.report.results import Record, changed_settings, spell_settings

_COLUMNS = ["row", "column", "metric", "value", "borrowed", "printed"]
# As papers print them: 0.85, 0,85, 85%, 0.85 ± 0.02
_NUMBER = re.compile(r"([-+]?\d*[.,]?\d+(?:[eE][-+]?\d\d?)?) *(%?) *(?:(?:±|\+/?-).*)?")


def read_published(
    path: Path, tables: Mapping[str, Layout], keys: Mapping[str, TableKeys]
) -> dict[str, pd.DataFrame]:
    """Each table's numbers. Its controls, and a table with `published_in`, borrow others'."""
    by_cell, by_method = {}, {}
    for number, line in read_csv(path, ["table", "dataset", "loss", "metric", "value"]).items():
        with located(f"{path}, line {number}"):
            check_known([key := line["table"]], tables, "table")
            cell = _cell_of(line, tables[key])
            if (place := (key, cell["row"], cell["column"], line["metric"])) in by_cell:
                raise ConfigError("an earlier line has the same cell. Keep one of the two.")
            by_cell[place] = line | {"value": _value(line)}
            by_method[key, _method(cell), line["metric"]] = by_cell[place]
    frames = {}
    for key, table in tables.items():
        lines, sources = [], keys[key].published_in
        for metric in table.metrics:
            for cell in table.cells:
                own = by_cell.get((key, cell["row"], cell["column"], metric))
                borrows = (cell["control"] or sources) and not cell["prefix"]
                lenders = [key, *sources] if borrows else []
                lent = (by_method.get((each, _method(cell), metric)) for each in lenders)
                if line := own or next(filter(None, lent), None):
                    where = cell["row"], cell["column"], metric
                    lines.append((*where, line["value"], not own, line))
        rows = [cell["row"] for cell in table.cells]
        frames[key] = pd.DataFrame(sorted(lines, key=lambda x: rows.index(x[0])), columns=_COLUMNS)
    return frames


def _method(cell: Record) -> tuple[str, ...]:
    return cell["dataset"], cell["condition_name"], cell["model"], cell["loss"]


def _cell_of(line: dict[str, str], table: Layout) -> Record:
    cells = [cell for cell in table.cells if not cell["control"]]
    wanted = {key: line[key] for key in ("dataset", "loss")}
    wanted |= {key: line[key] for key in ("model", "condition") if line.get(key)}
    if "variant" in line:
        wanted["variant"] = spell_settings(changed_settings(line["variant"]), ";")
    for key, value in wanted.items():
        field = "condition_name" if key == "condition" else key
        check_known([value], {cell[field] for cell in cells}, f"{key} of the table")
        cells = [cell for cell in cells if cell[field] == value]
    check_known([line["metric"]], table.metrics, "metric of the table")
    if len(cells) > 1:
        raise ConfigError("it fits several cells. Add a column `model`, `condition` or `variant`.")
    return cells[0]


def _value(line: dict[str, str]) -> float:
    text, metric = line["value"], measure(line["metric"])
    if not (match := _NUMBER.fullmatch(text.replace("−", "-"))):
        raise ConfigError(f"the value '{text}' is no number. Write one, or leave the line out.")
    value = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
    if metric.bounds[1] == 1 < value:
        raise ConfigError(f"{metric.name} is at most 1. For a percentage write {match[1]}%.")
    return value
