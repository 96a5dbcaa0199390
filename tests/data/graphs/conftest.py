import networkx as nx
import pytest

# A path with a repeated edge and a loop; a one-way edge beside an isolated node; a lone node.
TOY = {
    "A": "1, 2\n2, 1\n2, 1\n2, 3\n3, 2\n3, 3\n4, 5\n",
    "graph_indicator": "1\n1\n1\n2\n2\n2\n3\n",
    "graph_labels": "1\n-1\n1\n",
}


@pytest.fixture
def write_tu(tmp_path, built_in):
    """Write the toy set with some files replaced (None leaves one out), and return its config."""

    def write(folder="own", name="TOY", **files):
        path = tmp_path / folder
        path.mkdir(parents=True, exist_ok=True)
        for part, text in (TOY | files).items():
            if text is not None:
                (path / f"{name}_{part}.txt").write_text(text)
        return built_in("tu") | {"name": name, "path": str(path)}

    return write


@pytest.fixture
def two_families(write_tu):
    """Twenty trees, then twenty denser graphs with some isolated nodes."""
    graphs = [nx.random_labeled_tree(30, seed=seed) for seed in range(20)]
    graphs += [nx.gnp_random_graph(30, 0.15, seed=seed) for seed in range(20)]
    edges = nx.disjoint_union_all(graphs).to_directed().edges
    return write_tu(
        A="".join(f"{one + 1}, {other + 1}\n" for one, other in edges),
        graph_indicator="".join(f"{number}\n" * 30 for number in range(1, 41)),
        graph_labels="0\n" * 20 + "1\n" * 20,
    )
