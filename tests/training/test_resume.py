import gc
import weakref

import numpy as np
import pytest

from simloss.training.checkpoints import Checkpoints
from simloss.training.contract import Resources
from simloss.training.runner import train
from simloss.training.stacked.stack import Stack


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


@pytest.mark.parametrize(("before", "after"), [(1000, 0.1), (0.6, 1000)])
def test_a_checkpoint_outlives_a_change_of_chunks(make_spec, make_table, tmp_path, before, after):
    spec = make_spec("loss=ce_psed model.width=8 protocol.splits=3 trainer.epochs=4")
    unbroken, epochs = train(spec, make_table(), Resources()), []

    def run(memory_mb, stop_after=None):
        def count(members, history):
            epochs.extend((member, history.done) for member in members)
            if history.done == stop_after:
                raise KeyboardInterrupt

        checkpoints = Checkpoints(tmp_path, seconds=0)
        return train(spec, make_table(), Resources("cpu", memory_mb, checkpoints, on_epoch=count))

    with pytest.raises(KeyboardInterrupt):
        run(before, stop_after=2)
    assert run(after).scores == unbroken.scores
    assert len(epochs) == len(set(epochs)) == 3 * 6 * 4  # no epoch was trained twice


def test_a_stack_that_runs_out_of_memory_is_neither_kept_nor_saved(
    make_spec, make_table, tmp_path, monkeypatch, request
):
    spec = make_spec("loss=ce model.width=8 protocol.splits=2 trainer.epochs=3 trainer.lr=0.01")
    unbroken, failed, one_epoch = train(spec, make_table(), Resources()), [], Stack.train
    checkpoints = Checkpoints(tmp_path, seconds=1000)

    def in_little_memory(stack, epoch, rate_factor):
        assert not any(alive() for alive in failed)
        loss = one_epoch(stack, epoch, rate_factor)
        if len(stack.setups) > 3 and epoch == 1:
            failed.append(weakref.ref(stack))
            checkpoints.seconds = 0
            raise MemoryError
        if failed and epoch == 1:
            raise KeyboardInterrupt
        return loss

    gc.disable()
    request.addfinalizer(gc.enable)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Stack, "train", in_little_memory)
        train(spec, make_table(), Resources(checkpoints=checkpoints))
    resumed = train(spec, make_table(), Resources(checkpoints=Checkpoints(tmp_path)))
    assert resumed.scores == unbroken.scores


def test_no_flipped_bit_in_a_checkpoint_is_trusted(tmp_path):
    checkpoints = Checkpoints(tmp_path, seconds=0)
    checkpoints.offer({"fit": lambda: {"weights": np.arange(6, dtype=np.float32).reshape(2, 3)}})
    path = tmp_path / "fit.safetensors"
    whole = path.read_bytes()
    assert checkpoints.restore("fit")["weights"][1, 2] == 5
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert checkpoints.restore("fit") is None
