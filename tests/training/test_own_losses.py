"""A user's loss, from its spec onward."""

import inspect
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from simloss.data.dataset import Dataset
from simloss.data.graphs.collection import Graphs
from simloss.errors import ConfigError
from simloss.losses import CrossEntropy, FocalLoss, Objective, SEDLoss
from simloss.training.building import build_objective
from simloss.training.constructing import construct
from simloss.training.contract import Resources
from simloss.training.runner import train

TRAINERS = ["model.trainer=stacked", "model.trainer=loop"]


def assert_trained_alike(first, second):
    for name in ("curve_loss", "held_out_scores", "predictions_1"):
        np.testing.assert_allclose(first.arrays[name], second.arrays[name], rtol=1e-4)


@pytest.mark.parametrize("trainer", [*TRAINERS, "trainer.batch_size=null protocol.repeats=2"])
@pytest.mark.parametrize(
    ("loss", "task"), [(nn.CrossEntropyLoss, "classification"), (nn.MSELoss, "regression")]
)
def test_torchs_loss_on_logits_trains_as_ours(spec_with, make_table, trainer, loss, task):
    specs = spec_with(None, trainer, task), spec_with(loss, trainer, task, kind="logits")
    assert_trained_alike(*(train(spec, make_table(task=task), Resources()) for spec in specs))


def samples_for(model, rows=40):
    random = np.random.default_rng(0)
    if model != "gin":
        return random.integers(256, size=(rows, 3, 32, 32), dtype=np.uint8)
    first = np.arange(0, 2 * rows, 2)
    edges = np.stack([np.arange(2 * rows), np.column_stack([first + 1, first]).ravel()])
    return Graphs(np.full(rows, 2), edges, random.integers(3, size=2 * rows), np.eye(3))


@pytest.mark.parametrize("model", ["gin", "cnn_cifar"])
def test_graph_and_image_networks_take_a_loss_on_logits(make_spec, spec_with, model):
    ours = make_spec(f"model={model} protocol.splits=2 trainer.epochs=1 trainer.lr=0.001")
    ours = replace(ours, grid={**ours.grid, "weight_decay": [0.0]})
    torchs = replace(ours, loss=spec_with(nn.CrossEntropyLoss, kind="logits").loss)
    dataset = Dataset(samples_for(model), np.arange(40) % 2, "classification", ["a", "b"])
    assert_trained_alike(*(train(spec, dataset, Resources()) for spec in (ours, torchs)))


@pytest.mark.parametrize("loss", ["ldam", "center", "supcon"])
@pytest.mark.parametrize("model", ["gin", "cnn model.channels=[4,4,4]"])
def test_graph_and_image_networks_take_the_known_losses(make_spec, model, loss):
    """One with a cosine head and class counts, one with weights, and one on embeddings."""
    quick = "model.width=8 protocol.splits=1 trainer.epochs=1 trainer.lr=0.01 trainer.batch_size=8"
    spec = make_spec(f"model={model} loss={loss} {quick} metric=nll")
    dataset = Dataset(samples_for(model), np.arange(40) % 3 % 2, "classification", ["a", "b"])
    scores = train(spec, dataset, Resources()).arrays["held_out_scores"]
    assert np.isfinite(scores).all() and len(np.unique(scores)) == 3


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("how", [{"search": ["label_smoothing"]}, {"knob": "label_smoothing"}])
def test_each_candidate_is_built_with_its_value(spec_with, make_table, trainer, how):
    def run(**fields):
        spec = spec_with(nn.CrossEntropyLoss, f"{trainer} metric=nll", kind="logits", **fields)
        return train(spec, make_table(), Resources())

    searched = run(grid={"label_smoothing": [0.0, 0.9]}, **how)
    alone = [run(arguments={"label_smoothing": value}) for value in (0.0, 0.9)]
    expected = np.concatenate([each.arrays["held_out_scores"] for each in alone], axis=-1)
    np.testing.assert_allclose(searched.arrays["held_out_scores"], expected, rtol=1e-5)
    chosen = [choice["settings"]["label_smoothing"] for choice in searched.choices]
    assert chosen == [[0.0, 0.9][best] for best in expected[:, 0].argmin(1)]
    assert (expected[..., 0] != expected[..., 1]).all()


class Scaled(nn.Module):
    stackable = True

    def __init__(self, scale=1.0):
        super().__init__()
        self.scale = scale

    def forward(self, embeddings, labels):
        return self.scale * embeddings.square().mean((-2, -1))


def test_a_knob_scales_a_coupled_loss_once_whether_or_not_it_is_an_argument(spec_with, make_table):
    specs = [spec_with(Scaled, knob=name, grid={name: [0.1, 5.0]}) for name in ("scale", "amount")]
    assert_trained_alike(*(train(spec, make_table(), Resources()) for spec in specs))


class Sized:
    def __init__(self, num_classes, embedding_size, margin=0):
        self.given = (num_classes, embedding_size, margin)


class PassesAll(Sized):
    def __init__(self, *args, margin=1, **kwargs):
        super().__init__(*args, margin=margin, **kwargs)


