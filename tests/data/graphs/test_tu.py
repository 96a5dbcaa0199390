import shutil
from pathlib import Path

import numpy as np
import pytest

from simloss.data.dataset import View, load, locate
from simloss.data.fetch import unpack
from simloss.errors import ConfigError, DataError

GRAPH = View("graph")
LABELS = {"node_labels": "5\n9\n5\n5\n5\n9\n9\n"}
ATTRIBUTES = {"node_attributes": "0.5\n1\n2\n3\n4\n5\n6\n"}


def features_of(dataset):
    return dataset.inputs.kind_features[dataset.inputs.kinds]


def test_graphs_become_simple_and_keep_their_isolated_nodes(write_tu, locations):
    dataset = load(write_tu(), GRAPH, locations)
    assert dataset.inputs.sizes.tolist() == [3, 3, 1]
    assert dataset.inputs.edges.T.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1], [3, 4], [4, 3]]
    assert (dataset.classes, dataset.targets.tolist()) == (["-1", "1"], [1, 0, 1])
    assert features_of(dataset).argmax(axis=1).tolist() == [1, 2, 1, 1, 1, 0, 0]
    assert dataset.similarity_features is None


def test_a_set_with_neither_a_folder_nor_downloads_is_refused(locations):
    with pytest.raises(ConfigError, match=r"needs dataset\.path"):
        locate({"name": "TOY", "provider": "simloss.data.graphs"}, GRAPH, locations)


@pytest.mark.parametrize(
    "parts",
    [
        {"train": [0, 2], "test": [1, 3]},
        {"train": [0, 2], "test": [2, 4]},
        {"train": [-1, 2], "test": [2, 3]},
        {"train": [2, 0], "test": [2, 3]},
        {"train": [0, 3]},
        {"train": [0, 3], "test": [3, 3]},
        {"train": [0, 1], "val": [1, 2], "test": [2, 3]},
    ],
)
def test_parts_that_overlap_or_miss_the_set_are_refused(write_tu, locations, parts):
    with pytest.raises(ConfigError, match=r"dataset\.parts"):
        locate(write_tu() | {"parts": parts}, GRAPH, locations)


def test_a_set_without_edges_is_read(write_tu, locations):
    graphs = load(write_tu(A=""), GRAPH, locations).inputs
    assert graphs.edges.shape == (2, 0)
    assert graphs.sizes.tolist() == [3, 3, 1]
    assert graphs.refined(np.array([2, 2, 0, 2, 5, 0, 0])).tolist() == [0, 0, 1, 0, 2, 1, 1]


@pytest.mark.parametrize(
    ("files", "choice", "first_two"),
    [
        (LABELS | ATTRIBUTES, "auto", [[1, 0], [0, 1]]),
        (ATTRIBUTES, "auto", [[0.5], [1]]),
        (LABELS | ATTRIBUTES, "both", [[0.5, 1, 0], [1, 0, 1]]),
        (LABELS, "degree", [[0, 1, 0], [0, 0, 1]]),
        (LABELS, "constant", [[1], [1]]),
    ],
)
def test_node_features(write_tu, locations, files, choice, first_two):
    dataset = load(write_tu(**files) | {"node_features": choice}, GRAPH, locations)
    assert features_of(dataset)[:2].tolist() == first_two


