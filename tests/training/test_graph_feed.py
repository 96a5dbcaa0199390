from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

from simloss.data.dataset import Dataset
from simloss.data.graphs.collection import Graphs
from simloss.models.gin import GIN
from simloss.training.graph_feed import GraphFeed

SHAPES = [
    nx.empty_graph(1),
    nx.star_graph(5),
    nx.path_graph(9),
    nx.complete_graph(6),
    nx.disjoint_union(nx.cycle_graph(3), nx.empty_graph(2)),
    *(nx.gnp_random_graph(12, 0.25, seed=seed) for seed in range(4)),
    nx.empty_graph(3),
]
BATCHES = [np.array([6, 1, 9, 3]), np.array([0]), np.array([8, 2, 2, 4, 7, 5])]


@pytest.fixture
def dataset():
    whole = nx.disjoint_union_all(SHAPES)
    random = np.random.default_rng(0)
    graphs = Graphs(
        sizes=np.array([len(shape) for shape in SHAPES]),
        edges=np.array(sorted(whole.to_directed().edges)).T,
        kinds=random.choice(3, len(whole), p=[0.8, 0.1, 0.1]),
        kind_features=random.normal(size=(3, 4)),
    )
    return Dataset(
        graphs, np.arange(10) % 2, "classification", similarity_features=random.normal(size=(10, 5))
    )


BUILT_IN = "model.layers=3"
OWN = "model._target_=torch.nn.Identity"


@pytest.fixture
def feed_for(make_spec):
    def feed(dataset, settings=OWN, *, train=range(10), device="cpu"):
        spec = make_spec(f"dataset=proteins model=gin loss=ce {settings}")
        return GraphFeed(spec, dataset, np.array(train), torch.device(device))

    return feed


def with_stock_layers(model, graphs, rows):
    """The same weights in torch-geometric's own batching, message passing and pooling."""
    from torch_geometric.data import Batch, Data
    from torch_geometric.nn import GINConv, global_add_pool

    features = torch.tensor(graphs.kind_features[graphs.kinds]).float().split(list(graphs.sizes))
    edges = [torch.tensor(list(shape.to_directed().edges)).long().view(-1, 2).T for shape in SHAPES]
    batch = Batch.from_data_list([Data(features[row], edges[row]) for row in rows])
    nodes = batch.x
    for convolution in model.convolutions:
        stock = GINConv(torch.nn.Identity())  # it would reset the weights that it was given
        nodes = convolution.nn(stock(nodes, batch.edge_index)).relu()
    return global_add_pool(nodes, batch.batch)


def gradients(model, embeddings):
    weights = torch.linspace(-1, 2, embeddings.numel(), device=embeddings.device)
    return torch.autograd.grad(embeddings.flatten() @ weights, list(model.parameters()))


@pytest.mark.parametrize("settings", [BUILT_IN, OWN])
def test_embeddings_and_gradients_equal_stock_torch_geometric(dataset, feed_for, settings):
    feed = feed_for(dataset, settings)
    torch.manual_seed(0)
    model = GIN(input_shape=feed.input_shape, width=16)
    for rows, (batch, _) in zip(BATCHES, feed.batches(BATCHES), strict=True):
        ours, stock = model(batch), with_stock_layers(model, dataset.inputs, rows)
        assert stock.abs().max() > 0.01
        torch.testing.assert_close(ours, stock)
        torch.testing.assert_close(
            gradients(model, ours), gradients(model, stock), rtol=1e-4, atol=1e-4
        )


@pytest.mark.parametrize("settings", [OWN, "dataset.merge_nodes=false"])
def test_batch_norm_over_a_batchs_rows_is_that_over_its_nodes(dataset, feed_for, settings):
    graphs, rows = dataset.inputs, BATCHES[0]
    batch, _ = next(feed_for(dataset, settings).batches([rows]))
    features = torch.tensor(graphs.kind_features[graphs.kinds]).float().split(list(graphs.sizes))
    norm = torch.nn.BatchNorm1d(4)
    normed = norm(torch.cat([features[row] for row in rows])).split(list(graphs.sizes[rows]))
    expected = torch.stack([graph.sum(0) for graph in normed])
    torch.testing.assert_close(batch.graph_sum(norm(batch.features)), expected)


