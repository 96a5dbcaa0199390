"""Deciding, a column at a time, whether cells are numbers, dates or text."""

import datetime
import decimal
import numbers
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from simloss.data.reading.dates import parse_dates
from simloss.data.reading.options import ReadOptions
from simloss.data.words import Cell, key, tidy
from simloss.errors import DataError

_GAPS = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>"}
_GAPS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_GAPS_AMONG_NUMBERS = {"none", "-", "--", "–", "—", "."}  # elsewhere these may be categories
_FEW_NUMBERS = 10

# For each decimal mark: digits, perhaps grouped in threes, then a fraction and an exponent.
_NUMBER = {
    style: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+)(?:{mark}\d*)?|{mark}\d+)"
        r"(?:e[+-]?\d+)?|[+-]?inf(?:inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for style, mark, group in [("point", r"\.", ","), ("comma", ",", ".")]
}
_TO_PLAIN = {
    "point": str.maketrans("", "", ", '’"),
    "comma": str.maketrans(",", ".", ". '’"),
}
_WITH_UNIT = re.compile(r"(-?)([$€£¥] ?)?([-+]?[\d.,][\d., ]*?)( ?(?:[%$€£¥°]|[^\W\d_])\D{0,9})?")
# 5k and $2m are thousands and millions, while 300 K and 2m are a temperature and a length.
_ABBREVIATED = re.compile(
    r"[-+]?(?:[$€£¥] ?[-+]?[\d.,]+ ?(?i:[kmb]|mm)|[\d.,]+(?:[KMB]|MM| ?(?i:[kmb]) ?[$€£¥])"
    r"|(?:[$€£¥] ?)?[\d.,]+ ?(?:k|(?i:bn|mn|mio|mrd|tsd|thousand|[mb]illion)s?\b\D*))\+?"
)


@dataclass(frozen=True)
class _Column:
    name: str
    rows: pd.Index
    codes: np.ndarray  # for each row, its place in `cells`; -1 for a gap
    cells: list[Cell]  # the distinct ones
    as_numbers: dict[str, np.ndarray]  # `cells` as numbers under each decimal mark, or NaN

    def per_row(self, values: np.ndarray, gap: object = np.nan) -> np.ndarray:
        return np.append(values, np.array([gap], values.dtype))[self.codes]

    def quote(self, which: np.ndarray) -> str:
        """Where the first of the marked cells is."""
        cell = int(np.argmax(which))
        row = self.rows[int(np.argmax(self.codes == cell))]
        return f"Column '{self.name}' has '{tidy(self.cells[cell])[:40]}' in row {row}"

    @property
    def decimal_marks(self) -> list[str]:
        """The decimal marks under which every cell is a number."""
        return [style for style, values in self.as_numbers.items() if not np.isnan(values).any()]


