"""Deciding, a column at a time, whether cells are numbers, dates or text."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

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
    rf"([+-]?)({_CURRENCY}?) ?([+-]?[\d., '’]*\d(?:[.,]$|[.,]?[eE][+-]?\d+)?) ?"
    rf"((?:[%°]|{_CURRENCY}|[^\W\d_])\D{{0,9}})?"
)


def is_number(cell: object) -> bool:
    return any(re.fullmatch(form, tidy(cell)) for form in _NUMBER.values())


def parse_columns(
    cells: pd.DataFrame, options: ReadOptions, text: Collection[str], labels: Collection[str] = ()
) -> pd.DataFrame:
    """Float64, date and text columns. Those in `text` stay text; in `labels`, NA is a word too."""
    as_text, missing = set(map(key, [*text, *labels])), set(map(key, options.missing))
    parsed, undecided = {}, {}
    units: dict[str, str] = {}
    usual: set[str] = set()  # the decimal marks of the columns that allow only one
    for name, column in cells.items():
        column = column.infer_objects()
        if column.dtype.kind in "iuf" and key(name) not in as_text:
            parsed[name] = column.astype(float)
            continue
        words = as_written(column)
        gaps = words == "" if name in labels else words.str.lower().isin(GAPS)
        words = words[~(gaps | words.map(key).isin(missing)) if missing else ~gaps]
        if key(name) in as_text:
            parsed[name] = _tidied(words)
        elif (numbers := _plain_numbers(words, options)) is not None:
            parsed[name] = numbers
            usual |= {"point"} if words.str.contains(".", regex=False).any() else set()
        else:
            amounts = _amounts(words, column)
            marks = [mark for mark in _MARKS if not amounts[mark].hasnans]
            usual |= set(marks) if len(marks) == 1 else set()
            undecided[name] = words, amounts
    # A column such as 1,234 is read like the file's unambiguous columns, if those agree.
    for name, (words, amounts) in undecided.items():
        values, unit = _values(words, amounts, options, usual, cells.attrs.get("separator"))
        units |= {name: unit} if unit else {}
        parsed[name] = _tidied(words) if values is None else values
    if gap_numbers := [float(word) for word in missing if re.fullmatch(r"-?\d+(\.\d+)?", word)]:
        parsed = {name: column.mask(column.isin(gap_numbers)) for name, column in parsed.items()}
    frame = pd.DataFrame({name: parsed[name] for name in cells}, cells.index).infer_objects()
    frame.attrs = {"notes": [], "title": "", **cells.attrs, "units": units}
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


def _tidied(text: pd.Series) -> pd.Series:
    return text.map({word: tidy(word) for word in text.unique()}).astype(object)


def _plain_numbers(text: pd.Series, options: ReadOptions) -> pd.Series | None:
    """A short cut for the usual column, which Arrow converts and which can be read only one way."""
    with suppress(ValueError):
        numbers = text.astype("float64[pyarrow]").astype(float)
        dotted = text[text.str.contains(".", regex=False)]
        may_be_comma = options.decimal == "comma" or dotted.str.fullmatch(_NUMBER["comma"]).all()
        if dotted.empty or not may_be_comma:
            return numbers
    return None


def _amounts(text: pd.Series, cells: pd.Series) -> pd.DataFrame:
    """Each cell as a number under each decimal mark, or NaN, and its unit."""
    codes, distinct = pd.factorize(text)
    read = pd.DataFrame(map(_amount, distinct), columns=[*_MARKS, "unit"])
    read = read.astype(dict.fromkeys(_MARKS, float)).iloc[codes].set_axis(text.index)
    if cells.dtype == object:  # numbers that a workbook stores as such have no decimal mark
        stored = [row for row, cell in cells[text.index].items() if isinstance(cell, float)]
        read.loc[stored, _MARKS] = cells[stored].to_numpy(float)[:, None].repeat(2, axis=1)
    return read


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
    text: pd.Series,
    amounts: pd.DataFrame,
    options: ReadOptions,
    usual: set[str],
    separator: str | None,
) -> tuple[pd.Series | None, str]:
    """A column's numbers or dates, or None for text, and its unit."""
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
    mark = options.decimal or _decimal_mark(text, amounts, options, usual, separator)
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
