import numpy as np
import pytest

from simloss.training.checkpoints import Checkpoints
from simloss.training.contract import Resources
from simloss.training.runner import train


@pytest.mark.parametrize("trainer", ["stacked", "loop"])
def test_a_broken_run_goes_on_to_the_same_result(make_spec, make_table, tmp_path, trainer):
    spec = make_spec(
        f"loss=ce_psed model.trainer={trainer} protocol.splits=2 trainer.epochs=4 loss.weight=1"
    )
    unbroken, shares = train(spec, make_table(), Resources()), []

    def run(progress):
        checkpoints = Checkpoints(tmp_path, seconds=0)
        return train(spec, make_table(), Resources("cpu", 0.1, checkpoints, progress))

    def break_off(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(break_off)
    resumed = run(shares.append)
    assert min(shares) > 0.6
    assert (resumed.scores, resumed.choices) == (unbroken.scores, unbroken.choices)
    np.testing.assert_array_equal(resumed.arrays["curve_loss"], unbroken.arrays["curve_loss"])

    for file in tmp_path.glob("*.safetensors"):
        file.write_bytes(file.read_bytes()[:20])
    assert run(shares.append).scores == unbroken.scores
