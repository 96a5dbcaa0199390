"""Fails when shared code changes a score and NUMERICS_VERSION does not change with it.

After such a change, raise the version and add its row. Never edit an existing row.
"""

import pytest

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
GOLDEN = {1: [52.8055, 54.1164, 195.982, 2.68602]}


@pytest.mark.parametrize("case", range(len(CASES)))
def test_scores_change_only_with_the_version(make_spec, make_table, case):
    overrides, task, metric = CASES[case]
    scores = train(make_spec(overrides, task), make_table(task=task), Resources()).scores
    total = sum(score["value"] for score in scores if score["metric"] == metric)
    assert total == pytest.approx(GOLDEN[NUMERICS_VERSION][case], rel=5e-4)
