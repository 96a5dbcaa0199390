"""Turning named columns into features, for training data and for new files alike."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simloss.data.dataset import Schema
from simloss.data.limits import check_cells
from simloss.data.reading.files import read_cells
from simloss.data.reading.layout import numbered
from simloss.data.reading.options import ReadOptions
from simloss.data.reading.values import parse_columns, quote
from simloss.data.words import find_column, key, matching
from simloss.errors import DataError
from simloss.text import listing

# Spreadsheets count days from here, so a date equals its serial number.
_DAY_ZERO = np.datetime64("1899-12-30")
_log = logging.getLogger(__name__)


def as_frame(data: Any) -> pd.DataFrame:
    """A data frame, or anything that makes a (rows, columns) array, named and numbered."""
    if not isinstance(data, pd.DataFrame):
        if np.ndim(data) != 2:
            raise DataError(f"Features must have the shape (rows, columns), not {np.shape(data)}.")
        data = pd.DataFrame(data)
    check_cells(data.size, "The table")
    return numbered(data)


def encode_new(data: Any, schema: Schema, options: ReadOptions) -> tuple[np.ndarray, list[str]]:
    """A new file's or frame's features (rows, features), and its texts; the rest is ignored."""
    text = [schema["text"]["name"]] if "text" in schema else []
    needed = [*(column["name"] for column in schema["columns"]), *text]
    missing = [*options.missing, *schema.get("missing", [])]
    options = options.model_copy(update={"missing": missing})
    if isinstance(data, str | Path):
        frame = read_cells(Path(data), options, needed, one_column=len(needed) == 1)
        _warn_of_skipped_rows(frame)
    else:
        frame = as_frame(data)
    order = schema.get("order", needed)
    if list(frame) == [f"column_{n}" for n in range(1, len(order) + 1)]:
        frame = frame.set_axis(order, axis=1)
    if absent := [name for name in needed if not matching(name, frame)]:
        raise DataError(
            f"The model needs the column {listing(absent)}, but the table has only "
            f"{listing(frame)}. Add or rename the columns. {frame.attrs.get('hint', '')}".rstrip()
        )
    frame = frame.rename(columns={find_column(name, frame): name for name in needed})
    numeric = {column["name"] for column in schema["columns"] if "categories" not in column}
    frame = parse_columns(frame, options, [name for name in frame if name not in numeric], text)
    for note in frame.attrs["notes"]:
        _log.warning(note)
    for column in schema["columns"]:
        name, unit = column["name"], frame.attrs["units"].get(column["name"], "")
        cells = frame[name].dropna()
        if "categories" in column:
            unseen = cells[codes(cells, column["categories"], schema.get("match_case", False)) < 0]
            if words := listing(unseen.unique()):
                _log.warning(f"Warning: column '{name}' has {words}, new and so read as a gap.")
        elif len(cells) and cells.dtype.kind == "f" and column.get("unit", unit) != unit:
            raise DataError(
                f"Column '{name}' has {unit or 'no unit'} in its cells, and in training it had "
                f"{column['unit'] or 'no unit'}. Convert the numbers, and write them that way."
            )
    return features(frame, schema), frame[text].fillna("").to_numpy().ravel().tolist()


def _warn_of_skipped_rows(cells: pd.DataFrame) -> None:
    """Predictions that are pasted beside such a file would slip by a row."""
    for place in np.flatnonzero(np.diff(cells.index) > 1):
        after = cells.index[place] + 1 + sum(str(cell).count("\n") for cell in cells.iloc[place])
        if after < cells.index[place + 1]:
            _log.warning(
                "Warning: rows without data get no prediction; the first is row %d.", after
            )
            return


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
    if (wrong := cells.notna() & ~np.isfinite(values)).any():
        raise DataError(
            f"{quote(cells, wrong)}, where a finite number is needed. Correct it, or leave the "
            "cell empty."
        )
    return values + 0.0  # -0.0 becomes 0.0, so that equal tables have equal bytes


def codes(cells: pd.Series, categories: list[str], match_case: bool) -> np.ndarray:
    """Each cell's place among the categories, or -1."""
    places = {key(name, match_case=match_case): n for n, name in enumerate(categories)}
    rows, spellings = pd.factorize(cells)
    known = [places.get(key(spelling, match_case=match_case), -1) for spelling in spellings]
    return np.array([*known, -1], np.int64)[rows]
