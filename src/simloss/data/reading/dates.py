"""Recognising a column of dates, by listed formats: pandas would guess between day and month."""

import re

import numpy as np
import pandas as pd

from simloss.data.reading.options import ReadOptions
from simloss.errors import DataError

_START = re.compile(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|[^\W\d]{3,9} \d{1,2},? \d{4}")
_PLAIN = ["%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"]
_DAY_FIRST = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"]
_MONTH_FIRST = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def parse_dates(cells: list[str], name: str, options: ReadOptions) -> np.ndarray | None:
    """The cells as datetime64 in UTC, or None unless all are dates in one format."""
    if not all(_START.match(cell) for cell in cells):
        return None
    iso = ["ISO8601"] if re.match(r"\d{4}-", cells[0]) else []
    plain = _first_fit(cells, iso + _with_times(_PLAIN))
    if plain is not None:
        return plain
    day_first = _first_fit(cells, _with_times(_DAY_FIRST))
    month_first = _first_fit(cells, _with_times(_MONTH_FIRST))
    if day_first is None or month_first is None:
        return month_first if day_first is None else day_first
    if options.day_first is None and (day_first != month_first).any():
        raise DataError(
            f"Column '{name}' has dates such as {cells[np.argmax(day_first != month_first)]}, "
            f"which may start with the day or the month. Set {options.spell('day_first', 'true')} "
            f"or {options.spell('day_first', 'false')}."
        )
    return day_first if options.day_first else month_first


def _with_times(formats: list[str]) -> list[str]:
    return [date + time for date in formats for time in _TIMES]


def _first_fit(cells: list[str], formats: list[str]) -> np.ndarray | None:
    for form in formats:
        try:
            dates = pd.to_datetime(cells, format=form, utc=True)
        except ValueError:
            continue
        return dates.tz_localize(None).to_numpy("datetime64[s]")
    return None
