"""Deciding, a column at a time, whether cells are numbers, dates or text."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from simloss.data.reading.options import ReadOptions
from simloss.data.words import key, tidy
from simloss.errors import DataError

GAPS = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>"}
GAPS |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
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

# Dates go by listed formats, since pandas would guess between day and month.
_DATE = r"(\w{1,9})([-/. ])(\w{1,9})[-/., ]+(\d{1,4})(?:[T, ]+(\d\d?:.*))?"
_PLAIN = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y"]
_DAY_FIRST, _MONTH_FIRST = ["%d %m %Y", "%d %m %y"], ["%m %d %Y", "%m %d %y"]


def is_number(cell: object) -> bool:
    return any(re.fullmatch(form, tidy(cell)) for form in _NUMBER.values())


def parse_columns(
    cells: pd.DataFrame, options: ReadOptions, text: Collection[str], labels: Collection[str] = ()
) -> pd.DataFrame:
    """Float64, date and text columns. Those in `text` stay text; in `labels`, NA is a word too."""
    as_text, missing = set(map(key, [*text, *labels])), set(map(key, options.missing))
    parsed, amounts = {}, {}
    marks: set[str] = set()  # the decimal marks of the columns that allow only one
    for name, column in cells.infer_objects().items():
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
            marks |= {"point"} if words.str.contains(".", regex=False).any() else set()
        elif (readings := _amounts(_without_dashes(words), column, options)) is not None:
            amounts[name] = words[readings.index], readings
            possible = {mark for mark in _MARKS if not readings[mark].hasnans}
            marks |= possible if len(possible) == 1 else set()
        else:
            dates = _dates(_without_dashes(words), options)
            parsed[name] = _tidied(words) if dates is None else dates
    for name, (words, readings) in amounts.items():
        suggests_comma = cells.attrs.get("separator") == ";" or words.str.contains(",").any()
        parsed[name] = _numbers(
            words, readings, marks or ([] if suggests_comma else ["point"]), options
        )
    if gap_numbers := [float(word) for word in missing if re.fullmatch(r"-?\d+(\.\d+)?", word)]:
        parsed = {name: column.mask(column.isin(gap_numbers)) for name, column in parsed.items()}
    frame = pd.DataFrame({name: parsed[name] for name in cells}, cells.index).infer_objects()
    units = {name: unit for name, (_, read) in amounts.items() if (unit := read["unit"].iloc[0])}
    frame.attrs = {"notes": [], "title": "", **cells.attrs, "units": units}
    return frame


def as_written(column: pd.Series) -> pd.Series:
    """Cells of any type as text, which is empty for a missing value."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(_cell_as_text, na_action="ignore")
    return column.astype("string[pyarrow]").fillna("").str.strip()


def refuse(cells: pd.Series, wrong: pd.Series, advice: str) -> None:
    """Stop at the first wrong cell, if there is one."""
    if wrong.any():
        row = wrong.idxmax()
        cell = "" if pd.isna(cells[row]) else tidy(cells[row])[:40]
        raise DataError(f"Column '{cells.name}' has '{cell}' in row {row}. {advice}")


def _cell_as_text(cell: object) -> str:
    return str(cell).lower() if isinstance(cell, bool | np.bool_) else tidy(cell)


def _without_dashes(text: pd.Series) -> pd.Series:
    """These mark gaps among numbers and dates; among words they may be categories."""
    return text[~text.str.lower().isin({"none", "-", "--", "–", "—", "."})]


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


def _amounts(text: pd.Series, cells: pd.Series, options: ReadOptions) -> pd.DataFrame | None:
    """Each cell as a number under each decimal mark, and its unit; None unless most are numbers."""
    codes, distinct = pd.factorize(text)
    read = pd.DataFrame(map(_amount, distinct), columns=[*_MARKS, "unit"])
    read = read.astype(dict.fromkeys(_MARKS, float)).iloc[codes].set_axis(text.index)
    if cells.dtype == object:  # numbers that a workbook stores as such have no decimal mark
        stored = [row for row, cell in cells[text.index].items() if isinstance(cell, float)]
        read.loc[stored, _MARKS] = cells[stored].to_numpy(float)[:, None].repeat(2, axis=1)
    numeric = read[_MARKS].notna().any(axis=1)
    numeric &= read["unit"] == read["unit"][numeric].mode().get(0, "")
    # Levels such as 1, 2, 3 and "more" are categories; a rare word among numbers is a slip.
    words_repeat = not numeric.all() and text[~numeric].value_counts().min() > 1
    if numeric.sum() <= len(text) / 2 or (words_repeat and text[numeric].nunique() <= _FEW_LEVELS):
        return None
    refuse(text, ~numeric, _unlike_the_rest("numbers in one unit", options))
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


def _numbers(
    text: pd.Series, readings: pd.DataFrame, usual: Collection[str], options: ReadOptions
) -> pd.Series:
    """A column such as 1,234 takes the file's `usual` decimal mark, if there is just one."""
    mark = options.decimal or readings[_MARKS].count().idxmax()
    advice = f"Set {options.spell('decimal', 'point')} or {options.spell('decimal', 'comma')}."
    if not options.decimal and readings[_MARKS].notna().all(axis=None):
        mark = min(usual, default=mark)
        is_money = re.search(_CURRENCY, readings["unit"].iloc[0])  # which seldom has three decimals
        if len(usual) != 1 or (is_money and (readings[mark] % 1).any()):
            refuse(text, readings["point"] != readings["comma"], f"That is ambiguous. {advice}")
    refuse(text, readings[mark].isna(), f"Use one decimal mark in the column. {advice}")
    return readings[mark]


def _dates(text: pd.Series, options: ReadOptions) -> pd.Series | None:
    """Times in UTC by the format that fits best; None unless most cells are dates."""
    if not text.str.fullmatch(_DATE).sum() > len(text) / 2:
        return None
    parts = text.str.extract(f"^{_DATE}$")
    days = parts[0] + " " + parts[2] + " " + parts[3]

    def best(formats: list[str]) -> pd.Series:
        readings = (pd.to_datetime(days, format=form, errors="coerce") for form in formats)
        return max(readings, key=pd.Series.count)

    dates, other = best(_PLAIN + _DAY_FIRST), best(_PLAIN + _MONTH_FIRST)
    if options.day_first is False or (options.day_first is None and other.count() > dates.count()):
        dates, other = other, dates
    if options.day_first is None and dates.count() == other.count():
        differ = (dates != other) & dates.notna() & parts[1].ne(".")  # 01.02. is in February
        refuse(
            text, differ, f"That is ambiguous. Set {options.spell('day_first', 'true')} or false."
        )
    if max(dates.count(), other.count()) <= len(text) / 2:
        return None
    clock = "1970-01-01 " + parts[4].fillna("00:00")
    times = pd.to_datetime(clock, format="mixed", utc=True, errors="coerce")
    dates = (dates + (times - pd.Timestamp(0, tz="UTC"))).astype("datetime64[s]")
    refuse(text, dates.isna(), _unlike_the_rest("dates", options))
    return dates


def _unlike_the_rest(kind: str, options: ReadOptions) -> str:
    advice = (
        f"The rest are {kind}. Correct it, or set {options.spell('missing', 'WORD')} for a gap."
    )
    if options.prefix == "dataset.":
        advice += " Or list the column under dataset.categorical or dataset.drop."
    return advice
