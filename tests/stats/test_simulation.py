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


@pytest.mark.slow
def test_mirror_image_losses_are_not_told_apart_on_one_small_test_part():
    trial = SCRIPT["on_one_test_part"]((3, 1 / 3), 140, 60, "trainer.epochs=15 protocol.epoch=last")
    rates = SCRIPT["error_rates"](trial, 3)
    assert rates["Better or worse"] == 0 < rates["Seeds alone (not used)"]
