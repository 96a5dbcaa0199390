"""What would give a table's targets away: copies of rows, IDs, and a copy of the target."""

import re

import numpy as np
import pandas as pd

from simloss.data.copies import separate_copies
from simloss.data.dataset import Dataset
from simloss.data.own_table.split_columns import group_numbers, in_several_parts
from simloss.data.reading.options import TableOptions
from simloss.data.words import find_column
from simloss.errors import DataError

_ROW_ID = re.compile(r"(?i:(^|[\W_])(id|index|row|key|no|nr)\W*$)|[a-z](Id|ID)$")
_GROUP_ID = re.compile(
    r"(?i:(^|[\W_])(u?u?id|pid|mrn)\W*$)|[a-z](Id|ID)$|(?i:^id[\W_]|^(patient|subject|subj|person"
    r"|participant|individual|user|customer|client|speaker|donor|household)"
    r"[\W_]*(id|no|nr|num|number|name|code)?\W*$)"
)


def without_leaks(
    dataset: Dataset,
    frame: pd.DataFrame,
    features: list[str],
    roles: dict[str, str],
    options: TableOptions,
) -> tuple[Dataset, list[str]]:
    """The data set with its copies kept together, and notes on the leaks that the user allows."""
    row_ids = [name for name in features if _numbers_the_rows(frame[name])]
    compared = [name for name in [*features, roles.get("text")] if name and name not in row_ids]
    fingerprints = _fingerprints(frame[compared], options)
    targets, note = pd.Series(dataset.targets, frame.index), ""
    is_first = ~np.array(fingerprints.duplicated())
    if is_first.all() or ("text" not in roles and _repeat_by_nature(frame[compared], is_first)):
        is_first[:] = True
    else:
        dataset, note = separate_copies(dataset, fingerprints.to_numpy())

    notes = [note] if note else []
    allowed = {find_column(name, frame) for name in [*options.keep, *options.drop]}
    for name in [name for name in frame if name not in roles.values()]:
        remedy = f"leave it out with {options.spell('drop', name)}"
        if name in features and _copies_the_target(frame[name], targets, dataset):
            leak = "is a copy of the target"
        elif name in row_ids and dataset.times is None and _order_tells(frame[name], targets):
            leak = "numbers the rows in an order that gives the target away"
        elif _is_repeated_id(frame[name], is_first, dataset, options):
            leak = "is an ID that repeats, so rows of one ID are both trained on and tested"
            remedy = f"keep them together with {options.spell('group', name)}, {remedy}"
        else:
            continue
        if name not in allowed:
            keep = options.spell("keep", name)
            raise DataError(f"The column '{name}' {leak}: {remedy}, or use it with {keep}.")
        notes.append(f"The scores may be too high: the column '{name}' {leak}.")
    return dataset, notes


def _fingerprints(frame: pd.DataFrame, options: TableOptions) -> pd.Series:
    """A number for each row, equal for equal rows however their words are typed."""
    if frame.empty:
        return frame.index.to_series()
    coded = {n: c if c.dtype.kind in "fM" else group_numbers(c, options) for n, c in frame.items()}
    return pd.util.hash_pandas_object(pd.DataFrame(coded, frame.index, copy=False), index=False)


def _repeat_by_nature(frame: pd.DataFrame, is_first: np.ndarray) -> bool:
    """Whether rows that are put together at random from the columns' values often repeat too."""
    random, distinct = np.random.default_rng(0), frame[is_first]
    drawn = {name: random.choice(pd.factorize(distinct[name])[0], len(frame)) for name in frame}
    return 5 * pd.DataFrame(drawn).duplicated().sum() >= len(frame) - len(distinct)


def _copies_the_target(cells: pd.Series, targets: pd.Series, dataset: Dataset) -> bool:
    """Relabelled or rescaled, in most rows."""
    cells = cells.dropna()
    if len(cells) <= len(targets) / 2 or (targets := targets[cells.index]).nunique() == 1:
        return False
    if dataset.classes:
        return cells.nunique() == targets.nunique() and targets.groupby(cells).nunique().max() == 1
    return cells.dtype.kind == "f" and abs(cells.corr(targets)) > 0.9999


def _numbers_the_rows(cells: pd.Series) -> bool:
    if cells.dtype.kind != "f" or (cells.to_numpy() % 1).any() or not cells.is_unique:
        return False
    return bool(_ROW_ID.search(str(cells.name))) or np.ptp(cells) < 1.1 * len(cells)


def _order_tells(cells: pd.Series, targets: pd.Series) -> bool:
    """Whether neighbours in a column's order have like targets, by four standard errors."""
    return targets[cells.sort_values().index].rank().autocorr() > 4 / np.sqrt(len(cells))


def _is_repeated_id(
    cells: pd.Series, is_first: np.ndarray, dataset: Dataset, options: TableOptions
) -> bool:
    if dataset.groups is not None or dataset.times is not None or cells.dtype.kind == "M":
        return False
    if cells.dtype.kind == "f" and (cells.dropna().to_numpy() % 1).any():
        return False
    named, values = bool(_GROUP_ID.search(str(cells.name))), cells.dropna().unique()
    if len(values) < (5 if named else 20):  # fewer are ordinary categories
        return False
    repeated = cells.notna() & cells.where(is_first).duplicated(keep=False)
    if dataset.parts:
        repeated &= in_several_parts(group_numbers(cells, options), dataset.parts)
    share = repeated[is_first].mean()
    if named or all(re.fullmatch(r"[^\W\d]\D{0,11}\d+", str(v)) for v in values):  # as P017
        return share >= (0.05 if named else 0.25)
    # Whatever its name: each value has one target, and the values' order says nothing about it.
    targets = pd.Series(dataset.targets).groupby(cells.to_numpy())
    changes = targets.first().diff().ne(0).mean()
    return share > 0.5 and targets.nunique().max() == 1 and changes > 0.25
