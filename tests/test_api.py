"""`simloss.compare` with logit losses, searches, an own encoder and honest splits."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import simloss
from simloss.errors import ConfigError
from simloss.losses.cross_entropy import CrossEntropy

SHORT = {"protocol.splits": 2, "trainer.epochs": 2, "trainer.lr": 0.01, "model.width": 8}


def test_torchs_cross_entropy_scores_as_ours(make_table):
    table = make_table()
    said = {"_target_": nn.CrossEntropyLoss, "kind": "logits", "args": {"weight": torch.ones(3)}}
    losses = {"ce": "ce", "seen": nn.CrossEntropyLoss(), "said": said, "objective": CrossEntropy}
    with pytest.warns(UserWarning, match="kind: logits"):
        scores = simloss.compare(table.inputs, table.targets, losses, settings=SHORT)
    nll = scores.pivot(index="split", columns="loss", values="nll")
    np.testing.assert_allclose(nll[["seen", "said", "objective"]], nll[["ce"] * 3], rtol=1e-4)


def test_a_class_is_built_for_each_candidate(make_table):
    built = set()

    class Signed(nn.Module):
        def __init__(self, sign, num_classes):
            super().__init__()
            self.sign = sign
            built.add((sign, num_classes))

        def forward(self, logits, labels):
            return self.sign * nn.functional.cross_entropy(logits, labels)

    table, loss = make_table(), {"_target_": Signed, "search": {"sign": [-1, 1]}}
    settings = SHORT | {"trainer.epochs": 12}
    scores = simloss.compare(table.inputs, table.targets, loss, kind="logits", settings=settings)
    assert built == {(-1, 3), (1, 3)} and set(scores["loss"]) == {"Signed"}
    assert [chosen["sign"] for chosen in scores["settings"]] == [1, 1]
    with pytest.raises(ConfigError, match="pass its class"):
        simloss.compare(
            table.inputs, table.targets, loss | {"_target_": Signed(1, 3)}, kind="logits"
        )


def test_an_own_encoder_is_trained_and_left_unchanged(make_table):
    table, encoder = make_table(), nn.Linear(5, 2)
    before = encoder.weight.clone()
    settings = {"protocol.splits": 1, "trainer": {"epochs": 10, "lr": 0.05, "weight_decay": 0}}
    for model in (encoder, lambda in_features: nn.Linear(in_features, 2)):
        scores = simloss.compare(table.inputs, table.targets, "ce", model=model, settings=settings)
        assert scores["effective_rank"][0] <= 2 and scores["accuracy"][0] > 0.55
    assert torch.equal(encoder.weight, before)


def test_threads_get_the_scores_of_one_call_after_another(make_table):
    table, encoder = make_table(), nn.Sequential(nn.Linear(5, 4), nn.Dropout())

    def nll(seed):
        settings = {"protocol.splits": 1, "trainer.epochs": 2, "seed": seed}
        scores = simloss.compare(
            table.inputs, table.targets, "ce", model=encoder, settings=settings
        )
        return scores["nll"].item()

    with ThreadPoolExecutor(3) as threads:
        together = [*threads.map(nll, range(3))]
    assert together == [*map(nll, range(3))] and len(set(together)) == 3


def test_groups_keep_a_person_out_of_the_test_rows():
    generator = np.random.default_rng(0)
    people = np.repeat(np.arange(120), 8)
    rows = generator.normal(size=(120, 20))[people] + 0.01 * generator.normal(size=(960, 20))
    labels = generator.integers(2, size=120)[people]
    fixed = {"protocol.splits": 3, "model.C": 10, "model.gamma": 0.1}

    def accuracy(features, settings=fixed, **how):
        scores = simloss.compare(
            features, labels, "standard", model="svc", settings=settings, **how
        )
        return scores["accuracy"].mean()

    named = pd.DataFrame(rows).add_prefix("x").assign(person=people)
    assert accuracy(rows) > 0.95
    assert abs(accuracy(rows, group=people) - 0.5) < 0.15
    by_name = accuracy(named, group="person")
    assert by_name == accuracy(named, group=named["person"]) < 0.65
    assert by_name == accuracy(named, fixed | {"dataset.group": "person"})


@pytest.mark.parametrize(("role", "splits"), [("time", 1), ("split", 2)])
def test_the_test_rows_are_the_latest_or_the_given_ones(role, splits):
    """Their rule is the reverse of the other rows', so only a test on just them scores near 0."""
    feature = np.random.default_rng(0).choice([-1.0, 1.0], size=(200, 1))
    late = np.arange(200) >= 140
    labels = (feature[:, 0] > 0) != late
    column = np.arange(200) if role == "time" else np.where(late, "Test", "train")
    settings = SHORT | {"protocol.splits": splits, "trainer.epochs": 10}
    scores = simloss.compare(feature, labels, "ce", settings=settings, **{role: column})
    assert scores["accuracy"].max() < 0.05
    assert set(scores["split"]) == {0} and list(scores["repeat"]) == list(range(splits))


def test_settings_without_effect_are_pointed_out(make_table):
    table, unused = make_table(), {"trainer.momentum": 0.5, "workers": 2}
    with pytest.warns(UserWarning, match="has no effect") as warned:
        simloss.compare(table.inputs, table.targets, ["ce"], settings=SHORT | unused)
    assert [str(warning.message).split()[0] for warning in warned] == list(unused)


def test_a_setting_cannot_replace_the_named_losses(make_table):
    table = make_table()
    with pytest.raises(ConfigError, match="cannot choose the loss"):
        simloss.compare(table.inputs, table.targets, ["ce"], settings={"loss": "focal"})
