"""GIN's epoch with GL against cross-entropy, and against stock torch-geometric."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from benchmarks.modules import fit_of, spec_of, train_epoch
from benchmarks.timing import take_turns
from torch import Tensor, nn

from simloss.data.dataset import Dataset, View, load
from simloss.locations import Locations
from simloss.models.gin import GIN, GINConv
from simloss.training.setup import SplitSetup

ROUNDS = 5


class StockGIN(nn.Module):
    """The same layers with edge_index message passing."""

    def __init__(self, *, input_shape: tuple[int, ...]) -> None:
        super().__init__()
        layers = GIN(input_shape=input_shape).convolutions
        self.convolutions = nn.ModuleList(GINConv(layer.nn) for layer in layers)

    def forward(self, batch: Any) -> Tensor:
        from torch_geometric.nn import global_add_pool

        nodes = batch.x
        for convolution in self.convolutions:
            nodes = convolution(nodes, batch.edge_index).relu_()
        return global_add_pool(nodes, batch.batch, batch.num_graphs)


def measure() -> list[tuple[str, float, float]]:
    """Needs PROTEINS and IMDB-BINARY, and raises DataUnavailableError without them."""
    torch.set_num_threads(1)
    results = []
    for name in ("proteins", "imdb_binary"):
        settings = (f"dataset={name}", "model=gin", "protocol=gl_paper")
        config = spec_of(*settings, "loss=ce").dataset
        dataset = load(
            config, View("graph", similarity_features=True), Locations.from_environment()
        )
        fits = [fit_of(dataset, *settings, f"loss={loss}") for loss in ("ce", "gl_g")]
        epochs = [
            *(partial(train_epoch, fit) for fit in fits),
            _stock_epoch(dataset, fits[0].setup),
        ]
        ce, gl, stock = take_turns(epochs, [()] * ROUNDS).min(0)
        results += [
            (f"GIN epoch on {config['title']}: GL_G against CE", gl, ce),
            (f"GIN epoch on {config['title']}: against a stock DataLoader", ce, stock),
        ]
    return results


def _stock_epoch(dataset: Dataset, setup: SplitSetup) -> Callable[[], None]:
    from torch_geometric.data import Data
    from torch_geometric.loader import DataLoader

    graphs, targets = dataset.inputs, torch.from_numpy(dataset.targets)
    features = torch.tensor(graphs.kind_features[graphs.kinds]).float().split(list(graphs.sizes))
    samples = [
        Data(nodes, torch.tensor(edges), y=target)
        for nodes, edges, target in zip(features, graphs.split_edges(), targets, strict=True)
    ]
    loader = DataLoader([samples[row] for row in setup.split.train], setup.batch_size, shuffle=True)
    network = nn.Sequential(StockGIN(input_shape=setup.feed.input_shape), nn.Linear(64, 2))
    optimizer = torch.optim.Adam(network.parameters(), fused=True)

    def epoch() -> None:
        for batch in loader:
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(batch), batch.y).backward()
            optimizer.step()

    return epoch
