"""Noticing rows that belong together, which a random split would put on both sides."""

import re

import numpy as np
import pandas as pd

from simloss.data.dataset import Dataset
from simloss.data.own_table.options import TableOptions
from simloss.data.own_table.remarks import override
from simloss.data.own_table.split_columns import group_numbers, in_several_parts
from simloss.data.preprocessing import Preprocessing

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(u?u?id|pid|mrn)\W*$)|[a-z](Id|ID)$|(?i:^id[\W_]|^(patient|subject|subj|person"
    r"|participant|individual|user|customer|client|speaker|donor|animal|household|family|group)"
    r"[\W_]*(id|no|nr|num|number|name|code)?\W*$)"
)
_SERIAL = re.compile(r"\D{1,12}\d+")  # as P017
_FEWEST_IDS = 5
_FEWEST_UNNAMED_IDS = 20  # fewer are ordinary categories
_MANY_ROWS = 0.25  # as a share

_SAMPLED_ROWS = 300
_FEWEST_COPIES = 20
_NEIGHBOURS = 50
_MUCH_NEARER = 3.0


def repeat_warnings(dataset: Dataset, frame: pd.DataFrame, options: TableOptions) -> list[str]:
    """`frame` has the data set's rows, and the columns that could identify a group."""
    if dataset.groups is not None or dataset.times is not None:
        return []
    effect = "can be both trained on and tested, which inflates the scores"
    warnings = [
        f"Warning: '{name}' looks like an ID and repeats ({cells.nunique():,} values in "
        f"{len(cells):,} rows), so rows of one ID {effect}. Keep them together with "
        f"{override('dataset.group', str(name))}."
        for name, cells in frame.items()
        if _is_repeated_id(cells, dataset, options)
    ]
    if warnings or dataset.parts:
        return warnings
    share = near_copies(dataset.inputs)
    if share < _MANY_ROWS or share * len(frame) < _FEWEST_COPIES:
        return []
    return [
        f"Warning: about {share:.0%} of the rows have a near copy, so the same case {effect}. "
        "If a column tells which rows belong together, name it with dataset.group=COLUMN."
    ]


def _is_repeated_id(cells: pd.Series, dataset: Dataset, options: TableOptions) -> bool:
    named = bool(_ID_NAME.search(str(cells.name)))
    values = cells.dropna().unique()
    if cells.dtype.kind == "M" or len(values) < (_FEWEST_IDS if named else _FEWEST_UNNAMED_IDS):
        return False
    if cells.dtype.kind == "f" and not (values == values.round()).all():
        return False
    repeated = (cells.notna() & cells.duplicated(keep=False)).to_numpy()
    if dataset.parts:
        repeated = repeated & in_several_parts(group_numbers(cells, options), dataset.parts)
    if repeated.mean() < (0.05 if named else _MANY_ROWS):
        return False
    if named or (cells.dtype.kind != "f" and all(map(_SERIAL.fullmatch, values))):
        return True
    # Whatever its name: each value has one target, and the values' order says nothing about it.
    targets = pd.Series(dataset.targets).groupby(cells.to_numpy())
    changes = (targets.first().diff() != 0).mean()
    return bool(targets.nunique().max() == 1 and changes > 0.25 and repeated.mean() > 0.5)


def near_copies(table: np.ndarray) -> float:
    """The share of rows in tight clusters, less that share with every column shuffled.

    A row counts if its distances to its neighbours jump, and the least is far below the usual one.
    """
    random = np.random.default_rng(0)
    table = Preprocessing.fit(table, standardise=True)(table)
    sample = random.permutation(len(table))[:_SAMPLED_ROWS]
    shuffled = _neighbour_distances(random.permuted(table, axis=0), sample)
    usual = np.median(shuffled[:, 0])

    def share(distances: np.ndarray) -> float:
        far = _MUCH_NEARER * distances + 1e-6  # beyond the rounding error of a distance of 0
        jumps = (distances[:, 1:] > far[:, :-1]).any(axis=1)
        return float(np.mean(jumps & (far[:, 0] < usual)))

    return max(share(_neighbour_distances(table, sample)) - share(shuffled), 0.0)


def _neighbour_distances(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(rows, neighbours), rising, without the row itself."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS + 1, len(table)), algorithm="brute")
    return search.fit(table).kneighbors(table[rows])[0][:, 1:]
