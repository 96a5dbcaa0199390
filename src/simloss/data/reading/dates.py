"""Reading a column of dates by listed formats, since pandas would guess between day and month."""

import pandas as pd

from simloss.data.reading.options import ReadOptions
from simloss.errors import DataError

_DATE = r"(\w{1,9})([-/. ])(\w{1,9})[-/., ]+(\d{1,4})(?:[T, ]+(\d\d?:.*))?"
_PLAIN = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y"]
_DAY_FIRST = ["%d %m %Y", "%d %m %y"]
_MONTH_FIRST = ["%m %d %Y", "%m %d %y"]


def read_dates(text: pd.Series, options: ReadOptions) -> pd.Series | None:
    """Times in UTC by the format that fits best, else NaT; None unless most cells are dates."""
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
    differ = (dates != other) & dates.notna() & parts[1].ne(".")  # 01.02.2024 is always in February
    if options.day_first is None and dates.count() == other.count() and differ.any():
        raise DataError(
            f"Column '{text.name}' has '{text[differ].iloc[0]}' in row {differ.idxmax()}, which "
            f"may start with the day or the month. Set {options.spell('day_first', 'true')} or "
            f"{options.spell('day_first', 'false')}."
        )
    if max(dates.count(), other.count()) <= len(text) / 2:
        return None
    clock = "1970-01-01 " + parts[4].fillna("00:00")
    times = pd.to_datetime(clock, format="mixed", utc=True, errors="coerce")
    return (dates + (times - pd.Timestamp(0, tz="UTC"))).astype("datetime64[s]")