class PassesPositions(Sized):
    def __init__(self, *args, margin=2):
        super().__init__(*args, margin=margin)


class FixesOne(PassesAll):
    def __init__(self, **kwargs):
        super().__init__(num_classes=10, **kwargs)


class FixesBoth(Sized):
    def __init__(self):
        super().__init__(7, 7)


@pytest.mark.parametrize(
    ("kind", "arguments", "expected"),
    [
        (PassesAll, {}, (3, 8, 1)),
        (PassesAll, {"embedding_size": 4}, (3, 4, 1)),
        (PassesPositions, {}, (3, 8, 2)),
        (FixesOne, {"margin": 5}, (10, 8, 5)),
        (FixesBoth, {}, (7, 7, 0)),
    ],
)
def test_facts_reach_the_constructor_that_names_them(kind, arguments, expected):
    facts = {"num_classes": 3, "embedding_size": 8, "class_counts": [1, 2, 3]}
    target = f"{__name__}:{kind.__name__}"
    assert construct(target, arguments, facts).given == expected
    nested = {"parts": {"first": [{"_target_": target, **arguments}]}}
    assert construct("builtins.dict", nested, facts)["parts"]["first"][0].given == expected


def test_a_nested_tensor_is_built(spec_with):
    arguments = {"weight": {"_target_": "torch.tensor", "data": [1.0, 4.0]}}
    loss = spec_with(nn.CrossEntropyLoss, kind="logits", arguments=arguments).loss
    assert build_objective(loss).loss.weight.tolist() == [1, 4]


class Vandal(nn.Module):
    def forward(self, embeddings, labels):
        value = SEDLoss()(embeddings.clone(), labels.clone())
        embeddings.mul_(0), labels.zero_()
        return value


class Tidy(nn.Module):
    def forward(self, embeddings, labels):
        return SEDLoss()(embeddings, labels)


class VandalObjective(Objective):
    def forward(self, batch):
        embeddings, targets = batch.embeddings.clone(), batch.targets.clone()
        batch.embeddings.mul_(0), batch.targets.zero_(), batch.features.zero_()
        batch.embeddings, batch.targets = embeddings, targets
        return CrossEntropy()(batch)


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize(("vandal", "tidy"), [(Vandal, Tidy), (VandalObjective, None)])
def test_changing_inputs_in_place_changes_nothing(spec_with, make_table, trainer, vandal, tidy):
    specs = spec_with(vandal, trainer), spec_with(tidy, trainer)
    assert_trained_alike(*(train(spec, make_table(), Resources()) for spec in specs))


class Spread(nn.Module):
    """NaN for one row."""

    def forward(self, embeddings, labels):
        return (embeddings - embeddings.mean(0)).square().sum() / (len(labels) - 1)


class SafeSpread(Spread):
    def forward(self, embeddings, labels):
        return super().forward(embeddings, labels) if len(labels) > 1 else 0 * embeddings.sum()


class NormalisedObjective(Objective):
    def __init__(self, num_classes):
        super().__init__()
        self.norm = nn.BatchNorm1d(num_classes)

    def forward(self, batch):
        return nn.functional.cross_entropy(self.norm(batch.head(batch.embeddings)), batch.targets)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_a_loss_that_fails_on_one_row_is_left_out_of_that_batch(spec_with, make_table, trainer):
    table, overrides = make_table(), f"{trainer} trainer.batch_size=74"
    plain, safe, own = (
        train(spec_with(loss, overrides), table, Resources())
        for loss in (Spread, SafeSpread, NormalisedObjective)
    )
    assert plain.choices[0]["train_rows"] == 75
    assert_trained_alike(plain, safe)
    assert np.isfinite(own.arrays["curve_loss"]).all()


class Jittered(Objective):
    def forward(self, batch):
        noisy = batch.embeddings + torch.randn_like(batch.embeddings)
        return CrossEntropy()(replace(batch, embeddings=noisy))


class JitteredScaled(Scaled):
    def forward(self, embeddings, labels):
        return super().forward(embeddings + torch.randn_like(embeddings), labels)


@pytest.mark.parametrize("loss", [Jittered, JitteredScaled])
def test_a_stackable_loss_that_draws_at_random_repeats_itself(spec_with, make_table, loss):
    whole, cut = (
        train(spec_with(loss), make_table(), Resources(memory_mb=m)) for m in (1000, 0.02)
    )
    assert whole.scores == cut.scores


class OneNumber(Objective):
    def forward(self, batch):
        return CrossEntropy()(batch).mean()


class WithAccuracy(nn.Module):
    def forward(self, logits, labels):
        return logits.square().mean(), (logits.argmax(1) == labels).float().mean()


class LabelsFirst(nn.Module):
    def forward(self, y_true, y_pred):
        return nn.functional.cross_entropy(y_pred, y_true)


class OnAnotherDevice(nn.Module):
    def __init__(self):
        super().__init__()
        self.weights = torch.ones(3).to("cuda:99")


