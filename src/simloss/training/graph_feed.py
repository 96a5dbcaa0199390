"""Batches of graphs, cut by indexing from a collection that is collated once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.data.graphs.collection import Graphs, ranges, starts_of
from simloss.data.preprocessing import Preprocessing
from simloss.models.gin import GraphBatch, SparseMap, SparseRows
from simloss.training.devices import to_device
from simloss.training.feed import Feed


@dataclass(frozen=True)
class _Quotient:
    """The graphs with each group of equivalent nodes as one node, and A + I between the groups."""

    sizes: np.ndarray  # (graphs,) nodes
    entries: np.ndarray  # (graphs,) entries of the matrix
    kinds: np.ndarray  # (nodes,)
    members: np.ndarray  # (nodes,) how many original nodes each stands for
    row_lengths: np.ndarray  # (nodes,)
    columns: np.ndarray  # (entries,)
    values: np.ndarray  # (entries,)
    transposed_values: np.ndarray  # (entries,) the pattern is symmetric, so only these differ

    @classmethod
    def of(cls, graphs: Graphs, groups: np.ndarray) -> "_Quotient":
        _, first, members = np.unique(groups, return_index=True, return_counts=True)
        ends = np.hstack([groups[graphs.edges], [groups, groups]])
        links = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)))  # repeats add up
        row_lengths = np.diff(links.indptr).astype(np.int64)
        sizes = np.bincount(graphs.graph_of_node[first])
        return cls(
            sizes=sizes,
            entries=np.add.reduceat(row_lengths, starts_of(sizes)),
            kinds=graphs.kinds[first].astype(np.int64),
            members=members.astype(np.float32),
            row_lengths=row_lengths,
            columns=links.indices.astype(np.int64),
            values=(links.data / np.repeat(members, row_lengths)).astype(np.float32),
            transposed_values=(links.data / members[links.indices]).astype(np.float32),
        )


class GraphFeed(Feed):
    """Hands out GraphBatch objects, and the graphs' Graph2Vec vectors where the loss builds S."""

    def __init__(
        self, spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device
    ) -> None:
        graphs: Graphs = dataset.inputs
        self._device = device
        merge = spec.dataset.get("merge_nodes", True)
        groups = graphs.equivalent_nodes if merge else np.arange(len(graphs.kinds))
        self._graphs = _Quotient.of(graphs, groups)

        features = graphs.kind_features.astype(np.float32)
        self._scaling: Preprocessing | None = None
        if graphs.continuous:
            measured = graphs.kind_features[:, : graphs.continuous]
            seen = measured[graphs.kinds[np.isin(graphs.graph_of_node, train)]]
            self._scaling = Preprocessing.fit(seen, standardise=spec.protocol.standardise)
            features[:, : graphs.continuous] = self._scaling(measured)
        self._kind_features = to_device(features, device)
        self.input_shape = (features.shape[1],)

        vectors = dataset.similarity_features
        self._vectors = None if vectors is None else to_device(vectors.astype(np.float32), device)

    def prepare(
        self, samples: tuple[GraphBatch, torch.Tensor | None], changes: torch.Tensor | None = None
    ) -> tuple[GraphBatch, torch.Tensor | None]:
        return samples

    def stream(self, batches: list[np.ndarray]) -> Iterator[tuple[GraphBatch, torch.Tensor | None]]:
        """Work out every batch's indices at once; a step then only takes views of them."""
        if not batches:
            return
        graphs = self._graphs
        rows = np.concatenate(batches)
        sizes, entries = graphs.sizes[rows], graphs.entries[rows]
        first_nodes = starts_of(graphs.sizes)[rows]
        nodes = ranges(first_nodes, sizes)
        links = ranges(starts_of(graphs.entries)[rows], entries)

        batch_graphs = np.array([len(batch) for batch in batches])
        batch_nodes = np.add.reduceat(sizes, starts_of(batch_graphs))
        batch_links = np.add.reduceat(entries, starts_of(batch_graphs))
        graph_starts = _starts_within(sizes, batch_graphs)
        graph_numbers = ranges(np.zeros_like(batch_graphs), batch_graphs)
        renumbering = np.repeat(graph_starts - first_nodes, entries)

        by_graph = self._cut(batch_graphs, rows, graph_starts)
        by_node = self._cut(
            batch_nodes,
            graphs.kinds[nodes],
            graphs.members[nodes],
            np.repeat(graph_numbers, sizes),
            _starts_within(graphs.row_lengths[nodes], batch_nodes),
        )
        by_link = self._cut(
            batch_links,
            graphs.columns[links] + renumbering,
            graphs.values[links],
            graphs.transposed_values[links],
        )
        counting = torch.arange(int(batch_nodes.max()), device=self._device)
        for (chosen, firsts), (kinds, members, owners, starts), (columns, values, back) in zip(
            by_graph, by_node, by_link, strict=True
        ):
            each = counting[: len(kinds)]
            batch = GraphBatch(
                self._kind_features.index_select(0, kinds),
                SparseMap(SparseRows(starts, columns, values), SparseRows(starts, columns, back)),
                SparseMap(SparseRows(firsts, each, members), SparseRows(each, owners, members)),
            )
            yield batch, None if self._vectors is None else self._vectors.index_select(0, chosen)

    def state(self) -> dict[str, np.ndarray]:
        if self._scaling is None:
            return {}
        return {"centre": self._scaling.centre, "scale": self._scaling.scale}

    def _cut(self, lengths: np.ndarray, *arrays: np.ndarray) -> Iterator[tuple[torch.Tensor, ...]]:
        """Each batch's piece of every array, on the device."""
        return zip(
            *(to_device(array, self._device).split(lengths.tolist()) for array in arrays),
            strict=True,
        )


def _starts_within(lengths: np.ndarray, per_batch: np.ndarray) -> np.ndarray:
    """Where each piece begins, counted from the beginning of its own batch."""
    starts = starts_of(lengths)
    return starts - np.repeat(starts[starts_of(per_batch)], per_batch)
