"""The graph isomorphism network of Xu et al. (2019), and the batches that it reads."""

import warnings
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from simloss.errors import ConfigError, require

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")  # not the user's concern
    GINConv: Any = require("torch_geometric.nn", extra="graphs").GINConv


class SparseRows(NamedTuple):
    """A CSR matrix; `starts` says where each row begins and has no closing entry."""

    starts: Tensor
    columns: Tensor
    values: Tensor

    def times(self, dense: Tensor) -> Tensor:
        # embedding_bag is a CSR product: quicker than torch.sparse on a CPU, and it needs no
        # atomic additions on a GPU. Detaching spares it the bookkeeping for its own backward.
        dense = dense.detach().to(self.values.dtype).contiguous()
        return nn.functional.embedding_bag(
            self.columns, dense, self.starts, mode="sum", per_sample_weights=self.values
        )


class SparseMap(NamedTuple):
    """A constant matrix that comes with its transpose, so the backward pass sorts nothing."""

    matrix: SparseRows
    transposed: SparseRows

    def __call__(self, dense: Tensor) -> Tensor:
        return _Product.apply(dense, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: Tensor, sparse: SparseMap) -> Tensor:
        ctx.transposed = sparse.transposed
        return sparse.matrix.times(dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.transposed.times(gradient), None


class GraphBatch(NamedTuple):
    """Graphs side by side, with a row for each node."""

    features: Tensor  # (rows, node features)
    neighbourhood_sum: SparseMap  # (rows, d) -> (rows, d): a node plus its neighbours
    graph_sum: SparseMap  # (rows, d) -> (graphs, d): all the nodes of each graph

    def to(self, device: torch.device | str) -> "GraphBatch":
        return _moved(self, device)

    def sum_at(self, layer: int) -> SparseMap:
        return self.neighbourhood_sum


class LayeredBatch(NamedTuple):
    """Each layer has its own rows: one for all the nodes of the batch that look alike so far."""

    features: Tensor
    neighbourhood_sums: tuple[SparseMap, ...]  # from the rows of each layer to those of the next
    graph_sum: SparseMap

    def to(self, device: torch.device | str) -> "LayeredBatch":
        return _moved(self, device)

    def sum_at(self, layer: int) -> SparseMap:
        return self.neighbourhood_sums[layer]


def _moved(part: Any, device: torch.device | str) -> Any:
    if isinstance(part, Tensor):
        return part.to(device)
    return getattr(part, "_make", tuple)(_moved(inner, device) for inner in part)


class _SparseGINConv(GINConv):
    def forward(self, nodes: Tensor, neighbourhood_sum: SparseMap) -> Tensor:
        # The first product commutes with the sum, and there are fewer rows before it.
        first, _, second = self.nn
        summed = neighbourhood_sum(nn.functional.linear(nodes, first.weight))
        return second((summed + first.bias).relu_())


class GIN(nn.Module):
    """GIN-0 layers, each a two-layer MLP and a ReLU, then sum pooling: (graphs, width)."""

    def __init__(self, *, input_shape: tuple[int, ...], width: int = 64, layers: int = 3) -> None:
        super().__init__()
        for name, value in (("width", width), ("layers", layers)):
            if not isinstance(value, int) or value < 1:
                raise ConfigError(f"model.{name} must be a whole number from 1 up, not {value!r}.")
        self.convolutions = nn.ModuleList(
            _SparseGINConv(
                nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width))
            )
            for inputs in [input_shape[0], *[width] * (layers - 1)]
        )

    def forward(self, batch: GraphBatch | LayeredBatch) -> Tensor:
        nodes = batch.features
        for layer, convolution in enumerate(self.convolutions):
            nodes = convolution(nodes, batch.sum_at(layer)).relu_()
        return batch.graph_sum(nodes)
