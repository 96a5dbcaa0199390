from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import mean_pinball_loss

from simloss.config.composing import Composer
from simloss.metrics import measure
from simloss.metrics.scoring import left_out_scores
from simloss.sweep.planning import Planner

PINBALL = """_target_: sklearn.metrics.mean_pinball_loss
higher_is_better: false
tasks: [regression]
margin: 0.2
alpha: 0.9
"""
REGRESSION = ["dataset.target=a", "loss=mse", "protocol.splits=1", "protocol.repeats=2"]


def add_metric(name, text):
    Path("conf/metrics").mkdir(exist_ok=True)
    Path(f"conf/metrics/{name}.yaml").write_text(text)


def test_it_chooses_settings_and_epochs_and_is_known_from_the_stored_run(project):
    add_metric("pinball", PINBALL)
    assert project.run(*REGRESSION, "metric=pinball", "trainer.epochs=4").code == 0
    (run,) = project.store.runs()
    arrays = run.arrays
    scores = [score["value"] for score in run.scores if score["metric"] == "pinball"]
    targets = arrays["test_targets_0"]
    expected = [mean_pinball_loss(targets, p, alpha=0.9) for p in arrays["predictions_0"]]
    assert scores == pytest.approx(expected, rel=1e-5)
    assert left_out_scores(arrays, "pinball").mean() == pytest.approx(np.mean(scores), rel=0.01)
    assert run.choices[0]["held_out"] == pytest.approx(arrays["held_out_scores"].mean(1).min())
    assert run.choices[0]["epochs"] == (arrays["curve_held_out"][0].argmin(1) + 1).tolist()
    record = measure("pinball", run.config)
    assert (record.higher_is_better, record.margin) == (False, 0.2)


def test_its_code_and_settings_are_part_of_the_key(project, tmp_path):
    module = tmp_path / f"hits_{tmp_path.name}.py"
    keys = set()
    for factor, margin in ((1, 0.1), (1, 0.2), (100, 0.2)):
        module.write_text(f"def hits(y, p):\n    return {factor} * (y == p).mean()\n")
        add_metric(
            "hits", f"_target_: {module.stem}.hits\nhigher_is_better: true\nmargin: {margin}"
        )
        keys.add(Planner(Composer(Path("conf"))).plan(["dataset=yeast"])[0].job.key)
    assert len(keys) == 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mine", "_target_: numpy.dot", "metrics.mine.higher_is_better is missing"),
        ("mine", "higher_is_better: true", "needs `_target_"),
        ("mine", "_target_: numpy.add\nhigher_is_better: true", "must give one number"),
        ("mine", PINBALL, "tasks: [classification]"),
        ("accuracy", PINBALL, "name of a built-in"),
    ],
)
def test_a_faulty_metric_names_its_cause(project, name, text, message):
    add_metric(name, text)
    result = project.run("loss=ce", f"metric={name}")
    assert result.code and message in result.out + result.err
