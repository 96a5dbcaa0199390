"""The columns that say how rows may be split: each row's group, time or part."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from simloss.data import schema as schemas
from simloss.data.dataset import Dataset
from simloss.data.own_table.labels import merged_spellings
from simloss.data.own_table.options import TableOptions
from simloss.data.reading.values import as_written
from simloss.data.words import key, tidy
from simloss.errors import ConfigError, DataError
from simloss.text import listing

_FEWEST = 3  # groups or times: one each for training, validation and test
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
    remarks: list[str],
) -> Dataset:
    """`frame` has the data set's rows of `cells`, parsed."""
    named = {role: roles[role] for role in ("group", "time", "split") if role in roles}
    if "time" in named and len(named) > 1:
        both = " and ".join(options.spell(role, name) for role, name in named.items())
        raise ConfigError(f"{both} would cut the rows in different ways. Set only one of them.")
    for role, name in named.items():
        column, setting = frame[name], options.spell(role, name)
        if column.hasnans:
            raise DataError(
                f"{setting} needs a value in every row, and row {column.isna().idxmax()} has none. "
                "Fill it in, or remove the row."
            )
        if role == "split":
            parts = _parts(column, setting)
            sizes = ", ".join(f"{part} {len(rows):,}" for part, rows in parts.items())
            cut = "" if "validation" in parts else "; validation rows are cut from training"
            remarks.append(f"Parts by '{name}', which is no feature: {sizes}{cut}.")
            dataset = replace(dataset, parts=parts, fixed_parts=True)
            continue
        if role == "group":
            values = group_numbers(column, options)
            dataset, rule = replace(dataset, groups=values), "each stays in one part"
        else:
            values = _times(column, as_written(cells[name]), setting)
            dataset, rule = replace(dataset, times=values), "the latest are tested"
        if (count := len(np.unique(values))) < _FEWEST:
            raise DataError(
                f"{setting} has {count} different value(s), and training, validation and test "
                "need one each. Name a finer column."
            )
        remarks.append(f"{count:,} {role}s in '{name}', which is no feature; {rule}.")
    if dataset.groups is not None and dataset.parts:
        divided = in_several_parts(dataset.groups, dataset.parts)
        if divided.any():
            raise DataError(
                f"The group '{frame[named['group']][divided].iloc[0]}' has rows in several parts "
                f"of '{named['split']}'. Mend that column, or set only one of "
                f"{options.prefix}group and {options.prefix}split."
            )
    return dataset


def group_numbers(cells: pd.Series, options: TableOptions) -> np.ndarray:
    """Numbered in order of appearance, so that renaming the groups changes no split."""
    rows, spellings = pd.factorize(cells, use_na_sentinel=False)
    names = np.array([key(name, match_case=options.match_case) for name in spellings], object)
    return pd.factorize(names)[0][rows].astype(np.int64)


def in_several_parts(groups: np.ndarray, parts: dict[str, np.ndarray]) -> np.ndarray:
    """For each row, whether its group is divided."""
    present = np.concatenate([np.unique(groups[rows]) for rows in parts.values()])
    return np.bincount(present, minlength=groups.max() + 1)[groups] > 1


def _times(cells: pd.Series, written: pd.Series, setting: str) -> np.ndarray:
    if len(merged := merged_spellings(written, cells)):
        raise DataError(
            f"{setting} has {listing(merged.index, 2)}, which as numbers would be one time. "
            "Write months as 2024-01, or each time in one way."
        )
    if cells.dtype.kind in "fM":
        return schemas.as_numbers(cells)
    periods = cells.str.extract(_PERIOD).astype(float)
    if (unknown := periods[0].isna()).any():
        raise DataError(
            f"{setting} has '{cells[unknown].iloc[0]}' in row {unknown.idxmax()}. It needs "
            "numbers, or dates in one format, such as 2024-03-31, 2024-03 or 2024-Q1."
        )
    return (periods[0] * 100 + periods[1]).to_numpy()


def _parts(cells: pd.Series, setting: str) -> dict[str, np.ndarray]:
    meanings = {spelling: _part(spelling) for spelling in cells.unique()}
    named = cells.map(meanings)
    if (unknown := named.isna()).any():
        raise DataError(
            f"{setting} has '{tidy(cells[unknown].iloc[0])}' in row {unknown.idxmax()}. Write "
            "train, valid or test in every row."
        )
    parts = {part: np.flatnonzero(named == part) for part in _SPELLINGS}
    for part in ("train", "test"):
        if not len(parts[part]):
            raise DataError(f"{setting} marks no row with a target as {part}. Mark some.")
    return {part: rows for part, rows in parts.items() if len(rows)}


def _part(spelling: str) -> str | None:
    word = re.sub(r"[\W_]", "", key(spelling))
    known = (p for p, words in _SPELLINGS.items() if re.fullmatch(f"({words})(set|data)?", word))
    return next(known, None)
