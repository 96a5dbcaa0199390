import numpy as np
import pytest

from simloss.errors import ConfigError
from simloss.training.contract import Resources
from simloss.training.runner import train


def test_every_loss_gets_the_same_rates_one_from_each_stratum(make_spec):
    ce, gce, psed = (
        make_spec(f"loss={name} protocol.trials=12") for name in ("ce", "gce", "ce_psed")
    )
    rates = [each["lr"] for each in ce.candidates]
    assert all([each["lr"] for each in spec.candidates] == rates for spec in (gce, psed))
    strata = np.log(np.array(rates) / 3e-5) / np.log(1e-2 / 3e-5) * 12
    assert sorted(strata.astype(int)) == list(range(12))
    assert sorted(each["q"] for each in gce.candidates) == sorted(4 * gce.grid["q"])
    assert [each["lr"] for each in make_spec("protocol.trials=12 seed=1").candidates] != rates


def test_a_range_is_drawn_from_and_needs_trials(make_spec):
    span = "loss=gce loss.search.q={low:0.2,high:0.4} trainer.lr=0.01"
    drawn = make_spec(f"{span} protocol.trials=5").candidates
    assert len({each["q"] for each in drawn}) == 5
    assert all(0.2 <= each["q"] <= 0.4 and each["lr"] == 0.01 for each in drawn)
    with pytest.raises(ConfigError, match=r"protocol\.trials"):
        make_spec(span)


def test_a_trial_scores_as_it_would_alone(make_spec, make_table):
    common = "loss=gce model.width=8 protocol.splits=2 trainer.epochs=2 metric=nll"
    spec = make_spec(f"{common} protocol.trials=4")
    together = train(spec, make_table(), Resources()).arrays["held_out_scores"]
    settings = spec.candidates[2]
    alone = make_spec(f"{common} trainer.lr={settings['lr']} loss.search.q={settings['q']}")
    found = train(alone, make_table(), Resources()).arrays["held_out_scores"]
    np.testing.assert_array_equal(found[..., 0], together[..., 2])


def test_without_validation_rows_a_search_is_refused(make_spec):
    everything = "protocol=official protocol.validation_fraction=0"
    with pytest.raises(ConfigError, match=r"protocol\.epoch=last"):
        make_spec(everything)
    with pytest.raises(ConfigError, match="one value"):
        make_spec(f"{everything} protocol.epoch=last protocol.trials=3")
    (only,) = make_spec(f"{everything} protocol.epoch=last model=cnn8").candidates
    assert only == {"lr": 0.01, "weight_decay": 1e-4}
