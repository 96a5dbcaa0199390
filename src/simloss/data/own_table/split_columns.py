"""The columns that say how rows may be split: each row's group, time or part."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from simloss.data import schema as schemas
from simloss.data.dataset import Dataset
from simloss.data.own_table.labels import merged_spellings
from simloss.data.reading.options import TableOptions
from simloss.data.reading.values import as_written, refuse
from simloss.data.words import key
from simloss.errors import ConfigError, DataError

_SPELLINGS = {
    "train": "train|training|tr|trn|learn|learning",
    "validation": "validation|valid|validate|val|va|dev|devel|development",
    "test": "test|testing|te|tst|holdout|heldout",
}
_PERIOD = r"^(\d{4})(?:[-/]|[- ]?[QqWwMm])(\d{1,2})$"  # as 2024-03, 2024Q1 or 2024-W07


def with_split_columns(
    dataset: Dataset,
    cells: pd.DataFrame,
    frame: pd.DataFrame,
    roles: dict[str, str],
    options: TableOptions,
) -> Dataset:
    """`frame` has the data set's rows of `cells`, parsed."""
    named = {role: frame[roles[role]] for role in ("group", "time", "split") if role in roles}
    if "time" in named and len(named) > 1:
        raise ConfigError(f"{options.prefix}time combines with neither group nor split. Set one.")
    for role, column in named.items():
        refuse(column, column.isna(), f"{options.prefix}{role} needs a value in every row.")
    groups = group_numbers(named["group"], options) if "group" in named else None
    times = _times(named["time"], cells[roles["time"]]) if "time" in named else None
    parts = _parts(named["split"]) if "split" in named else None
    if groups is not None and parts:
        divided = pd.Series(in_several_parts(groups, parts), frame.index)
        refuse(named["group"], divided, "That group has rows in several parts. Put it in one.")
    return replace(dataset, groups=groups, times=times, parts=parts, fixed_parts=bool(parts))


def group_numbers(cells: pd.Series, options: TableOptions) -> np.ndarray:
    """Numbered in order of appearance, so that renaming the groups changes no split."""
    rows, spellings = pd.factorize(cells, use_na_sentinel=False)
    names = np.array([key(name, match_case=options.match_case) for name in spellings], object)
    return pd.factorize(names)[0][rows].astype(np.int64)


def in_several_parts(groups: np.ndarray, parts: dict[str, np.ndarray]) -> np.ndarray:
    """For each row, whether its group is divided."""
    present = np.concatenate([np.unique(groups[rows]) for rows in parts.values()])
    return np.bincount(present, minlength=groups.max() + 1)[groups] > 1


def _times(parsed: pd.Series, cells: pd.Series) -> np.ndarray:
    advice = "Write numbers or dates in one way, such as 2024-03-31, 2024-03 or 2024-Q1."
    merged = merged_spellings(as_written(cells), parsed)
    refuse(cells, merged, f"As a number it equals another time. {advice}")
    if parsed.dtype.kind in "fM":
        return schemas.as_numbers(parsed)
    periods = parsed.str.extract(_PERIOD).astype(float)
    refuse(parsed, periods[0].isna(), advice)
    return (periods[0] * 100 + periods[1]).to_numpy()


def _parts(cells: pd.Series) -> dict[str, np.ndarray]:
    words = cells.map({word: re.sub(r"[\W_]", "", key(word)) for word in cells.unique()})
    marks = pd.DataFrame(
        {p: words.str.fullmatch(f"({w})(set|data)?") for p, w in _SPELLINGS.items()}
    )
    refuse(cells, ~marks.any(axis=1), "Write train, valid or test in every row.")
    if not marks["train"].any() or not marks["test"].any():
        raise DataError(f"Column '{cells.name}' must mark some rows as train, and some as test.")
    return {part: np.flatnonzero(rows) for part, rows in marks.items() if rows.any()}
