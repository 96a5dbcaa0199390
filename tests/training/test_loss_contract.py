"""What a loss can ask for, in both steppers, against training loops that are written out here."""

from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy, nll_loss

from simloss.errors import ConfigError
from simloss.locations import CONF
from simloss.losses import Batch, Objective, OnLogits
from simloss.protocols.schemes import make_splits
from simloss.training.building import build_objective
from simloss.training.checkpoints import Checkpoints
from simloss.training.contract import Resources
from simloss.training.runner import train
from simloss.training.setup import SplitSetup
from simloss.training.trial import try_loss

both_steppers = pytest.mark.parametrize("stepper", ["model.trainer=stacked", "model.trainer=loop"])
PLAIN = "model.dropout=0 trainer.epochs=3 protocol.epoch=last"


def assert_follows(spec, table, loss_of, mixup=0.0):
    """`loss_of(network, inputs, labels, index, epoch, partners, share)`, on the second split."""
    _, split = make_splits(spec.protocol, table, spec.seed)
    setup = SplitSetup(spec, table, split, torch.device("cpu"))
    network, inputs = setup.network(repeat=0), setup.feed.resident
    labels, places = torch.tensor(table.targets), list(split.train)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for epoch in range(3):
        order = torch.tensor(setup.order(0, epoch))
        plan = SplitSetup.plan(setup, 0, epoch, mixup)
        for start, rows in zip(range(0, 999, 16), order.split(16), strict=False):
            index = torch.tensor([places.index(row) for row in rows])
            mixing = (plan.partners[start : start + 16], plan.shares[start]) if mixup else ()
            optimizer.zero_grad()
            loss_of(network, inputs[rows], labels[rows], index, epoch, *mixing).backward()
            optimizer.step()
    found = train(spec, table, Resources()).arrays["probabilities_1"][0]
    expected = network(inputs[split.test]).softmax(1)
    torch.testing.assert_close(torch.tensor(found), expected, atol=2e-4, rtol=0)


class ELR(nn.Module):
    """As its authors wrote it, with a plain tensor for its state."""

    def __init__(self, num_samples, num_classes):
        super().__init__()
        self.past = torch.zeros(num_samples, num_classes)

    def forward(self, logits, labels, index):
        p = logits.softmax(1).clamp(1e-4, 1 - 1e-4)
        self.past[index] = 0.7 * self.past[index] + 0.3 * p.detach()
        return cross_entropy(logits, labels) + 3 * (1 - (self.past[index] * p).sum(1)).log().mean()


class ELRObjective(Objective):
    def __init__(self, num_samples, num_classes):
        super().__init__()
        self.elr = ELR(num_samples, num_classes)

    def forward(self, batch):
        return self.elr(batch.head(batch.embeddings), batch.targets, batch.index)


@both_steppers
@pytest.mark.parametrize("loss", [ELR, ELRObjective])
def test_elr_equals_a_hand_written_loop(spec_with, make_table, stepper, loss):
    past = torch.zeros(75, 3)

    def elr(network, inputs, labels, index, epoch):
        logits = network(inputs)
        p = logits.softmax(1).clamp(1e-4, 1 - 1e-4)
        past[index] = 0.7 * past[index] + 0.3 * p.detach()
        return cross_entropy(logits, labels) + 3 * (1 - (past[index] * p).sum(1)).log().mean()

    assert_follows(spec_with(loss, f"{stepper} {PLAIN}", kind="logits"), make_table(), elr)


class Deferred(nn.Module):
    def __init__(self, cls_num_list, epochs):
        super().__init__()
        self.weights, self.start = 1 / cls_num_list**2, epochs - 1

    def forward(self, logits, labels, epoch):
        return cross_entropy(logits, labels, self.weights if epoch >= self.start else None)


@both_steppers
def test_deferred_reweighting_knows_the_epoch_and_the_counts(spec_with, make_table, stepper):
    given, table = {"cls_num_list": "class_counts"}, make_table()
    spec = spec_with(Deferred, f"{stepper} {PLAIN}", kind="logits", given=given)
    rows = make_splits(spec.protocol, table, spec.seed)[1].train
    weights = 1 / torch.tensor(np.bincount(table.targets[rows])) ** 2

    def deferred(network, inputs, labels, index, epoch):
        return cross_entropy(network(inputs), labels, weights if epoch == 2 else None)

    assert_follows(spec, table, deferred)


class ByPlace(nn.Module):
    def forward(self, logits, labels, index):
        return cross_entropy(logits, labels, reduction="none") * (index % 3)