def test_one_of_several_real_targets_is_chosen(write_tu, locations):
    config = write_tu(graph_attributes="1, 0.5\n2, 1.5\n3, 2.5\n")
    assert locate(config, GRAPH, locations).task == "classification"
    with pytest.raises(ConfigError, match=r"dataset\.target .* 0 to 1"):
        locate(config | {"task": "regression"}, GRAPH, locations)
    dataset = load(config | {"task": "regression", "target": 1}, GRAPH, locations)
    assert (dataset.task, dataset.targets.tolist()) == ("regression", [0.5, 1.5, 2.5])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"A": None}, "needs TOY_A.txt"),
        ({"graph_labels": None}, "TOY_graph_labels.txt"),
        ({"A": "1, two\n"}, "TOY_A.txt is not in the TU format"),
        ({"A": "1, 2\n3\n"}, "TOY_A.txt is not in the TU format"),
        ({"A": "1, 2, 3\n"}, "TOY_A.txt is not in the TU format"),
        ({"A": "1, 2\n0, 1\n"}, "line 2: number the nodes 1 to 7"),
        ({"A": "1, 8\n"}, "line 1: number the nodes 1 to 7"),
        ({"A": "1, 2\n3, 4\n"}, "line 2: this edge joins two graphs"),
        ({"graph_indicator": ""}, "number the nodes"),
        ({"graph_indicator": "1\n1\n1\n3\n3\n3\n3\n"}, "line 4: number the graphs"),
        ({"graph_indicator": "0\n0\n0\n1\n1\n1\n2\n"}, "line 1: number the graphs"),
        ({"graph_indicator": "1\n1\n1\n2\n2\n3\n2\n"}, "line 7: number the graphs"),
        ({"graph_labels": "1\n0\n1\n0\n"}, "4 lines, and needs 3"),
        ({"graph_labels": "1\n1\n1\n"}, "two or more"),
        ({"graph_labels": "1\n0.5\n1\n"}, "dataset.task=regression"),
        ({"graph_labels": "1\nnan\n0\n"}, "line 2: replace the NaN"),
        ({"node_labels": "1\n2\n"}, "2 lines, and needs 7"),
    ],
)
def test_a_malformed_folder_is_refused_when_it_is_located(write_tu, locations, files, message):
    with pytest.raises(DataError, match=message):
        locate(write_tu(**files), GRAPH, locations)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"name": "TOYS"}, DataError, "dataset.name"),
        ({"path": "no/such/folder"}, DataError, "dataset.path"),
        ({"path": None, "name": "my/graphs"}, ConfigError, "goes in dataset.path"),
        ({"node_features": "label"}, ConfigError, "dataset.node_features"),
        ({"node_features": "labels"}, DataError, "node_features=auto"),
        ({"task": "ranking"}, ConfigError, "dataset.task"),
        ({"graph2vec": {"backend": "karate"}}, ConfigError, "graph2vec.backend"),
        ({"graph2vec": {"dimension": 8}}, ConfigError, "dimensions"),
        ({"graph2vec": {"epochs": 0}}, ConfigError, "graph2vec.epochs"),
    ],
)
def test_wrong_options_are_explained(write_tu, locations, options, error, message):
    with pytest.raises(error, match=message):
        locate(write_tu() | options, GRAPH, locations)


def test_the_checksum_follows_the_content_and_not_the_place(write_tu, locations):
    def checksum(*place, **files):
        return locate(write_tu(*place, **files), GRAPH, locations).checksum

    first = checksum()
    assert checksum("elsewhere", "OTHER", A="3,2\r\n  \r\n1,2\r\n5,4") == first
    assert len({first, checksum(graph_labels="1\n1\n-1\n"), checksum(A="1, 2\n")}) == 3


def test_a_torch_geometric_root_is_read_from_its_text_and_left_alone(write_tu, tmp_path, locations):
    config = write_tu("root/TOY/raw") | {"path": str(tmp_path / "root")}
    processed = tmp_path / "root/TOY/processed/data.pt"
    processed.parent.mkdir()
    processed.write_text("opening this with torch.load would fail")
    before = sorted(Path(config["path"]).rglob("*"))
    assert len(load(config, GRAPH, locations).inputs) == 3
    assert sorted(Path(config["path"]).rglob("*")) == before


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("stem", "graphs", "nodes", "edges", "features"),
    [
        ("proteins", 1113, 39.06, 72.82, 3),
        ("imdb_binary", 1000, 19.77, 96.53, 65),
        ("nci1", 4110, 29.87, 32.30, 37),
        ("zinc", 12000, 23.16, 24.92, 21),
    ],
)
def test_the_papers_sets(built_in, locations, stem, graphs, nodes, edges, features):
    dataset = load(built_in(stem), GRAPH, locations)
    assert len(dataset.inputs) == len(dataset.targets) == graphs
    assert dataset.inputs.sizes.mean() == pytest.approx(nodes, abs=0.005)
    assert dataset.inputs.edges.shape[1] / 2 / graphs == pytest.approx(edges, abs=0.005)
    assert dataset.inputs.kind_features.shape[1] == features
    if stem == "zinc":
        assert [len(rows) for rows in dataset.parts.values()] == [10000, 1000, 1000]
        assert dataset.targets[dataset.parts["train"]].std() == pytest.approx(2.011, abs=1e-3)


@pytest.mark.mirror
def test_a_set_by_name_equals_torch_geometrics(built_in, locations, tmp_path):
    from torch_geometric.data import Batch
    from torch_geometric.datasets import TUDataset

    root = tmp_path / "stock"
    shutil.copytree(unpack(locations.mirror / "graphs/MUTAG.tar.gz", locations), root)
    stock = Batch.from_data_list(list(TUDataset(str(root), "MUTAG")))
    dataset = load(built_in("tu") | {"name": "MUTAG"}, GRAPH, locations)
    np.testing.assert_array_equal(dataset.inputs.edges, stock.edge_index)
    np.testing.assert_array_equal(dataset.inputs.graph_of_node, stock.batch)
    np.testing.assert_array_equal(features_of(dataset), stock.x)
    np.testing.assert_array_equal(dataset.targets, stock.y)