def test_the_built_in_layers_have_a_row_for_each_weisfeiler_lehman_hash(dataset, feed_for):
    plain = replace(dataset.inputs, kinds=np.zeros_like(dataset.inputs.kinds))
    batch, _ = next(feed_for(replace(dataset, inputs=plain), BUILT_IN).batches(BATCHES[2:]))
    whole = nx.disjoint_union_all(SHAPES[row] for row in BATCHES[2])
    nx.set_node_attributes(whole, "x", "kind")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(whole, node_attr="kind", iterations=3)
    expected = [len(set(layer)) for layer in zip(*hashes.values(), strict=True)]
    assert [len(each.matrix.starts) for each in batch.neighbourhood_sums] == expected


def test_similarity_features_follow_the_rows(dataset, feed_for):
    for rows, (_, vectors) in zip(BATCHES, feed_for(dataset).batches(BATCHES), strict=True):
        np.testing.assert_allclose(vectors, dataset.similarity_features[rows], rtol=1e-6)
    without = feed_for(replace(dataset, similarity_features=None))
    assert next(without.batches(BATCHES))[1] is None
    assert list(without.batches([])) == []


@pytest.mark.parametrize("standardise", [True, False])
def test_measurements_are_scaled_by_the_training_graphs_alone(dataset, feed_for, standardise):
    nodes = len(dataset.inputs.kinds)
    features = np.stack([np.arange(nodes), np.ones(nodes)], axis=1)
    graphs = replace(dataset.inputs, kinds=np.arange(nodes), kind_features=features, continuous=1)
    settings = f"{OWN} protocol.standardise={standardise}"
    feed = feed_for(replace(dataset, inputs=graphs), settings, train=[0, 1])
    centre, scale = (3, 2) if standardise else (0, 1)  # the training nodes measure 0 to 6
    batch, _ = next(feed.batches([np.array([2])]))
    np.testing.assert_allclose(batch.features[:, 0], (np.arange(7, 16) - centre) / scale)
    assert batch.features[:, 1].eq(1).all()
    assert feed.state() == {"centre": centre, "scale": scale}


def test_a_batch_moves_to_another_device_whole(dataset, feed_for):
    batch, _ = next(feed_for(dataset).batches(BATCHES))
    features, *maps = batch.to("meta")
    assert features.is_meta
    assert [tensor.is_meta for pair in maps for rows in pair for tensor in rows] == [True] * 12


def test_bfloat16_autocast_stays_close(dataset, feed_for):
    torch.manual_seed(0)
    model = GIN(input_shape=(4,), width=16)
    batch, _ = next(feed_for(dataset, BUILT_IN).batches(BATCHES))
    with torch.autocast("cpu", torch.bfloat16):
        rough = model(batch)
    torch.testing.assert_close(rough, model(batch), rtol=0.05, atol=0.1)
    assert all(gradient.isfinite().all() for gradient in gradients(model, rough))


@pytest.mark.gpu
def test_cuda_agrees_with_the_cpu_and_never_waits_for_the_host(dataset, feed_for):
    torch.manual_seed(0)
    model = GIN(input_shape=(4,), width=16)

    def epoch(feed):
        outputs = [(model(batch), vectors) for batch, vectors in feed.batches(BATCHES)]
        return [(pooled, vectors, gradients(model, pooled)) for pooled, vectors in outputs]

    expected = epoch(feed_for(dataset, BUILT_IN))
    model.cuda()
    feed = feed_for(dataset, BUILT_IN, device="cuda")
    epoch(feed)  # loading the kernels may wait
    torch.cuda.set_sync_debug_mode("error")
    try:
        found = epoch(feed)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-3, check_device=False)
