"""Giving each number in published.csv its place in a table."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from simloss.errors import ConfigError, suggest
from simloss.metrics import METRICS
from simloss.old_report.descriptions import Description, Heading, Published
from simloss.papers.documents import read_csv
from simloss.store.run import parse_variant, spell_variant

_REQUIRED = ("table", "dataset", "loss", "metric", "value")
# As papers print them: 0.85, 0,85, 85%, 0.85 ± 0.02
_NUMBER = re.compile(
    r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?) *(%?) *(?:(?:±|\+/?-).*)?"
)

Place = tuple[Heading, Heading, str]  # a row, a column and a metric


def read_published(
    path: Path, tables: Mapping[str, Description]
) -> dict[str, dict[Place, Published]]:
    """By the table's key."""
    header, lines = read_csv(path)
    if missing := [name for name in _REQUIRED if name not in header]:
        raise ConfigError(
            f"{path} has no column '{missing[0]}'. Its first line is {','.join(_REQUIRED)}."
        )
    places = {key: _places(description) for key, description in tables.items()}
    numbers: dict[str, dict[Place, Published]] = {key: {} for key in tables}
    for line_number, line in lines.items():
        try:
            if line["table"] not in tables:
                raise ValueError(f"there is no table '{line['table']}'. {suggest('', tables)}")
            place = _place_of(line, places[line["table"]])
            if place in numbers[line["table"]]:
                raise ValueError("an earlier line has the same cell. Keep one of the two.")
            numbers[line["table"]][place] = Published(_value(line), line)
        except ValueError as error:
            raise ConfigError(f"{path}, line {line_number}: {error}") from error
    return numbers


def borrow(description: Description, sources: list[Description]) -> Description:
    """With the numbers that other tables print for the same data sets and methods.

    A control that is another reading of a column stands beside that column's numbers.
    """

    def address(table: Description, row: Heading, column: Heading, metric: str) -> tuple[str, ...]:
        return row.dataset, table.cell(row, column).model, column.loss, metric

    sources = [*sources, description]
    known = {address(each, *at): n for each in sources for at, n in each.published.items()}
    places = itertools.product(description.rows, description.columns, description.metrics)
    found = {
        (row, column, metric): known[key]
        for row, column, metric in places
        if (key := address(description, row, column, metric)) in known
        and not column.prefix
        and (column.control or sources[1:])
    }
    return replace(description, published={**found, **description.published})


def _places(description: Description) -> dict[str, dict[Place, dict[str, str]]]:
    """By data set, each place with the fields that name it."""
    places: dict[str, dict[Place, dict[str, str]]] = {}
    for row, column in itertools.product(description.rows, description.columns):
        cell = asdict(description.cell(row, column))
        for metric in description.metrics if not column.control else ():
            places.setdefault(row.dataset, {})[row, column, metric] = cell | {"metric": metric}
    return places


def _place_of(line: dict[str, str], places: dict[str, dict[Place, dict[str, str]]]) -> Place:
    def lacks(key: str, known: set[str]) -> ValueError:
        advice = suggest(line[key].lower(), known)
        return ValueError(f"table {line['table']} has no {key} '{line[key]}'. {advice}")

    if line["dataset"] not in places:
        raise lacks("dataset", set(places))
    fitting = places[line["dataset"]]
    wanted = {key: line[key] for key in ("loss", "metric")}
    wanted |= {"model": line["model"]} if line.get("model") else {}
    if "variant" in line:
        wanted["variant"] = spell_variant(parse_variant(line["variant"]))
    for key, value in wanted.items():
        if value not in (known := {fields[key] for fields in fitting.values()}):
            raise lacks(key, known)
        fitting = {place: fields for place, fields in fitting.items() if fields[key] == value}
    if len(fitting) > 1:
        raise ValueError("it fits several cells. Say which in a column `model` or `variant`.")
    return next(iter(fitting))


def _value(line: dict[str, str]) -> float:
    text, metric = line["value"], METRICS.get(line["metric"])
    if not (match := _NUMBER.fullmatch(text.replace("−", "-"))):
        raise ValueError(f"the value '{text}' is no number. Write one, or leave the line out.")
    value = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
    if metric and metric.higher_is_better and value > 1:
        raise ValueError(f"{metric.name} is at most 1. For a percentage write {match[1]}%.")
    return value
