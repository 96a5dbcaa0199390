import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from simloss.data.dataset import View, load, locate
from simloss.data.graphs.collection import structure_checksum
from simloss.errors import DataError, DataUnavailableError

GRAPH = View("graph")


@pytest.fixture
def site(tmp_path):
    """The address of a loopback server of the folder `site`."""
    (tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def publish(write_tu, tmp_path):
    def publish(name, **files):
        write_tu(f"staged/{name}", name, **files)
        shutil.make_archive(tmp_path / "site" / name, "zip", tmp_path / "staged", name)

    return publish


def served_from(site, config):
    for official in config["files"]["official"]:
        for file in filter(None, [official, official.get("index")]):
            file["sources"] = [{"url": f"{site}/{file['sources'][0]['url'].rpartition('/')[2]}"}]
    return config


def test_a_set_is_downloaded_by_name_and_then_works_offline(site, publish, built_in, locations):
    publish("TOY")
    config = served_from(site, built_in("tu") | {"name": "TOY"})
    with pytest.raises(DataUnavailableError, match=r"put it at .*graphs.TOY\.zip"):
        locate(config, GRAPH, locations)
    source = locate(config, GRAPH, replace(locations, offline=False))
    assert source.rows == 3
    assert locate(config, GRAPH, locations) == source


def test_zinc_is_cut_from_three_sets_and_checked(site, publish, built_in, locations, tmp_path):
    for number, (part, rows) in enumerate({"train": "1,0\n", "val": "2\n", "test": "0\n"}.items()):
        publish(
            f"ZINC_{part}",
            graph_labels=None,
            graph_attributes=f"{number}.1\n{number}.2\n{number}.3\n",
            node_labels="0\n1\n2\n3\n4\n5\n6\n",
        )
        (tmp_path / "site" / f"{part}.index").write_text(rows)
    config = served_from(site, built_in("zinc"))
    config["parts"] = {"train": [0, 2], "validation": [2, 3], "test": [3, 4]}
    with pytest.raises(DataError, match=r"not those of zinc"):
        locate(config, GRAPH, replace(locations, offline=False))

    edges = np.array([[0, 1, 3, 4, 4, 5, 7, 8, 8, 9], [1, 0, 4, 3, 5, 4, 8, 7, 9, 8]])
    config["files"]["structure_sha256"] = structure_checksum(np.array([3, 3, 1, 3]), edges)
    dataset = load(config, GRAPH, locations)
    atoms = dataset.inputs.kind_features[dataset.inputs.kinds].argmax(axis=1)
    assert atoms.tolist() == [3, 4, 5, 0, 1, 2, 6, 0, 1, 2]
    assert dataset.targets.tolist() == [0.2, 0.1, 1.3, 2.1]
    assert [rows.tolist() for rows in dataset.parts.values()] == [[0, 1], [2], [3]]
