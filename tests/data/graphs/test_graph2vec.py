import importlib.util
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from simloss.data.dataset import View, load
from simloss.errors import DataError, SimlossError

WITH_VECTORS = View("graph", similarity_features=True)
needs_karateclub = pytest.mark.skipif(
    importlib.util.find_spec("karateclub") is None, reason="run make install-karateclub"
)


def vectors(config, locations, **settings):
    config = config | {"graph2vec": config["graph2vec"] | settings}
    return load(config, WITH_VECTORS, locations).similarity_features


def modules_after_loading(config, **environment):
    script = (
        "import json, sys\n"
        "from simloss.data.dataset import View, load\n"
        "from simloss.locations import Locations\n"
        "load(json.loads(sys.argv[1]), View('graph', None, True), Locations.from_environment())\n"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, json.dumps(config)]
    return set(subprocess.check_output(command, env=os.environ | environment, text=True).split())


def test_a_graphs_nearest_neighbour_is_of_its_own_family(two_families, locations):
    found = vectors(two_families, locations, dimensions=16, epochs=200)
    assert found.shape == (40, 16)
    nearest = (squareform(pdist(found)) + np.diag([np.inf] * 40)).argmin(axis=1)
    assert np.mean((nearest < 20) == (np.arange(40) < 20)) >= 0.9


@pytest.mark.slow
def test_another_process_with_other_labels_fits_the_same_vectors(two_families, locations, tmp_path):
    first = vectors(two_families, locations)
    Path(two_families["path"], "TOY_graph_labels.txt").write_text("0\n1\n" * 20)
    other = tmp_path / "other"
    imported = modules_after_loading(two_families, SIMLOSS_DATA=str(other), PYTHONHASHSEED="7")
    assert "gensim" in imported
    np.testing.assert_array_equal(vectors(two_families, replace(locations, data=other)), first)
    assert not np.allclose(vectors(two_families, locations, seed=1), first)


def test_a_tiny_corpus_is_refused_with_a_remedy_that_works(write_tu, locations):
    with pytest.raises(DataError, match="min_count=1"):
        vectors(write_tu(), locations)
    assert vectors(write_tu(), locations, min_count=1).shape == (3, 128)


def test_missing_karateclub_says_how_to_install_it(two_families, locations, monkeypatch):
    monkeypatch.setitem(sys.modules, "karateclub", None)
    with pytest.raises(SimlossError, match="make install-karateclub"):
        vectors(two_families, locations, backend="karateclub")


@needs_karateclub
@pytest.mark.filterwarnings("ignore:Call to deprecated `docvecs`")
def test_the_back_ends_agree_on_distances(two_families, locations):
    ours = vectors(two_families, locations, backend="gensim")
    theirs = vectors(two_families, locations, backend="karateclub")
    np.testing.assert_allclose(pdist(ours), pdist(theirs), rtol=1e-5)