@both_steppers
@pytest.mark.parametrize("loss", [None, ByPlace])
def test_mixup_mixes_inputs_and_losses(spec_with, make_table, stepper, loss):
    spec = spec_with(loss, f"{stepper} {PLAIN}", kind="logits")
    spec = replace(spec, grid=spec.grid | {"mixup": [0.8]})

    def mixed(network, inputs, labels, index, epoch, partners, share):
        assert sorted(partners) == list(range(len(labels))) and 0 < share < 1
        logits = network(float(share) * inputs + float(1 - share) * inputs[partners])
        weights = index % 3 if loss else torch.ones(len(index))
        own, other = (
            (cross_entropy(logits, labels[at], reduction="none") * weights[at]).mean()
            for at in (slice(None), partners)
        )
        return float(share) * own + float(1 - share) * other

    assert_follows(spec, make_table(), mixed, mixup=0.8)


@both_steppers
@pytest.mark.parametrize("loss", [None, nn.CrossEntropyLoss])
def test_l1_penalises_every_parameter_of_the_network(spec_with, make_table, stepper, loss):
    spec = spec_with(loss, f"{stepper} {PLAIN}", kind="logits")

    def penalised(network, inputs, labels, index, epoch):
        size = sum(part.abs().sum() for part in network.parameters())
        return cross_entropy(network(inputs), labels) + 0.01 * size

    assert_follows(replace(spec, grid=spec.grid | {"l1": [0.01]}), make_table(), penalised)


def test_l1_takes_the_place_of_weight_decay_and_of_its_search(make_spec):
    grid = make_spec("model=cnn8 loss.l1=5e-5").grid
    assert grid["weight_decay"] == [0] and grid["l1"] == [5e-6, 5e-5, 5e-4]


class TwoViews(nn.Module):
    def forward(self, embeddings, labels, index):
        assert all(torch.equal(*part.chunk(2)) for part in (labels, index))
        first, second = embeddings.chunk(2)
        return (first * second.flip(0)).mean()


@both_steppers
def test_two_views_repeat_each_batch(spec_with, make_table, stepper):
    def twice(network, inputs, labels, index, epoch):
        embeddings = network.encoder(inputs)
        term = (embeddings * embeddings.flip(0)).mean()
        return cross_entropy(network.head(embeddings), labels) + term

    assert_follows(spec_with(TwoViews, f"{stepper} {PLAIN}", views=2), make_table(), twice)


class OnProbabilities(nn.Module):
    def forward(self, x, labels):
        return nll_loss(x.clamp(1e-7, 1).log(), labels)


class OnUnclamped(nn.Module):
    def forward(self, x, labels):
        return nll_loss(x.log(), labels)


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("steps", torch.zeros(()))

    def forward(self, logits, labels):
        self.steps += 1
        return cross_entropy(logits, labels) + 0 * torch.rand(())


@both_steppers
@pytest.mark.parametrize(
    ("loss", "fields"),
    [
        (OnProbabilities, {"takes": "probabilities"}),
        (nn.NLLLoss, {"takes": "log_probabilities"}),
        (nn.CrossEntropyLoss, {"arguments": {"reduction": "none"}}),
        (Counting, {}),
    ],
)
def test_cross_entropy_in_another_form_keeps_its_dropout_masks(
    spec_with, make_table, stepper, loss, fields
):
    common = f"{stepper} model.dropout=0.3"
    specs = spec_with(None, common), spec_with(loss, common, kind="logits", **fields)
    ce, other = (train(spec, make_table(), Resources()).arrays for spec in specs)
    np.testing.assert_allclose(other["probabilities_1"], ce["probabilities_1"], atol=1e-5)


@pytest.mark.parametrize(
    ("loss", "takes"),
    [
        (OnProbabilities, "probabilities"),
        (OnUnclamped, "probabilities"),
        (nn.NLLLoss, "log_probabilities"),
    ],
)
def test_a_loss_that_is_not_for_logits_is_refused(spec_with, make_table, loss, takes):
    with pytest.raises(ConfigError, match=f"`takes: {takes}`"):
        train(spec_with(loss, kind="logits"), make_table(), Resources())


class Evidential(nn.Module):
    """Sound, though negative logits get no gradient."""

    def forward(self, logits, labels):
        alpha = logits.relu() + 1
        return nll_loss((alpha / alpha.sum(1, keepdim=True)).log(), labels)


def test_no_sound_loss_on_logits_is_refused(make_spec):
    facts = {"num_classes": 3, "class_counts": torch.tensor([20.0, 8, 2])}
    objectives = [OnLogits(Evidential()), OnLogits(nn.MultiMarginLoss())]
    for file in (CONF / "loss").glob("*.yaml"):
        if "kind: logits" in file.read_text():
            spec = make_spec(f"loss={file.stem}")
            objectives += [
                build_objective(spec.loss, each, **facts, num_samples=16, epochs=5)
                for each in spec.candidates[:3]
            ]
    torch.manual_seed(0)
    batch = Batch(torch.randn(16, 4), nn.Linear(4, 3), torch.arange(16) % 3)
    batch.index, batch.epoch = torch.arange(16), torch.tensor(0)
    assert len(objectives) > 40
    assert all(
        np.isfinite(try_loss("it", partial(deepcopy, objective), batch)) for objective in objectives
    )


