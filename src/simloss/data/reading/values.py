"""Deciding, a column at a time, whether cells are numbers, dates or text."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from numbers import Real

import numpy as np
import pandas as pd

from simloss.data.reading.dates import read_dates
from simloss.data.reading.options import ReadOptions
from simloss.data.words import key, tidy
from simloss.errors import DataError

GAPS = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>"}
GAPS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_GAPS_AMONG_NUMBERS = {"none", "-", "--", "–", "—", "."}  # elsewhere these may be categories
_FEW_LEVELS = 10

# For each decimal mark: digits, perhaps grouped in threes, then a fraction and an exponent.
_NUMBER = {
    style: rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+)(?:{mark}\d*)?|{mark}\d+)"
    r"(?:[eE][+-]?\d+)?"
    for style, mark, group in [("point", r"\.", ","), ("comma", ",", ".")]
}
_TO_PLAIN = {"point": str.maketrans("", "", ", '’"), "comma": str.maketrans(",", ".", ". '’")}
_MARKS = list(_NUMBER)
_CURRENCY = "[$€£¥₹]"
_AMOUNT = re.compile(
    rf"([+-]?)({_CURRENCY}?) ?([+-]?[\d.,](?:[\d., '’]*[\d.,])?(?:[eE][+-]?\d+)?) ?"
    rf"((?:[%°]|{_CURRENCY}|[^\W\d_])\D{{0,9}})?"
)


def is_number(cell: object) -> bool:
    return any(re.fullmatch(form, tidy(cell)) for form in _NUMBER.values())


def parse_columns(
    cells: pd.DataFrame, options: ReadOptions, text: Collection[str], labels: Collection[str] = ()
) -> pd.DataFrame:
    """Float64, date and text columns. Those in `text` stay text; in `labels`, NA is a word too."""
    as_text, missing = set(map(key, [*text, *labels])), set(map(key, options.missing))
    parsed, words, amounts, units = {}, {}, {}, {}
    for name, column in cells.items():
        column = column.infer_objects()
        if column.dtype.kind in "iuf" and key(name) not in as_text:
            parsed[name] = column.astype(float)
            continue
        written = as_written(column)
        gaps = written == "" if name in labels else written.str.lower().isin(GAPS)
        words[name] = written[~gaps & ~written.map(key).isin(missing) if missing else ~gaps]
        if key(name) not in as_text:
            amounts[name] = _amounts(words[name], column)
    # A column such as 1,234 is read like the file's unambiguous columns, if those agree.
    fitting = ([mark for mark in _MARKS if read[mark].notna().all()] for read in amounts.values())
    usual = {marks[0] for marks in fitting if len(marks) == 1}
    for name, column in words.items():
        values = None
        if name in amounts:
            values, units[name] = _values(column, amounts.pop(name), options, usual, cells.attrs)
        if values is None:
            values = column.map({word: tidy(word) for word in column.unique()}).astype(object)
        parsed[name] = values.reindex(cells.index)
    if gap_numbers := [float(word) for word in missing if re.fullmatch(r"-?\d+(\.\d+)?", word)]:
        parsed = {name: column.mask(column.isin(gap_numbers)) for name, column in parsed.items()}
    frame = pd.DataFrame({name: parsed[name] for name in cells}).infer_objects()
    frame.attrs = {
        "notes": [],
        "title": "",
        **cells.attrs,
        "units": {n: u for n, u in units.items() if u},
    }
    return frame


def as_written(column: pd.Series) -> pd.Series:
    """Cells of any type as text, which is empty for a missing value."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(_cell_as_text, na_action="ignore")
    return column.astype("string[pyarrow]").fillna("").str.strip()


def quote(cells: pd.Series, marked: pd.Series) -> str:
    """Where the first of the marked cells is, for a message."""
    row = marked.idxmax()
    return f"Column '{cells.name}' has '{tidy(cells[row])[:40]}' in row {row}"


def _cell_as_text(cell: object) -> str:
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else tidy(cell)


