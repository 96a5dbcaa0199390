"""Finding the header and the data among a file's rows."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from simloss.data.reading.options import ReadOptions
from simloss.data.reading.values import is_gap, is_number
from simloss.data.words import Cell, key, tidy
from simloss.errors import DataError
from simloss.text import listing

Rows = dict[int, Sequence[Cell]]  # by their number in the file

_SEARCHED_ROWS = 100
_TOTALS = ("total", "totals", "grand total")


def filled_rows(rows: Iterable[tuple[int, Sequence[Cell]]]) -> Rows:
    return {number: row for number, row in rows if _filled(row)}


def is_table(rows: Rows) -> bool:
    return sum(_filled(row) > 1 for row in _top(rows).values()) > 1


def row_with_names(rows: Rows, names: Collection[str]) -> int | None:
    """The first wide row that holds one of the names."""
    keys, top = {key(name) for name in names}, _top(rows)
    widest = max(map(_filled, top.values()), default=0)
    for number, row in top.items():
        if keys and _filled(row) > widest / 2 and not keys.isdisjoint(map(key, row)):
            return number
    return None


def find_table(
    rows: Rows, file: str, options: ReadOptions, expect: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """The data rows under their column names, without titles, units and footers."""
    if not rows:
        raise DataError(f"{file} is empty.")
    start = _header_row(rows, file, options, expect)
    body = {number: row for number, row in rows.items() if number > start}
    header = list(rows[start]) if start else [""] * len(next(iter(body.values())))
    skipped = [number for number in rows if number < start]
    for number in _not_data(body, header):
        skipped.append(number)
        del body[number]
    if not body:
        raise DataError(f"{file} has a header but no rows of data.")
    if skipped:
        numbers = listing(map(str, sorted(skipped)))
        notes.append(f"Skipped titles, units, repeated headers or footers in row {numbers}.")
    if _has_row_names(body, header):
        header.insert(0, "")
    _check_widths(body, header, file, options)
    cells = itertools.zip_longest(header, *body.values(), fillvalue="")
    columns = [column for column in cells if _filled(column)]
    names = _unique_names([column[0] for column in columns])
    table = {name: column[1:] for name, column in zip(names, columns, strict=True)}
    frame = pd.DataFrame(table, index=list(body), dtype=object)
    if options.header_row is None and not row_with_names(rows, expect):
        frame.attrs["hint"] = (
            f"Row {start} was taken as the header; if there is none, set "
            f"{options.spell('header_row', 0)}, which names the columns column_1, column_2, ..."
        )
    title, *first = columns[0]
    counts_rows = all(tidy(cell).isdecimal() for cell in first) and len(set(first)) == len(first)
    if start and title in ("", "Unnamed: 0") and counts_rows:
        frame.attrs["row_numbers"] = names[:1]  # as pandas and R write them
    return frame


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A data frame with names and row numbers like those of a file."""
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    names = _unique_names([""] * frame.shape[1] if unnamed else list(frame.columns))
    return frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1), axis=0)


def _header_row(rows: Rows, file: str, options: ReadOptions, expect: Collection[str]) -> int:
    if options.header_row is not None:
        start = options.header_row
        if start and start not in rows:
            raise DataError(f"{options.spell('header_row', start)}: that row of {file} is empty.")
        return start
    if named := row_with_names(rows, expect):
        return named
    top = _top(rows)
    # The first column may hold row names, and then often has no name itself.
    first = min(next(i for i, cell in enumerate(row) if cell != "") for row in top.values())
    widths = {number: _filled(row[first + 1 :]) for number, row in top.items()}
    counts = Counter(widths.values())
    full = max((width for width, count in counts.items() if count > 1 and width), default=None)
    start = next(n for n, width in widths.items() if width >= (full or max(counts)))
    if sum(map(is_number, rows[start])) > _filled(rows[start]) / 2:
        above = rows.get(start - 1, [])
        if _has_row_names({n: row for n, row in top.items() if n >= start}, above):
            return start - 1
        raise DataError(
            f"{file} seems to have no header: row {start} is mostly numbers. Set "
            f"{options.spell('header_row', 'N')} to the header's row, or to 0 if there is none; "
            "the columns are then called column_1, column_2, ..."
        )
    return start


def _not_data(body: Rows, header: Sequence[Cell]) -> set[int]:
    found = {number for number, row in body.items() if row == header}
    numbers = list(body)
    if len(numbers) > 2 and _is_units(body[numbers[0]], [body[n] for n in numbers[1:20]]):
        found.add(numbers[0])
    for number in reversed(numbers[1:]):
        row = body[number]
        first = next(cell for cell in row if cell != "")
        remark = _filled(row) == 1 and not is_number(first) and first == row[0]
        totals = _names_a_total(number, body)
        if not (totals or (remark and (len(row) == 1 < len(header) or len(header) > 2))):
            break
        found.add(number)
        if totals:
            break
    return found


def _names_a_total(number: int, body: Rows) -> bool:
    """Whether a cell says Total, in a column where that is no category."""
    return any(
        [key(row[place]) for row in body.values() if place < len(row)].count(key(cell)) == 1
        for place, cell in enumerate(body[number])
        if key(cell) in _TOTALS
    )


def _is_units(row: Sequence[Cell], below: list[Sequence[Cell]]) -> bool:
    """Whether a row has no number, but words above at least two columns of numbers."""
    words_above_numbers = sum(
        not is_gap(cell) and sum(map(is_number, column)) > len(column) / 2
        for cell, *column in itertools.zip_longest(row, *below, fillvalue="")
    )
    return words_above_numbers > 1 and not any(map(is_number, row))


def _has_row_names(body: Rows, header: Sequence[Cell]) -> bool:
    """R's write.table leaves the row names' column out of the header."""
    rows = body.values()
    return (
        len(header) > 1
        and all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1] != "" for row in rows)
        and len({row[0] for row in rows}) == len(body)
        and (not is_number(first := next(iter(rows))[0]) or first == "1")
    )


def _check_widths(body: Rows, header: Sequence[Cell], file: str, options: ReadOptions) -> None:
    named = max((n for n, name in enumerate(header, 1) if name != ""), default=len(header))
    for number, row in body.items():
        if len(row) < named or _filled(row[len(header) :]):
            raise DataError(
                f"{file}: row {number} has {len(row)} fields where {named} are expected. Mend "
                f"the row (quote text that holds the separator), or set "
                f"{options.spell('separator', 'NAME')} or {options.spell('header_row', 'N')}."
            )


def _unique_names(header: Sequence[object]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = base = tidy(cell) or f"column_{position}"
        for copy in itertools.count(2):
            if name not in names:
                break
            name = f"{base}#{copy}"
        names[name] = None
    return list(names)


def _top(rows: Rows) -> Rows:
    return dict(itertools.islice(rows.items(), _SEARCHED_ROWS))


def _filled(row: Sequence[Cell]) -> int:
    return len(row) - row.count("")
