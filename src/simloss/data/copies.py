"""Keeping equal samples on one side of every split, since testing on a copy tests only memory."""

from dataclasses import replace

import numpy as np

from simloss.data.dataset import Dataset
from simloss.errors import DataError
from simloss.text import counted

_FEWEST_DISTINCT = 3  # of a class: one each for training, validation and test


def separate_copies(dataset: Dataset, fingerprints: np.ndarray) -> tuple[Dataset, str]:
    """The data set made safe to split, and a sentence for its `Source.note` if it has copies.

    `fingerprints` has a number or a hash for each sample, which is equal for equal inputs.
    """
    _, first, kinds = np.unique(fingerprints, return_index=True, return_inverse=True)
    if len(first) == len(kinds):
        return dataset, ""
    originals = first[kinds]
    note = f"{counted(len(kinds) - len(first), 'sample')} of {len(kinds):,} repeat another; "
    note += "copies stay on one side of every split."
    if dataset.parts:
        parts = _without_held_out_copies(dataset.parts, originals)
        lost = len(kinds) - sum(map(len, parts.values()))
        note += f" Left out as copies of held-out samples: {lost:,}."
        dataset = replace(dataset, parts=parts)
    if dataset.times is not None:
        earliest = np.full(len(first), np.inf)
        np.minimum.at(earliest, kinds, dataset.times)
        return replace(dataset, times=earliest[kinds]), note
    if dataset.groups is not None:
        return replace(dataset, groups=_joined(dataset.groups, originals)), note
    for label, name in enumerate(dataset.classes if not dataset.parts else []):
        if len(np.unique(kinds[dataset.targets == label])) < _FEWEST_DISTINCT:
            raise DataError(f"The class '{name}' needs {_FEWEST_DISTINCT} samples besides copies.")
    return replace(dataset, originals=originals), note


def _without_held_out_copies(
    parts: dict[str, np.ndarray], originals: np.ndarray
) -> dict[str, np.ndarray]:
    kept, taken = dict(parts), originals[parts["test"]]
    for part in [name for name in ("validation", "train") if name in parts]:
        kept[part] = parts[part][~np.isin(originals[parts[part]], taken)]
        if not len(kept[part]):
            raise DataError(f"The {part} part holds only copies of held-out samples. Add others.")
        taken = np.union1d(taken, originals[kept[part]])
    return kept


def _joined(groups: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """Groups that share a sample become one."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(groups)), (groups, groups[originals])), (groups.max() + 1,) * 2)
    return csgraph.connected_components(links)[1][groups].astype(np.int64)