class Prior(nn.Module):
    def __init__(self, cls_num_list):
        super().__init__()


class ReadsKnob(Objective):
    def forward(self, batch):
        return batch.knob * CrossEntropy()(batch)


class Named(nn.Module):
    def forward(self, y_pred, y_true):
        return y_pred.square().mean()


class Vague(nn.Module):
    def forward(self, inputs, targets):
        return inputs.square().mean()


@pytest.mark.parametrize(
    ("loss", "fields", "message"),
    [
        (Vague, {}, "kind: logits"),
        (WithAccuracy, {"kind": "logits"}, r"loss=mine.*returned a tuple.*forward\(logits, labels"),
        (LabelsFirst, {"kind": "logits"}, r"loss=mine.*forward\(logits, labels"),
        (OnAnotherDevice, {"kind": "logits"}, r"loss=mine: its constructor raised"),
        (Prior, {"kind": "logits"}, "given: {cls_num_list: class_counts}"),
        (ReadsKnob, {"kind": "objective"}, "knob: weight"),
        (Named, {}, "kind: logits"),
        (FocalLoss, {}, "kind: logits"),
        (nn.CrossEntropyLoss, {}, "kind: logits"),
        (nn.CrossEntropyLoss, {"kind": "objective"}, "kind: logits"),
        (nn.BCEWithLogitsLoss, {"kind": "logits"}, r"\(16, 3\) logits"),
        (nn.CrossEntropyLoss, {"kind": "logits", "arguments": {"weight": [1.0]}}, "torch.tensor"),
        ("torch.nn.functional.cross_entropy", {"kind": "logits"}, "must return the module"),
        (Vague, {"kind": "logits", "knob": "gamma", "grid": {"gamma": [1]}}, "gamma, is no arg"),
        (Scaled, {"search": ["gamma"], "grid": {"gamma": [1]}}, "unexpected keyword.*gamma"),
    ],
)
def test_a_loss_that_would_train_wrongly_is_refused(spec_with, make_table, loss, fields, message):
    with pytest.raises(ConfigError, match=message):
        train(spec_with(loss, **fields), make_table(), Resources())


def test_a_stated_kind_is_believed(spec_with, make_table):
    assert not train(spec_with(Named, kind_stated=True), make_table(), Resources()).warnings


class Swallowing(Tidy):
    def __init__(self, **kwargs):
        super().__init__()


def test_a_searched_argument_that_nothing_reads_is_reported(spec_with, make_table):
    spec = spec_with(Swallowing, search=["gama"], grid={"gama": [1, 2]})
    (warning,) = train(spec, make_table(), Resources()).warnings
    assert "searched gama" in warning


class Broadcasting(nn.Module):
    def forward(self, predictions, targets):
        return (predictions - targets.view(-1, 1)).square().mean()


def test_a_regression_loss_that_broadcasts_is_refused(spec_with, make_table):
    spec = spec_with(Broadcasting, task="regression", kind="logits")
    with pytest.raises(ConfigError, match="does not pair each prediction"):
        train(spec, make_table(task="regression"), Resources())


@pytest.mark.parametrize("trainer", TRAINERS)
def test_an_objective_may_return_one_number(spec_with, make_table, trainer):
    specs = (spec_with(loss, trainer) for loss in (OneNumber, None))
    assert_trained_alike(*(train(spec, make_table(), Resources()) for spec in specs))


LIBRARY = "pytorch_metric_learning.losses"
INNER = {"_target_": f"{LIBRARY}.ContrastiveLoss"}
NEEDS = {
    "CrossBatchMemory": {"loss": INNER},
    "ManifoldLoss": {"l": 64},
    "MultipleLosses": {"losses": [INNER, {"_target_": f"{LIBRARY}.CosFaceLoss"}]},
    "P2SGradLoss": {"descriptors_dim": 64},
    "SelfSupervisedLoss": {"loss": INNER},
    "RankedListLoss": {"margin": 0.4, "Tn": 1.0},
}
REFUSED = {
    "ManifoldLoss": "labels are not supported",
    "SelfSupervisedLoss": "fails",  # its second argument is another view's embeddings
    "SmoothAPLoss": "same number of elements",
    "VICRegLoss": "labels are not supported",
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_every_loss_of_pytorch_metric_learning_trains_or_is_refused(spec_with, make_table):
    classes = inspect.getmembers(pytest.importorskip(LIBRARY), inspect.isclass)
    names = [name for name, _ in classes if not re.search("^Base|^Generic|Mixin$", name)]
    assert len(names) > 30
    quick = "protocol.splits=1 trainer.epochs=1 trainer.batch_size=37 model.width=64"
    table = make_table()
    plain = train(spec_with(None, quick), table, Resources()).arrays["curve_loss"]
    for name in names:
        spec = spec_with(f"{LIBRARY}.{name}", quick, arguments=NEEDS.get(name, {}))
        if name in REFUSED:
            with pytest.raises(ConfigError, match=REFUSED[name]):
                train(spec, table, Resources())
        else:
            assert train(spec, table, Resources()).arrays["curve_loss"] != plain, name