class RunningMean(nn.Module):
    def __init__(self, num_classes):
        super().__init__()
        self.temperature = nn.Parameter(torch.ones(1))
        self.register_buffer("mean", torch.zeros(num_classes))

    def forward(self, logits, labels):
        self.mean = 0.5 * self.mean + 0.5 * logits.detach().mean(0)
        return cross_entropy((logits - self.mean) / self.temperature, labels)


class OnTheHost(nn.Module):
    """With a counter, a buffer that starts empty, and NumPy's generator."""

    def __init__(self):
        super().__init__()
        self.calls = 0
        self.register_buffer("first", None)

    def forward(self, logits, labels):
        self.calls += 1
        self.first = logits.detach().mean(0) if self.first is None else self.first
        return cross_entropy((logits - self.first) * (self.calls % 3 + np.random.rand()), labels)


def test_mixup_refuses_a_loss_with_state(spec_with, make_table):
    with pytest.raises(ConfigError, match="mixup"):
        train(spec_with(ELR, kind="logits", grid={"mixup": [1.0]}), make_table(), Resources())


@both_steppers
@pytest.mark.parametrize("loss", [ELR, ELRObjective, RunningMean, OnTheHost])
def test_a_loss_with_state_resumes_exactly(spec_with, make_table, tmp_path, stepper, loss):
    spec = spec_with(loss, f"{stepper} trainer.epochs=4 protocol.repeats=2", kind="logits")
    unbroken, epochs = train(spec, make_table(), Resources()), []

    def stop_once(members, history):
        epochs.append(history.done)
        if epochs == [1, 2]:
            raise KeyboardInterrupt

    def run():
        checkpoints = Checkpoints(tmp_path, seconds=0)
        return train(spec, make_table(), Resources(checkpoints=checkpoints, on_epoch=stop_once))

    with pytest.raises(KeyboardInterrupt):
        run()
    resumed = run()
    assert epochs[2] == (1 if loss is OnTheHost else 3) and resumed.scores == unbroken.scores
    np.testing.assert_array_equal(resumed.arrays["curve_loss"], unbroken.arrays["curve_loss"])


class Focal(nn.Module):
    def __init__(self, gamma):
        super().__init__()
        self.gamma = gamma

    def forward(self, logits, labels):
        losses = cross_entropy(logits, labels, reduction="none")
        return ((1 - (-losses).exp()) ** self.gamma * losses).mean()


class Tempered(nn.Module):
    def __init__(self, class_counts, gamma):
        super().__init__()
        self.temperature = nn.Parameter(torch.tensor([gamma]))
        self.register_buffer("prior", class_counts.log())

    def forward(self, logits, labels):
        return cross_entropy(logits / self.temperature + self.prior, labels)


class Branching(Focal):
    def forward(self, logits, labels):
        loss = cross_entropy(logits, labels)
        return loss if loss > 1 else self.gamma * loss


class Annealed(Focal):
    calls = 0

    def forward(self, logits, labels):
        self.calls += 1
        return cross_entropy(logits * min(self.calls / 8, self.gamma), labels)


class MaskedForAWhile(Focal):
    def forward(self, logits, labels, epoch):
        kept = labels > 0 if epoch == 1 else labels >= 0
        return self.gamma * cross_entropy(logits[kept], labels[kept], reduction="sum")


class Closure(nn.Module):
    def __init__(self, gamma):
        super().__init__()
        self.sharpen = lambda logits: gamma * logits

    def forward(self, logits, labels):
        return cross_entropy(self.sharpen(logits), labels)


class MeanOverTheStack(Objective):
    def __init__(self, gamma):
        super().__init__()
        self.gamma = gamma

    def forward(self, batch):
        log_p = batch.head(batch.embeddings).log_softmax(-1).gather(-1, batch.targets[..., None])
        return -log_p.mean((-2, -1)) + self.gamma * batch.embeddings.square().mean()


@pytest.mark.parametrize(
    "loss", [Focal, Tempered, Branching, Annealed, MaskedForAWhile, Closure, MeanOverTheStack]
)
def test_however_a_stack_evaluates_a_loss_it_trains_as_a_module(spec_with, make_table, loss):
    def run(overrides, **resources):
        common = f"{overrides} model.dropout=0 trainer.batch_size=13 trainer.epochs=3 metric=nll"
        spec = spec_with(loss, common, kind="logits", search=["gamma"], grid={"gamma": [1.3, 2.7]})
        return train(spec, make_table(), Resources(**resources)).arrays

    stacked, alone, modules = run(""), run("", memory_mb=0.01), run("model.trainer=loop")
    for name in ("held_out_scores", "curve_loss", "probabilities_1"):
        np.testing.assert_allclose(stacked[name], modules[name], rtol=1e-3)
        np.testing.assert_array_equal(stacked[name], alone[name])
