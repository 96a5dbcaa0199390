"""Giving each number in published.csv its place in a table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from simloss.errors import ConfigError, suggest
from simloss.metrics import measure
from simloss.papers.documents import read_csv
from simloss.report.layout import Layout
from simloss.report.results import Record, changed_settings, spell_settings

_REQUIRED = ("table", "dataset", "loss", "metric", "value")
_COLUMNS = ["row", "column", "metric", "value", "borrowed", "printed"]
# As papers print them: 0.85, 0,85, 85%, 0.85 ± 0.02
_NUMBER = re.compile(
    r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?) *(%?) *(?:(?:±|\+/?-).*)?"
)

Printed = dict[tuple[str, str, str], Record]  # lines of the file, by row, column and metric


def read_published(
    path: Path, tables: Mapping[str, Layout], sources: Mapping[str, Sequence[str]]
) -> dict[str, pd.DataFrame]:
    """Each table's numbers, with those of the tables that are its `sources`."""
    own: dict[str, Printed] = {key: {} for key in tables}
    for number, line in read_csv(path, _REQUIRED).items():
        try:
            if (key := line["table"]) not in tables:
                raise ValueError(f"there is no table '{key}'. {suggest('', tables)}")
            place = _place_of(line, tables[key])
            if place in own[key]:
                raise ValueError("an earlier line has the same cell. Keep one of the two.")
            own[key][place] = {**line, "value": _value(line)}
        except ValueError as error:
            raise ConfigError(f"{path}, line {number}: {error}") from error
    return {key: _frame(key, tables, own, sources[key]) for key in tables}


def _frame(
    key: str, tables: Mapping[str, Layout], own: dict[str, Printed], sources: Sequence[str]
) -> pd.DataFrame:
    """A control that is another reading of a column stands beside that column's numbers."""

    def address(cell: Record, metric: str) -> tuple[str, ...]:
        return cell["dataset"], cell["condition_name"], cell["model"], cell["loss"], metric

    known = {
        address(cell, metric): line
        for source in (*sources, key)
        for cell in tables[source].cells
        for metric in tables[source].metrics
        if (line := own[source].get((cell["row"], cell["column"], metric)))
    }
    rows = {cell["row"]: place for place, cell in enumerate(tables[key].cells)}
    lines = []
    for metric in tables[key].metrics:
        for cell in tables[key].cells:
            place = cell["row"], cell["column"], metric
            borrows = (cell["control"] or sources) and not cell["prefix"]
            if line := own[key].get(place) or (
                known.get(address(cell, metric)) if borrows else None
            ):
                lines.append((*place, line["value"], place not in own[key], line))
    return pd.DataFrame(sorted(lines, key=lambda line: rows[line[0]]), columns=_COLUMNS)


def _place_of(line: dict[str, str], table: Layout) -> tuple[str, str, str]:
    def lacks(key: str, known: set[str]) -> ValueError:
        advice = suggest(line[key].lower(), known)
        return ValueError(f"table {line['table']} has no {key} '{line[key]}'. {advice}")

    cells = [cell for cell in table.cells if not cell["control"]]
    wanted = {key: line[key] for key in ("dataset", "loss")}
    wanted |= {key: line[key] for key in ("model", "condition") if line.get(key)}
    if "variant" in line:
        wanted["variant"] = spell_settings(changed_settings(line["variant"]), ";")
    for key, value in wanted.items():
        field = "condition_name" if key == "condition" else key
        if not (fitting := [cell for cell in cells if cell[field] == value]):
            raise lacks(key, {cell[field] for cell in cells})
        cells = fitting
    if line["metric"] not in table.metrics:
        raise lacks("metric", set(table.metrics))
    if len(cells) > 1:
        raise ValueError("it fits several cells. Add a column `model`, `condition` or `variant`.")
    return cells[0]["row"], cells[0]["column"], line["metric"]


def _value(line: dict[str, str]) -> float:
    text, metric = line["value"], measure(line["metric"])
    if not (match := _NUMBER.fullmatch(text.replace("−", "-"))):
        raise ValueError(f"the value '{text}' is no number. Write one, or leave the line out.")
    value = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
    if metric.bounds[1] == 1 < value:
        raise ValueError(f"{metric.name} is at most 1. For a percentage write {match[1]}%.")
    return value
