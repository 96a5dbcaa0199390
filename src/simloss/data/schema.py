"""Turning named columns into features, for training data and for new files alike."""

from typing import Any

import numpy as np
import pandas as pd

from simloss.data.dataset import Schema
from simloss.data.reading.layout import numbered
from simloss.data.reading.values import refuse
from simloss.data.words import key
from simloss.errors import DataError

# Spreadsheets count days from here, so a date equals its serial number.
_DAY_ZERO = np.datetime64("1899-12-30")


def as_frame(data: Any) -> pd.DataFrame:
    """A data frame, or anything that makes a (rows, columns) array, named and numbered."""
    if np.ndim(data) != 2:
        raise DataError(f"Features must have the shape (rows, columns), not {np.shape(data)}.")
    return numbered(pd.DataFrame(data))


def features(frame: pd.DataFrame, schema: Schema) -> np.ndarray:
    """A parsed frame's features (rows, features); a gap is NaN, or all zeros if one-hot."""
    blocks, match_case = [np.empty((len(frame), 0))], schema.get("match_case", False)
    for column in schema["columns"]:
        cells = frame[column["name"]]
        if column["kind"] == "one_hot":
            places = codes(cells, column["categories"], match_case)
            blocks.append(places[:, None] == np.arange(len(column["categories"])))
        elif column["kind"] == "codes":
            places = codes(cells.astype(object).fillna("?"), column["categories"], match_case)
            blocks.append(np.where(places < 0, np.nan, places))
        else:
            blocks.append(as_numbers(cells))
    return np.column_stack(blocks)


def as_numbers(cells: pd.Series) -> np.ndarray:
    """A parsed column as finite numbers or NaN, with dates as days."""
    if cells.dtype.kind == "M":
        return (cells.to_numpy() - _DAY_ZERO) / np.timedelta64(1, "D")
    values = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64)
    refuse(cells, cells.notna() & ~np.isfinite(values), "Write a finite number, or nothing.")
    return values + 0.0  # -0.0 becomes 0.0, so that equal tables have equal bytes


def codes(cells: pd.Series, categories: list[str], match_case: bool) -> np.ndarray:
    """Each cell's place among the categories, or -1."""
    places = {key(name, match_case=match_case): n for n, name in enumerate(categories)}
    rows, spellings = pd.factorize(cells)
    known = [places.get(key(spelling, match_case=match_case), -1) for spelling in spellings]
    return np.array([*known, -1], np.int64)[rows]
