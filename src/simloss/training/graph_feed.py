"""Batches of graphs. For GIN, nodes that a layer cannot tell apart share a row in that layer."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.data.graphs.collection import Graphs
from simloss.data.preprocessing import Preprocessing
from simloss.jit import jit
from simloss.models.gin import GraphBatch, LayeredBatch, SparseMap, SparseRows
from simloss.training.devices import to_device
from simloss.training.feed import Feed

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # the fields of SparseRows


class GraphFeed(Feed):
    """Hands out batches of graphs, and the graphs' Graph2Vec vectors where the loss builds S."""

    def __init__(
        self, spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device
    ) -> None:
        graphs: Graphs = dataset.inputs
        self._device, self._vectors = device, dataset.similarity_features
        self._features = graphs.kind_features.astype(np.float32)
        self.input_shape = (self._features.shape[1],)
        self._scaling: Preprocessing | None = None
        if graphs.continuous:
            measured = graphs.kind_features[:, : graphs.continuous]
            seen = measured[graphs.kinds[np.isin(graphs.graph_of_node, train)]]
            self._scaling = Preprocessing.fit(seen, standardise=spec.protocol.standardise)
            self._features[:, : graphs.continuous] = self._scaling(measured)

        self._layered, self._kinds = spec.merged_layers > 0, graphs.kinds
        colours = [graphs.kinds] if self._layered else [np.arange(len(graphs.kinds))] * 2
        for _ in range(spec.merged_layers):
            colours.append(graphs.refined(colours[-1]))
        self._sums = [_neighbourhood_sum(graphs, *pair) for pair in pairwise(colours)]
        self._sums.append(_counts(graphs.graph_of_node, colours[-1]))
        self._places = np.full(max(len(graphs.kinds), len(self._features)), -1)

    def stream(self, batches: list[np.ndarray]) -> Iterator[tuple[object, Tensor | None]]:
        for rows in batches:
            batch = self._by_layer(rows) if self._layered else self._side_by_side(rows)
            vectors = None if self._vectors is None else self._vectors[rows].astype(np.float32)
            yield batch, None if vectors is None else to_device(vectors, self._device)

    def prepare(
        self, samples: tuple[object, Tensor | None], changes: Tensor | None = None
    ) -> tuple[object, Tensor | None]:
        return samples

    def state(self) -> dict[str, np.ndarray]:
        if self._scaling is None:
            return {}
        return {"centre": self._scaling.centre, "scale": self._scaling.scale}

    def _by_layer(self, rows: np.ndarray) -> LayeredBatch:
        """From the graphs down to the features, each sum names the rows that it needs."""
        maps: list[SparseMap] = []
        for matrix in reversed(self._sums):
            starts, columns, values = _take(matrix.indptr, matrix.indices, matrix.data, rows)
            rows = _renumber(columns, self._places)
            maps.insert(0, self._map((starts, columns, values), len(rows)))
        features = to_device(self._features[rows], self._device)
        return LayeredBatch(features, tuple(maps[:-1]), maps[-1])

    def _side_by_side(self, rows: np.ndarray) -> GraphBatch:
        links, pooling = self._sums
        firsts, nodes, members = _take(pooling.indptr, pooling.indices, pooling.data, rows)
        starts, columns, values = _take(links.indptr, links.indices, links.data, nodes)
        places = np.arange(len(nodes))  # a graph's nodes move together, as do their neighbours
        columns += np.repeat(places - nodes, np.diff(starts, append=len(columns)))
        return GraphBatch(
            to_device(self._features[self._kinds[nodes]], self._device),
            self._map((starts, columns, values), len(nodes)),
            self._map((firsts, places, members), len(nodes)),
        )

    def _map(self, matrix: Rows, width: int) -> SparseMap:
        both = matrix, _transposed(*matrix, width)
        return SparseMap(*(SparseRows(*(to_device(a, self._device) for a in m)) for m in both))


def _counts(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    """How often each pair of a row and a column occurs."""
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)))


def _neighbourhood_sum(graphs: Graphs, before: np.ndarray, after: np.ndarray) -> sparse.csr_array:
    """For a node of each colour `after`, its own colour `before` and those of its neighbours."""
    nodes = np.arange(len(before))
    targets, sources = np.hstack([graphs.edges, [nodes, nodes]])
    return _counts(targets, before[sources])[np.unique(after, return_index=True)[1]]


# Compiled, since each runs for every layer of every step.


@jit()
def _take(bounds: np.ndarray, columns: np.ndarray, values: np.ndarray, rows: np.ndarray) -> Rows:
    starts, total = np.empty(len(rows), np.int64), 0
    for place, row in enumerate(rows):
        starts[place] = total
        total += bounds[row + 1] - bounds[row]
    taken, weights = np.empty(total, np.int64), np.empty(total, values.dtype)
    for place, row in enumerate(rows):
        for entry in range(bounds[row], bounds[row + 1]):
            at = starts[place] + entry - bounds[row]
            taken[at], weights[at] = columns[entry], values[entry]
    return starts, taken, weights


@jit()
def _renumber(columns: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Number the columns that occur from 0, and give their old numbers. `places` stays all -1."""
    used, count = np.empty_like(columns), 0
    for entry, column in enumerate(columns):
        if places[column] < 0:
            places[column], used[count] = count, column
            count += 1
        columns[entry] = places[column]
    places[used[:count]] = -1
    return used[:count]


@jit()
def _transposed(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, width: int) -> Rows:
    """By a counting sort, which fills each new row from its end."""
    free = np.cumsum(np.bincount(columns, minlength=width))
    rows, moved, row = np.empty_like(columns), np.empty_like(values), len(starts) - 1
    for entry in range(len(columns) - 1, -1, -1):
        while starts[row] > entry:
            row -= 1
        free[columns[entry]] -= 1
        rows[free[columns[entry]]], moved[free[columns[entry]]] = row, values[entry]
    return free, rows, moved
