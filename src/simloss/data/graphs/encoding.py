"""Turning a TU folder's tables into node features and class numbers."""

import numpy as np

from simloss.data.dataset import Dataset
from simloss.data.graphs.collection import Graphs
from simloss.data.graphs.tu import Tables
from simloss.errors import DataError

_MOST_ONE_HOT_COLUMNS = 5000


def encode(tables: Tables, *, constant: bool) -> Dataset:
    """Attributes, then one-hot labels; nodes with neither get a one-hot degree or a constant."""
    labels, attributes = tables.node_labels, tables.node_attributes
    if not labels.size and not attributes.size:
        degrees = np.bincount(tables.edges[0], minlength=len(labels))
        labels = (np.zeros_like(degrees) if constant else degrees)[:, None]
    _, first, kinds = np.unique(
        np.hstack([attributes, labels]), axis=0, return_index=True, return_inverse=True
    )
    features = np.hstack([attributes[first], *map(_one_hot, labels[first].T)])
    graphs = Graphs(tables.sizes, tables.edges, kinds.ravel(), features, attributes.shape[1])
    if tables.task == "regression":
        return Dataset(graphs, tables.targets, tables.task)
    classes, targets = np.unique(tables.targets, return_inverse=True)
    if len(classes) < 2:
        raise DataError(f"Every graph has the label {classes[0]:.0f}; two classes are needed.")
    return Dataset(graphs, targets, tables.task, [str(int(label)) for label in classes])


def _one_hot(column: np.ndarray) -> np.ndarray:
    values = np.unique(column)
    if len(values) > _MOST_ONE_HOT_COLUMNS:
        raise DataError(
            f"The nodes have {len(values)} different labels, too many to encode one-hot. "
            "Set dataset.node_features to attributes, degree or constant."
        )
    return (column[:, None] == values).astype(np.float32)