def _amounts(text: pd.Series, cells: pd.Series) -> pd.DataFrame:
    """Each cell as a number under each decimal mark, or NaN, and its unit."""
    with suppress(ValueError):  # a short cut for the usual column, of plain decimals
        point = text.astype("float64[pyarrow]").astype(float)
        if cells.dtype != object and not text.str.fullmatch(_NUMBER["comma"]).all():
            comma = point.mask(text.str.contains(".", regex=False))
            return pd.DataFrame({"point": point, "comma": comma, "unit": ""})
    codes, distinct = pd.factorize(text)
    read = pd.DataFrame(map(_amount, distinct), columns=[*_MARKS, "unit"])
    read = read.astype(dict.fromkeys(_MARKS, float)).iloc[codes].set_axis(text.index)
    if cells.dtype == object:  # numbers that a workbook stores as such have no decimal mark
        stored = [row for row, cell in cells[text.index].items() if _is_stored_number(cell)]
        read.loc[stored, _MARKS] = cells[stored].to_numpy(float)[:, None].repeat(2, axis=1)
    return read


def _is_stored_number(cell: object) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool)


def _amount(cell: str) -> tuple[float, float, str]:
    cell = tidy(unicodedata.normalize("NFKC", cell)).replace("−", "-")
    if re.fullmatch(r"(?i)[+-]?inf(inity)?", cell):
        return float(cell), float(cell), ""
    if not (parts := _AMOUNT.fullmatch(re.sub(r"^\((.+)\)$|^([\d., ]+)-$", r"-\1\2", cell))):
        return np.nan, np.nan, ""
    sign, currency, digits, unit = parts.groups("")
    point, comma = (
        float((sign + digits).translate(_TO_PLAIN[mark]))
        if re.fullmatch(_NUMBER[mark], sign + digits, re.ASCII)
        else np.nan
        for mark in _MARKS
    )
    return point, comma, currency + unit


def _values(
    text: pd.Series, amounts: pd.DataFrame, options: ReadOptions, usual: set[str], about: dict
) -> tuple[pd.Series | None, str]:
    """A column's numbers or dates, or None for text, and its unit."""
    if text.empty:
        return amounts["point"], ""
    filled = ~text.str.lower().isin(_GAPS_AMONG_NUMBERS)
    text, amounts = text[filled], amounts[filled]
    numeric = amounts[_MARKS].notna().any(axis=1)
    unit = amounts["unit"][numeric].mode().get(0, "")
    numeric &= amounts["unit"] == unit
    if numeric.sum() <= len(text) / 2:
        if (dates := read_dates(text, options)) is not None and dates.isna().any():
            raise DataError(f"{quote(text, dates.isna())}, among dates. {_advice(options)}")
        return dates, ""
    if not numeric.all():
        # Levels such as 1, 2, 3 and "more" are categories; a rare word among numbers is a slip.
        if text[numeric].nunique() <= _FEW_LEVELS and text[~numeric].value_counts().min() > 1:
            return None, ""
        among = f"numbers in {unit}" if unit else "numbers"
        raise DataError(f"{quote(text, ~numeric)}, among {among}. {_advice(options)}")
    mark = options.decimal or _decimal_mark(text, amounts, options, usual, about.get("separator"))
    if (wrong := amounts[mark].isna()).any():
        raise DataError(
            f"{quote(text, wrong)}, which is no number with a decimal {mark}. Use one decimal "
            f"mark in the column, and name it with {options.spell('decimal', 'MARK')}."
        )
    return amounts[mark], unit


def _decimal_mark(
    text: pd.Series,
    amounts: pd.DataFrame,
    options: ReadOptions,
    usual: set[str],
    separator: str | None,
) -> str:
    point, comma = amounts["point"], amounts["comma"]
    if point.count() != comma.count() or point.equals(comma) or point.hasnans:
        return "point" if point.count() >= comma.count() else "comma"
    if not usual and separator != ";" and not text.str.contains(",").any():
        usual = {"point"}
    is_money = re.search(_CURRENCY, amounts["unit"].iloc[0])  # which seldom has three decimals
    if len(usual) == 1 and not (is_money and (amounts[min(usual)] % 1).any()):
        return min(usual)
    row = (point != comma).idxmax()
    raise DataError(
        f"{quote(text, point != comma)}, which may be {tidy(point[row])} or {tidy(comma[row])}. "
        f"Set {options.spell('decimal', 'point')} or {options.spell('decimal', 'comma')}."
    )


def _advice(options: ReadOptions) -> str:
    advice = f"Correct it, or set {options.spell('missing', 'WORD')} if it marks a gap."
    if options.prefix == "dataset.":
        advice += " Or list the column under dataset.categorical or dataset.drop."
    return advice
