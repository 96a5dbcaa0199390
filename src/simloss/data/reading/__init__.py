"""The one reader of users' files: tables, scores and published numbers, as people save them."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import pandas as pd

from simloss.data.reading.files import decode, read_cells
from simloss.data.reading.options import ReadOptions
from simloss.data.reading.values import parse_columns
from simloss.data.words import tidy

__all__ = ["ReadOptions", "decode", "read_table", "read_text_table"]


def read_table(
    path: str | Path,
    *,
    expect: Collection[str] = (),
    text: Collection[str] = (),
    clean: Callable[[object], object] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """A file's table as float64, date and text columns, with NaN for gaps.

    `expect` lists column names that help to find the header and the sheet, the columns in `text`
    stay text, `clean` is applied to each cell first, and `options` are the fields of ReadOptions.
    The index holds the file's row numbers. `attrs` has the columns' `units`, `notes` on what was
    skipped or assumed and, where there are any, the `title`, the `footer` and the `sheet`'s name.
    """
    settings = ReadOptions.of(options)
    cells = read_cells(Path(path), settings, expect)
    return parse_columns(cells.map(clean) if clean else cells, settings, text)


def read_text_table(path: str | Path, expect: Collection[str] = ()) -> pd.DataFrame:
    """A typed list's cells as text. It may have no rows, and a row may leave its last cells out."""
    return read_cells(Path(path), ReadOptions(), expect, strict=False).fillna("").map(tidy)
