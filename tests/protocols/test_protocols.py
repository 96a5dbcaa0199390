from dataclasses import replace

import numpy as np
import pytest

from simloss.config.search import candidates
from simloss.data.dataset import Dataset
from simloss.errors import DataError
from simloss.metrics import measure
from simloss.protocols.schemes import make_splits
from simloss.protocols.selection import at_edge, choose
from simloss.protocols.tuning import narrowest_near_best
from simloss.training.contract import Resources
from simloss.training.runner import train

NETWORK_LOSSES = [
    "ce",
    "ce_frozen",
    "ce_sed",
    "ce_inform",
    "ce_psed",
    "gl_i",
    "gl_g",
    "gl_q",
    "gl_m",
]


def test_ten_stratified_5_2_3_splits(make_spec, make_table):
    dataset = make_table(1000)
    splits = make_splits(make_spec().protocol, dataset, seed=0)
    assert len({tuple(split.test) for split in splits}) == 10
    shares = np.bincount(dataset.targets) / 1000
    for split in splits:
        parts = (split.train, split.folds[0].held_out, split.test)
        assert [len(part) for part in parts] == [500, 200, 300]
        assert sorted(np.concatenate(parts)) == list(range(1000))
        for part in parts:
            assert np.bincount(dataset.targets[part]) == pytest.approx(shares * len(part), abs=1.5)


def test_nested_folds_never_touch_the_test_rows(make_spec, make_table):
    splits = make_splits(make_spec("model=svc loss=standard").protocol, make_table(), seed=0)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(150))
    for split in splits:
        assert len(split.folds) == 5
        for fold in split.folds:
            assert sorted([*fold.train, *fold.held_out]) == list(split.train)


def test_the_gl_papers_folds_are_contiguous_and_choose_on_test(make_spec, make_table):
    protocol = make_spec("model=svc loss=standard protocol=gl_paper").protocol
    second = make_splits(protocol, make_table(), seed=0)[1]
    assert list(second.test) == list(second.folds[0].held_out) == list(range(30, 60))


@pytest.mark.parametrize(
    ("model", "losses", "count"),
    [
        ("mlp3", NETWORK_LOSSES, 6),
        ("cnn_cifar", NETWORK_LOSSES, 6),
        ("svc", ["standard", "gl_i", "gl_g"], 448),
        ("svr", ["standard", "gl_i", "gl_m"], 84),
    ],
)
def test_fair_gives_every_loss_as_many_candidates(make_spec, model, losses, count):
    for loss in losses:
        candidates = make_spec(f"model={model} loss={loss}").candidates
        assert len({tuple(candidate.values()) for candidate in candidates}) == count


def test_the_baseline_may_have_the_weight_decay_that_its_rivals_get(make_spec):
    (usual,) = make_spec("model=convnext loss=ce_psed").grid["weight_decay"]
    assert make_spec("model=convnext").grid["weight_decay"] == [usual / 10, usual, usual * 10]


def test_fair_reads_nothing_tuned_for_the_papers_protocol(make_spec):
    fair = [make_spec(f"dataset={name}") for name in ("semeion", "pima", "pendigits")]
    assert all((spec.model, spec.grid) == (fair[0].model, fair[0].grid) for spec in fair)


@pytest.mark.parametrize(
    "overrides",
    ["loss=ce_psed trainer.epochs=4", "model=svc loss=gl_g model.C=[0.1,10] model.gamma=[0.01,1]"],
)
def test_the_test_rows_change_no_choice(make_spec, make_table, overrides):
    spec, dataset = make_spec(f"{overrides} protocol.splits=1"), make_table()
    (split,) = make_splits(spec.protocol, dataset, spec.seed)
    inputs, targets = dataset.inputs.copy(), dataset.targets.copy()
    inputs[split.test] *= 50
    targets[split.test] = (targets[split.test] + 1) % 3
    changed = replace(dataset, inputs=inputs, targets=targets)
    first, second = (train(spec, data, Resources(), [split]) for data in (dataset, changed))
    assert first.choices == second.choices
    assert first.scores != second.scores


def test_every_loss_has_the_same_splits_weights_batches_and_masks(make_spec, make_table):
    common = "protocol.splits=2 trainer.epochs=3 trainer.weight_decay=0"
    plain, weightless = (
        train(make_spec(f"{loss} {common}"), make_table(), Resources())
        for loss in ("loss=ce", "loss=ce_psed loss.weight=0")
    )
    assert plain.scores == weightless.scores


def test_choosing():
    scores = np.array([[[0.5, 0.9, 0.9], [0.5, 0.7, 0.7]], [[0.6, np.nan, 0.5], [0.6, 1.0, 0.5]]])
    assert choose(scores, measure("accuracy"), per_split=True) == [1, 0]
    assert choose(scores, measure("accuracy"), per_split=False) == [2, 2]
    assert choose(scores, measure("mse"), per_split=True) == [0, 2]
    grid = {"lr": [1, 3], "weight": [1, 2, 3], "weight_decay": [0, 1, 2], "C": [1, 2, 3]}
    tried = candidates(grid, trials=None, seed=0)
    assert at_edge({"lr": 1, "weight": 3, "weight_decay": 0, "C": 2}, tried) == ["weight"]


def test_tuning_takes_the_narrowest_near_the_best():
    accuracy = {(64, 0.1): 0.89, (128, 0.1): 0.896, (128, 0.3): 0.897, (256, 0.1): 0.9}
    assert narrowest_near_best(accuracy) == (128, 0.3)


def test_a_class_too_small_to_split_is_named(make_spec):
    dataset = Dataset(np.zeros((21, 2)), np.array([0] * 20 + [1]), "classification", ["a", "rare"])
    with pytest.raises(DataError, match="class 'rare' has 1 of the 21 rows"):
        make_splits(make_spec().protocol, dataset, seed=0)