def as_cell(value: object) -> Cell:
    """Any stored value as text or a float."""
    if isinstance(value, str):
        return value.strip()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, numbers.Real | decimal.Decimal):
        return "" if value != value else float(value)
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def is_gap(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.casefold() in _GAPS


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or any(form.fullmatch(cell) for form in _NUMBER.values())


def parse_columns(frame: pd.DataFrame, options: ReadOptions, text: Collection[str]) -> pd.DataFrame:
    """The frame with float64, date and text columns; those named in `text` stay text."""
    as_text, missing = {key(name) for name in text}, {key(word) for word in options.missing}
    parsed, unparsed = {}, []
    for name, cells in frame.items():
        if cells.dtype.kind in "iuf" and key(name) not in as_text:
            parsed[name] = cells.to_numpy(np.float64, na_value=np.nan)
        else:
            unparsed.append(_distinct(str(name), cells, missing))
    # A column such as 1,234 is read like the file's unambiguous columns, if those agree.
    evidence = {column.decimal_marks[0] for column in unparsed if len(column.decimal_marks) == 1}
    for column in unparsed:
        values = None
        if key(column.name) not in as_text:
            values = _numbers_or_dates(column, options, evidence, frame.attrs.get("separator"))
        if values is None:
            values = column.per_row(np.array([tidy(cell) for cell in column.cells], object))
        parsed[column.name] = values
    gap_numbers = [float(word) for word in missing if re.fullmatch(r"-?\d+(\.\d+)?", word)]
    for name, values in parsed.items():
        if values.dtype.kind == "f":
            parsed[name] = np.where(np.isin(values, gap_numbers), np.nan, values)
    result = pd.DataFrame({name: parsed[name] for name in frame}, index=frame.index)
    result.attrs = {"notes": [], **frame.attrs}
    return result


def _distinct(name: str, column: pd.Series, missing: set[str]) -> _Column:
    codes, distinct = pd.factorize(np.array([as_cell(value) for value in column.tolist()], object))
    known = np.array([not (is_gap(c) or (missing and key(c) in missing)) for c in distinct], bool)
    codes = np.where(known, np.cumsum(known) - 1, -1)[codes]
    cells = distinct[known].tolist()
    return _Column(name, column.index, codes, cells, _under_each_mark(cells))


def _under_each_mark(cells: list[Cell]) -> dict[str, np.ndarray]:
    with suppress(TypeError, ValueError):  # a short cut for the usual column: plain decimals
        texts = cast(list[str], cells)
        is_plain = not re.search(r"[^0-9.eE+-]", "".join(texts))
        if is_plain and not all(map(_NUMBER["comma"].fullmatch, texts)):
            point = np.array(texts, object).astype(float)
            return {"point": point, "comma": np.where(["." in t for t in texts], np.nan, point)}
    bare = _without_unit([cell if is_number(cell) else _normalised(str(cell)) for cell in cells])
    return {style: np.array([_number(cell, style) for cell in bare], float) for style in _NUMBER}


def _normalised(text: str) -> str:
    """Text with ASCII digits and spaces, and with a minus for (5) and 5-."""
    text = tidy(unicodedata.normalize("NFKC", text)).replace("−", "-")
    return re.sub(r"^\(([\d., ]+)\)$|^([\d., ]+)-$", r"-\1\2", text)


def _without_unit(cells: list[Cell]) -> list[Cell]:
    """Strip a unit or a currency, if every cell has the same one."""
    bare: list[Cell] = []
    units = set()
    for cell in cells:
        parts = _WITH_UNIT.fullmatch(cell) if isinstance(cell, str) else None
        if parts is None or not (parts[2] or parts[4]) or _ABBREVIATED.fullmatch(str(cell)):
            return cells
        units.add(((parts[2] or "").strip(), (parts[4] or "").strip()))
        bare.append(parts[1] + parts[3].strip())
    return bare if len(units) == 1 else cells


def _number(cell: Cell, style: str) -> float:
    if isinstance(cell, float):
        return cell
    return float(cell.translate(_TO_PLAIN[style])) if _NUMBER[style].fullmatch(cell) else np.nan


def _numbers_or_dates(
    column: _Column, options: ReadOptions, evidence: set[str], separator: str | None
) -> np.ndarray | None:
    """None for a column of text."""
    as_numbers = column.as_numbers
    if options.decimal:
        style = {".": "point", ",": "comma"}.get(options.decimal, options.decimal)
        as_numbers = {style: as_numbers[style]}
    best = min(as_numbers, key=lambda style: np.isnan(as_numbers[style]).sum())
    failed = np.isnan(as_numbers[best])
    words = failed.copy()
    words[failed] = [key(column.cells[i]) not in _GAPS_AMONG_NUMBERS for i in np.where(failed)[0]]
    if not words.any() and not (failed.any() and failed.all()):
        if len(as_numbers) == 2 and all(
            (np.isnan(other) == failed).all() for other in as_numbers.values()
        ):
            best = _decimal_mark(column, options, evidence, separator)
        return column.per_row(as_numbers[best])
    dates = parse_dates([tidy(cell) for cell in column.cells], column.name, options)
    if dates is not None:
        return column.per_row(dates, np.datetime64("NaT", "s"))
    counts = np.bincount(column.codes[column.codes >= 0])
    numeric = ~(np.isnan(column.as_numbers["point"]) & np.isnan(column.as_numbers["comma"]))
    short = np.array([bool(_ABBREVIATED.fullmatch(tidy(cell))) for cell in column.cells])
    if short.any() and (short | numeric | ~words).all() and len(short) > _FEW_NUMBERS:
        raise DataError(
            f"{column.quote(short)}, which may stand for thousands, millions or a unit. Write the "
            f"numbers out.{_or_as_text(options)}"
        )
    # Levels such as 1, 2, 3 and "more" are categories; a rare word among numbers is a slip.
    levels = numeric.sum() <= _FEW_NUMBERS and counts[words].min(initial=2) > 1
    if counts[numeric].sum() <= counts.sum() / 2 or (levels and not (words & numeric).any()):
        return None
    if (words & numeric).any():
        raise DataError(
            f"{column.quote(words & numeric)}, which is no number with a decimal {best}. Use one "
            f"decimal mark in the column, and name it with {options.spell('decimal', 'MARK')}."
        )
    raise DataError(
        f"{column.quote(words)}, among numbers. Correct it, or set "
        f"{options.spell('missing', 'WORD')} if it marks a gap.{_or_as_text(options)}"
    )


def _or_as_text(options: ReadOptions) -> str:
    advice = " Or list the column under dataset.categorical or dataset.drop."
    return advice if options.prefix == "dataset." else ""


def _decimal_mark(
    column: _Column, options: ReadOptions, evidence: set[str], separator: str | None
) -> str:
    """For a column whose cells are numbers under either mark."""
    point, comma = column.as_numbers["point"], column.as_numbers["comma"]
    differ = (point != comma) & ~np.isnan(point)
    if len(evidence) == 1:
        return next(iter(evidence))
    has_comma = any("," in str(cell) for cell in column.cells)
    if not differ.any() or not (evidence or has_comma or separator == ";"):
        return "point"
    raise DataError(
        f"{column.quote(differ)}, which may be {tidy(point[differ][0])} or "
        f"{tidy(comma[differ][0])}. Set {options.spell('decimal', 'point')} or "
        f"{options.spell('decimal', 'comma')}."
    )
