"""Small synthetic stores whose true answers the tests know."""

import zlib

import numpy as np
import pytest
from PIL import Image

from simloss.report.loading import from_store
from simloss.store.run import Cell, Run
from simloss.store.store import Store

METRICS = ("accuracy", "balanced_accuracy", "f_measure", "f1")
PROTOCOL = {"scheme": "holdout", "test_fraction": 0.3, "validation_fraction": 0.2}
PROTOCOL |= {"select_on": "validation", "epoch": "best"}


def make_run(
    dataset, loss, values=0.8, *, model="mlp3", protocol="psed_paper", budget="full", variant="",
    origin="original", metrics=METRICS, splits=10, noise=0.002, seconds=10.0, hardware="Test CPU",
    arguments=None, arrays=None, study=None, extra=None, settings=None,
):  # fmt: skip
    """`values` is one score for each split, or a mean that seeded noise is added to."""
    cell = Cell(dataset, model, loss, protocol, budget, variant)
    if np.isscalar(values):
        jitter = np.random.default_rng(zlib.crc32(cell.slug.encode())).normal(0, noise, splits)
        values = values + jitter - jitter.mean()
    scores = [
        {"split": split, "repeat": 0, "metric": metric, "value": float(value)}
        for split, value in enumerate(values)
        for metric, value in (dict.fromkeys(metrics, value) | (extra or {})).items()
    ]
    choice = {"settings": settings or {}, "at_edge": [], "train_rows": 500, "test_rows": 300}
    return Run(
        cell=cell,
        key=cell.slug[-8:] + "ab",
        config={
            "model": {"arguments": arguments or {}},
            "protocol": PROTOCOL | {"splits": len(values)},
            "trainer": {"epochs": 5, "batch_size": 16},
            "grid": {"lr": [0.001]},
            "metric": metrics[0] if metrics else "accuracy",
            "seed": 0,
            "study": study,
        },
        data={
            "origin": origin,
            "note": "" if origin == "original" else "generated from its definition",
            "task": "regression" if "mse" in metrics else "classification",
            "rows": 1000,
            "shape": [8],
            "class_counts": [600, 400],
        },
        provenance={"hardware": hardware, "commit": "abc1234"},
        seconds=seconds,
        scores=scores,
        choices=[{"split": split, **choice} for split in range(len(values))],
        arrays=arrays or {},
    )


@pytest.fixture(name="make_run")
def make_run_fixture():
    return make_run


@pytest.fixture
def undrawn(monkeypatch):
    """Figures get their files and their numbers, but are not drawn, which takes most time."""
    monkeypatch.setattr("simloss.report.output.render", lambda *_: (b"", Image.new("L", (1, 1))))


@pytest.fixture
def no_papers(monkeypatch):
    """Spares `simloss report` filling the built-in papers' tables."""
    monkeypatch.setattr("simloss.cli.report.load_papers", lambda _: [])


@pytest.fixture
def results_of(locations):
    """The frames of some runs, which need not be stored."""
    return lambda runs: from_store(Store(locations.results), runs)


@pytest.fixture
def put(locations):
    """Store a run made by `make_run`, and return its cell."""

    def put(*arguments, **options):
        run = make_run(*arguments, **options)
        Store(locations.results).put(run)
        return run.cell

    return put


@pytest.fixture
def properties_run():
    """The study of the measures' properties, with the known counter-example to GL's convexity."""
    matrices = np.stack([np.eye(4), np.ones((4, 4))])
    values = np.array([0.5, -2.0])
    arrays = {
        **dict.fromkeys(["figure1_matrices", "figure2_matrices"], matrices),
        **dict.fromkeys(["figure1_informativeness", "figure1_psed"], values),
        **dict.fromkeys(["figure2_sed", "figure2_psed"], values),
        "figure2_gammas": np.array([np.nan, 0.1]),
        "convexity_offsets": np.array([-1.0, 0.0, 1.0]),
        "convexity_primal": np.array([2.0, 3.0, 2.0]),
    }
    return make_run("psed_properties", "ce_psed", [], metrics=(), arrays=arrays)
