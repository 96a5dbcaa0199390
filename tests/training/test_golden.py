"""Fails when shared code changes a score and NUMERICS_VERSION does not change with it.

After such a change, raise the version and add its row. Never edit an existing row.
"""

from pathlib import Path

import pytest

from simloss.data.dataset import View, load
from simloss.training.contract import Resources
from simloss.training.numerics import NUMERICS_VERSION
from simloss.training.runner import train

SHORT = "protocol.splits=2 trainer.epochs=3"
CASES = [
    (f"loss=ce_psed {SHORT}", "classification", "d_ed"),
    (f"loss=ce {SHORT} model.trainer=loop model.dropout=0", "classification", "d_ed"),
    (f"loss=gl_g model=mlp_shallow {SHORT}", "regression", "mse"),
    ("loss=gl_q model=svr protocol.splits=1 model.C=[0.3,3] model.gamma=0.1", "regression", "mse"),
]
INPUTS = Path(__file__).parents[1] / "released" / "project"
GRAPHS = "dataset=tu dataset.name=MINE dataset.path=graphs model=gin model.width=8"
IMAGES = "dataset=image_folder dataset.path=pets model=cnn model.channels=[4,4,4] model.width=8"
SVC = "model=svc protocol.splits=2 model.C=[0.3,3] model.gamma=0.1 loss.gamma_s=[1,10]"
OTHER_KINDS = {
    "svc": (f"loss=gl_g {SVC}", None, ("accuracy", "f_s")),
    "graph": (f"loss=ce_psed {GRAPHS} {SHORT}", View("graph"), ("d_ed", "effective_rank")),
    "image": (
        f"loss=ce_psed {IMAGES} {SHORT} +trainer.augment.shift=0.2",
        View("image", 32),
        ("d_ed", "effective_rank"),
    ),
}
GOLDEN = {1: [52.8055, 54.1164, 195.982, 2.68602]}
GOLDEN_OF_OTHER_KINDS = {
    1: {"svc": [1.73333, 34.8760], "graph": [11.9673, 2.31991], "image": [7.10725, 4.41922]},
}
# Version 2 only rounds differently, which runs as short as these do not show.
GOLDEN[2], GOLDEN_OF_OTHER_KINDS[2] = GOLDEN[1], GOLDEN_OF_OTHER_KINDS[1]


@pytest.mark.parametrize("case", range(len(CASES)))
def test_scores_change_only_with_the_version(make_spec, make_table, case):
    overrides, task, metric = CASES[case]
    scores = train(make_spec(overrides, task), make_table(task=task), Resources()).scores
    total = sum(score["value"] for score in scores if score["metric"] == metric)
    assert total == pytest.approx(GOLDEN[NUMERICS_VERSION][case], rel=5e-4)


@pytest.mark.parametrize("kind", OTHER_KINDS)
def test_other_kinds_change_only_with_the_version(
    make_spec, make_table, locations, monkeypatch, kind
):
    monkeypatch.chdir(INPUTS)
    overrides, view, metrics = OTHER_KINDS[kind]
    spec = make_spec(overrides)
    dataset = load(spec.dataset, view, locations) if view else make_table()
    scores = train(spec, dataset, Resources()).scores
    totals = [sum(each["value"] for each in scores if each["metric"] == name) for name in metrics]
    assert totals == pytest.approx(GOLDEN_OF_OTHER_KINDS[NUMERICS_VERSION][kind], rel=5e-4)
