"""What `status` expects of the built-in experiments, against what the planner makes of them."""

import pytest

from simloss.config.composing import Composer
from simloss.sweep.planning import Planner
from simloss.sweep.recording import record_plan


@pytest.mark.parametrize(
    ("overrides", "counted_for"),
    [
        ("protocol=psed_paper loss=ce_psed loss.coupling=joint", {"psed_table1"}),
        ("protocol=psed_paper loss=ce_frozen", {"audit"}),
        ("loss=ce", {"audit", "benchmark"}),
        ("loss=ce seed=1", set()),
        ("loss=ce budget=smoke", set()),
        ("loss=ce condition=few", set()),
        (
            "loss=ce condition=few protocol.max_rows=5000 protocol.max_train_rows=1000 "
            "trainer.epochs=30 trainer.batch_size=64 trainer.lr=0.003",
            {"leaderboard"},
        ),
    ],
)
def test_a_run_counts_for_the_experiments_that_have_it(project, overrides, counted_for):
    (point,) = Planner(Composer()).plan(["dataset=abalone", "model=mlp3", *overrides.split()])
    record_plan([point])
    with project.store.lock(point.cell):
        table = project.call("status").out.partition("\n\n")[0]
    rows = [line.split() for line in table.splitlines()[1:] if not line.startswith("other runs")]
    assert {name for name, _, running, *_ in rows if running == "1"} == counted_for
