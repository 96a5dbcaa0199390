import numpy as np
import pytest

from simloss.training.contract import Resources
from simloss.training.runner import train
from simloss.training.tensorboard import curve_writer

events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")


@pytest.mark.parametrize("trainer", ["stacked", "loop"])
def test_tensorboard_reads_the_curves_that_the_run_stores(spec_with, make_table, tmp_path, trainer):
    spec = spec_with(None, f"model.trainer={trainer} trainer.lr=[0.001,0.01]")
    for _ in range(2):  # a second attempt replaces the first
        with curve_writer(tmp_path / "log", spec) as on_epoch:
            findings = train(spec, make_table(), Resources(on_epoch=on_epoch))
    log = events.EventAccumulator(str(tmp_path / "log")).Reload()
    assert len(log.Tags()["scalars"]) == 2 * 2 * 2  # curves, candidates and splits
    fit = f"lr={findings.choices[1]['settings']['lr']},weight_decay=0.0/split1/repeat0"
    for tag, name in (("loss", "curve_loss"), ("held_out_accuracy", "curve_held_out")):
        steps, values = zip(*((e.step, e.value) for e in log.Scalars(f"{tag}/{fit}")), strict=True)
        assert steps == (1, 2)
        np.testing.assert_allclose(values, findings.arrays[name][1, 0])
