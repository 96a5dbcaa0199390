"""GIN's step with GL against cross-entropy, and its epoch against stock torch-geometric."""

from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import yaml
from benchmarks.timing import take_turns
from torch import Tensor, nn

from simloss.config.spec import TrainerSpec
from simloss.data.dataset import Dataset, View, load
from simloss.locations import CONF, Locations
from simloss.losses import CrossEntropy, GeneralisedLoss, Objective
from simloss.models.gin import GIN, GINConv
from simloss.models.network import Network
from simloss.training.graph_feed import GraphFeed
from simloss.training.loop import Learner, make_optimizer
from simloss.training.setup import cut

BATCH_SIZE = 32
ROUNDS = 5
TRAINER = TrainerSpec(1, BATCH_SIZE, "adam", [0.9, 0.999], momentum=0.0, precision="float32")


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
        config = yaml.safe_load((CONF / "dataset" / f"{name}.yaml").read_text())
        view = View("graph", similarity_features=True)
        dataset, title = load(config, view, Locations.from_environment()), config["title"]
        results += [
            (f"GIN step on {title}: GL_G against CE", *_steps(dataset, config)),
            (f"GIN epoch on {title}: against a stock DataLoader", *_epochs(dataset, config)),
        ]
    return results


def _steps(dataset: Dataset, config: dict[str, Any]) -> tuple[float, float]:
    """The two losses take turns on each batch."""
    feed, targets = _feed(dataset, config), torch.from_numpy(dataset.targets)
    gl, ce = (_learner(GIN, feed, loss) for loss in (GeneralisedLoss("gaussian"), CrossEntropy()))
    batches = _shuffled(dataset, np.random.default_rng(0))[:-1]  # whole batches only
    steps = [
        (inputs, targets[rows], vectors)
        for rows, (inputs, vectors) in zip(batches, feed.batches(batches), strict=True)
    ]
    return _interleaved(gl.step, ce.step, steps * ROUNDS)


def _epochs(dataset: Dataset, config: dict[str, Any]) -> tuple[float, float]:
    """Shuffling, batching and training with cross-entropy, once through all the graphs."""
    from torch_geometric.data import Data
    from torch_geometric.loader import DataLoader

    graphs, targets = dataset.inputs, torch.from_numpy(dataset.targets)
    feed = _feed(replace(dataset, similarity_features=None), config)
    ours, stock = (_learner(encoder, feed, CrossEntropy()) for encoder in (GIN, StockGIN))
    features = torch.tensor(graphs.kind_features[graphs.kinds]).float().split(list(graphs.sizes))
    samples = [
        Data(nodes, torch.tensor(edges), y=target)
        for nodes, edges, target in zip(features, graphs.split_edges(), targets, strict=True)
    ]
    loader, random = DataLoader(samples, BATCH_SIZE, shuffle=True), np.random.default_rng(0)

    def our_epoch() -> None:
        batches = _shuffled(dataset, random)
        for rows, (inputs, _) in zip(batches, feed.batches(batches), strict=True):
            ours.step(inputs, targets[rows], None)

    def stock_epoch() -> None:
        for batch in loader:
            stock.step(batch, batch.y, None)

    return _interleaved(our_epoch, stock_epoch, [()] * ROUNDS)


def _interleaved(subject: Callable, baseline: Callable, calls: list[tuple]) -> tuple[float, float]:
    """Each one's mean seconds a call, after a first call that warms up."""
    seconds = take_turns([subject, baseline], [calls[0], *calls])[1:].mean(0)
    return seconds[0], seconds[1]


def _feed(dataset: Dataset, config: dict[str, Any]) -> GraphFeed:
    spec: Any = SimpleNamespace(dataset=config, protocol=SimpleNamespace(standardise=False))
    return GraphFeed(spec, dataset, np.arange(len(dataset.targets)), torch.device("cpu"))


def _learner(encoder: type[nn.Module], feed: GraphFeed, objective: Objective) -> Learner:
    torch.manual_seed(0)
    network = Network(encoder(input_shape=feed.input_shape), 64, outputs=2)
    settings = {"lr": 1e-3, "weight_decay": 0.0}
    optimizer = make_optimizer(list(network.parameters()), TRAINER, settings)
    return Learner(network, objective, optimizer, knob=10.0)


def _shuffled(dataset: Dataset, random: np.random.Generator) -> list[np.ndarray]:
    return cut(random.permutation(len(dataset.targets)), BATCH_SIZE)
