"""Recognising a spreadsheet's final rows of sums or means by their numbers.

A row that says Total is gone by now: `reading/layout` drops it before the word spoils a column.
"""

import math

import pandas as pd

_MOST_ROWS = 3
_ROUNDING = 0.01  # of a column's standard deviation
_FEWEST_ABOVE = 10  # with fewer rows, or one column, a match could be chance


def summary_rows(frame: pd.DataFrame) -> list[int]:
    """The last rows of a parsed frame, if each only sums up the rows above them."""
    numbers = frame.select_dtypes("float").replace([-math.inf, math.inf], math.nan)
    for count in range(min(_MOST_ROWS, len(frame) - _FEWEST_ABOVE), 0, -1):
        above, last = numbers.iloc[:-count], numbers.iloc[-count:]
        varying = above.columns[above.max() > above.min()]
        summaries = [above[varying].sum(), above[varying].mean()]
        tolerance = _ROUNDING * above[varying].std()
        if all(
            len(row.dropna()) > 1
            and not all(((row - summary).abs() > tolerance).any() for summary in summaries)
            for _, row in last[varying].iterrows()
        ):
            return list(last.index)
    return []
