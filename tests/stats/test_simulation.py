import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "simulate_errors.py"))
TRIALS = 200
LIMIT = 0.05 + 2.5 * (0.05 * 0.95 / TRIALS) ** 0.5


@pytest.mark.parametrize(
    "trial", [SCRIPT["over_datasets"](3, 3, tied=False), SCRIPT["over_splits"](10)]
)
def test_without_a_difference_our_tests_keep_their_level_and_the_plain_ones_do_not(trial):
    rates = SCRIPT["error_rates"](trial, TRIALS)
    plain = rates.index.str.contains("not used")
    assert rates[~plain].max() < LIMIT < rates[plain].min()


def test_mirror_image_losses_are_not_told_apart_on_one_small_test_part():
    trial = SCRIPT["on_one_test_part"]((3, 1 / 3), 140, 60, "trainer.epochs=15 protocol.epoch=last")
    rates = SCRIPT["error_rates"](trial, 10)
    assert rates["Better or worse"] <= 0.08 < rates["Seeds alone (not used)"]


def test_a_gain_of_three_points_is_found_on_10000_test_rows():
    short = "trainer.epochs=10 trainer.batch_size=64 protocol.epoch=last protocol.repeats=5"
    rates = SCRIPT["error_rates"](SCRIPT["on_one_test_part"]((2.4, 1), 2000, 10_000, short), 1)
    assert 0.01 < rates["Mean gain"] < 0.04
    assert rates["Better or worse"] == 1
