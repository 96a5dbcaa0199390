"""Finding the header and the data among a file's rows."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable

import pandas as pd

from simloss.data.limits import check_cells
from simloss.data.reading.options import ReadOptions
from simloss.data.reading.values import is_number
from simloss.data.words import key, tidy
from simloss.errors import DataError
from simloss.text import listing

_SEARCHED_ROWS = 100
_BATCH_ROWS = 5_000  # as Python's strings, a large file's cells would take five times the memory


def grid(rows: Iterable[tuple[int, list]], dtype: str) -> pd.DataFrame:
    """The rows that hold something, by their numbers. NA stands where a short row has ended."""
    filled = ((number, row) for number, row in rows if any(cell != "" for cell in row))
    batches, height, width = [], 0, 0
    while batch := dict(itertools.islice(filled, _BATCH_ROWS)):
        height, width = height + len(batch), max(width, *map(len, batch.values()))
        check_cells(height * width)
        padded = [row + [None] * (width - len(row)) for row in batch.values()]
        batches.append(pd.DataFrame(padded, list(batch), dtype=dtype))
    return pd.concat(batches) if batches else pd.DataFrame()


def find_sheet(
    sheets: dict[str, pd.DataFrame], options: ReadOptions, expect: Collection[str]
) -> str:
    names = [name for name, cells in sheets.items() if (_widths(cells) > 1).sum() > 1]
    names = [name for name in names if _row_with_names(sheets[name], expect)] or names
    if len(names) > 1:
        raise DataError(f"Choose one of {listing(names)} with {options.spell('sheet', 'NAME')}.")
    return (names or list(sheets))[0]


def find_table(
    cells: pd.DataFrame, options: ReadOptions, expect: Collection[str], strict: bool, **about: str
) -> pd.DataFrame:
    """The data rows under their column names. If `strict`, there are some, and none is short."""
    if cells.empty:
        raise DataError("It is empty.")
    start = options.header_row
    if start is None:
        start = _row_with_names(cells, expect) or _first_full_row(cells, options)
    if start and start not in cells.index:
        raise DataError(f"{options.spell('header_row', start)} names an empty row.")
    body = cells[cells.index > start]
    header = cells.loc[start].dropna() if start else body.iloc[0].dropna().map(lambda _: "")
    body = body[~(body[header.index] == header).fillna(False).all(axis=1)]
    body = body.drop(index=(footers := _footers(body)))
    if body.empty and strict:
        raise DataError("It has a header but no rows of data.")
    named = header.index[header != ""].max() + 1 if start else len(header)
    wrong = _filled(body.iloc[:, len(header) :]).any(axis=1) | (body[named - 1].isna() & strict)
    if wrong.any():
        raise DataError(
            f"Row {wrong.idxmax()} does not have {named} fields. Mend it, or set "
            f"{options.spell('separator', 'NAME')} or {options.spell('header_row', 'N')}."
        )
    header = header[(header != "") | _filled(body[header.index]).any()]
    frame = body[header.index].fillna("").set_axis(_unique_names(header), axis=1)
    title, footer = _joined(cells[cells.index < start]), _joined(cells.loc[footers])
    frame.attrs = {"title": title, "footer": footer, **about}
    if skipped := listing(map(str, cells.index.difference([start, *body.index]))):
        frame.attrs["notes"] = [f"Skipped titles, repeated headers or footers in row {skipped}."]
    if start and header.iloc[0] in ("", "Unnamed: 0"):  # as pandas and R write row numbers
        first = frame.iloc[:, 0]
        if first.is_unique and all(tidy(cell).isdecimal() for cell in first):
            frame.attrs["row_numbers"] = [first.name]
    return frame


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A data frame with names and row numbers like those of a file."""
    check_cells(frame.size)
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    names = _unique_names([""] * frame.shape[1] if unnamed else frame.columns)
    return frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1), axis=0)


def _first_full_row(cells: pd.DataFrame, options: ReadOptions) -> int:
    # The first column may hold row names, and then often has no name itself.
    widths = _widths(cells.loc[:, _filled(cells).any()].iloc[:, 1:])
    usual = widths[widths.duplicated() & (widths > 0)]
    start = (widths >= (usual if len(usual) else widths).max()).idxmax()
    names = [cell for cell in cells.loc[start].dropna() if cell != ""]
    if sum(map(is_number, names)) > len(names) / 2:
        option = options.spell("header_row", "N")
        raise DataError(f"Row {start} is no header but numbers. Set {option}, which is 0 for none.")
    return start


def _row_with_names(cells: pd.DataFrame, names: Collection[str]) -> int | None:
    """The first wide row that holds one of the names."""
    widths, keys = _widths(cells), set(map(key, names))
    wide = widths.index[widths > widths.max() / 2]
    return next((n for n in wide if keys.intersection(map(key, cells.loc[n].dropna()))), None)


def _footers(body: pd.DataFrame) -> list[int]:
    """The last rows that hold only a remark, and above them one that says Total."""
    found: list[int] = []
    for number in body.index[:0:-1]:
        row = body.loc[number].dropna()
        words = row[row != ""]
        totals = words[words.map(key).isin(["total", "totals", "grand total"])]
        if any((body[place] == word).sum() == 1 for place, word in totals.items()):
            return [*found, number]
        is_remark = list(words.index) == [0] and not is_number(words[0])
        if not is_remark or len(row) == 2 or body.shape[1] == 1:
            break
        found.append(number)
    return found


def _unique_names(header: Iterable[object]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        seen[name := tidy(cell) or f"column_{position}"] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return names


def _joined(cells: pd.DataFrame) -> str:
    return tidy(" ".join(map(tidy, cells.fillna("").to_numpy().ravel())))


def _widths(cells: pd.DataFrame) -> pd.Series:
    return _filled(cells.head(_SEARCHED_ROWS)).sum(axis=1)


def _filled(cells: pd.DataFrame) -> pd.DataFrame:
    return (cells.fillna("") != "").astype(bool)
