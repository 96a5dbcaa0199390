import os
from pathlib import Path

import pytest
from hypothesis import settings

import simloss.training  # noqa: F401  (sets MKL up before any test multiplies)
from simloss.locations import Locations

MIRROR = os.environ.get("SIMLOSS_MIRROR", "")
MIRROR_PATH = Path(MIRROR).absolute() if MIRROR and Path(MIRROR).is_dir() else None

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("mirror") and MIRROR_PATH is None:
        pytest.skip("needs the real data: set SIMLOSS_MIRROR")
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA card")


@pytest.fixture(autouse=True)
def locations(request, tmp_path, monkeypatch):
    """Empty results and data folders, offline. Only tests marked `mirror` see the mirror."""
    monkeypatch.setenv("SIMLOSS_RESULTS", str(tmp_path / "results"))
    monkeypatch.setenv("SIMLOSS_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SIMLOSS_OFFLINE", "1")
    uses_mirror = request.node.get_closest_marker("mirror")
    monkeypatch.setenv("SIMLOSS_MIRROR", str(MIRROR_PATH) if uses_mirror else "")
    return Locations.from_environment()


@pytest.fixture(scope="session")
def make_spec():
    """A RunSpec from Hydra overrides, as `simloss run` would compose it."""
    from simloss.config.composing import Composer
    from simloss.config.runs import build_spec

    composer = Composer()

    def make(overrides="", task="classification"):
        (composed,) = map(composer.compose, composer.expand(["loss=ce", *overrides.split()]))
        return build_spec(composed, task)

    return make


@pytest.fixture(scope="session")
def make_table():
    """A seeded table whose target depends on its first two features."""
    import numpy as np

    from simloss.data.dataset import Dataset

    def make(rows=150, task="classification"):
        inputs = np.random.default_rng(0).normal(size=(rows, 5))
        if task == "regression":
            return Dataset(inputs, 100 + 10 * inputs[:, 0] - 5 * inputs[:, 1], task)
        labels = (inputs[:, 0] > 0).astype(np.int64) + (inputs[:, 1] > 0)
        return Dataset(inputs, labels, task, ["a", "b", "c"])

    return make
