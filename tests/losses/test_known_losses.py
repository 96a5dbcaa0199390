"""The leaderboard's losses against torch, torchvision, pytorch-metric-learning and plain sums."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from simloss import losses
from simloss.leaderboard.board import TABLES
from simloss.training.contract import Resources
from simloss.training.runner import train

RIVALS = ["nce_agce", "anl_ce", "eps_softmax", "elr", "mixup", "ldam_drw", "vs", "nce_mae"]
COUNTS = [50, 20, 5, 1]
generator = torch.Generator().manual_seed(0)
LOGITS = 2 * torch.randn(24, 4, generator=generator, dtype=torch.float64)
EMBEDDINGS = torch.randn(24, 6, generator=generator, dtype=torch.float64)
WEIGHTS = torch.randn(6, 4, generator=generator, dtype=torch.float64)
LABELS = torch.tensor([0, 1, 2] * 7 + [0, 1, 3])  # the last row has no positive
ONE_HOT = F.one_hot(LABELS).double()


def assert_same(ours, theirs, inputs):
    """In value and in gradient."""
    inputs = inputs.clone().requires_grad_()
    values = [ours(inputs), theirs(inputs)]
    torch.testing.assert_close(*values, rtol=1e-5, atol=1e-6)
    gradients = [torch.autograd.grad(value, inputs)[0] for value in values]
    torch.testing.assert_close(*gradients, rtol=1e-5, atol=1e-6)


def by_row(formula):
    """The mean of formula(z, p, y) over the rows, one at a time."""

    def mean(logits):
        rows = zip(logits, LABELS.tolist(), strict=True)
        return sum(formula(z, z.exp() / z.exp().sum(), y) for z, y in rows) / len(logits)

    return mean


def others(z, y):
    return sum(z[j] ** 2 for j in range(len(z)) if j != y)


def reverse_cross_entropy(p, y, log_zero):
    return -sum(p[k] * (0 if k == y else log_zero) for k in range(len(p)))


def balanced(z):
    weights = torch.tensor([1 / sum(0.99**i for i in range(n)) for n in COUNTS]).double()
    return F.cross_entropy(z, LABELS, weight=weights / weights.mean(), reduction="none").mean()


def adjusted(z, p, y):
    """Menon et al.'s form as pairwise margins."""
    pairs = sum((COUNTS[j] / COUNTS[y]) ** 1.5 * (z[j] - z[y]).exp() for j in range(4) if j != y)
    return torch.log(1 + pairs)


def ldam(z, p, y):
    own = (z[y] - 10 * 0.4 / COUNTS[y] ** 0.25).exp()
    return -torch.log(own / (own + z.exp().sum() - z[y].exp()))


def normalised(p, y):
    return p[y].log() / p.log().sum()


def active_negative(z, p, y):
    flipped = -math.log(1e-7) + p.clamp_min(1e-7).log()
    return 5 * normalised(p, y) + 2 * (1 - flipped[y] / flipped.sum())


def epsilon_softmax(z, p, y):
    u = (p + 1e5 * F.one_hot(p.argmax(), 4).double()) / (1e5 + 1)
    return -0.5 * u.clamp_min(1e-8)[y].log() + 5 * (p - F.one_hot(torch.tensor(y), 4)).abs().sum()


def vector_scaling(z):
    counts = torch.tensor(COUNTS).double()
    return F.cross_entropy(z * (counts / 50) ** 0.2 + 1.2 * (counts / 76).log(), LABELS)


ANSWERS = [
    (
        losses.AsymmetricLoss(),
        by_row(lambda z, p, y: normalised(p, y) + 4 * (7**1.5 - (6 + p[y]) ** 1.5) / 1.5),
    ),
    (losses.ActiveNegativeLoss(beta=2), by_row(active_negative)),
    (losses.EpsilonSoftmaxLoss(alpha=0.5), by_row(epsilon_softmax)),
    (losses.EpsilonSoftmaxLoss(1, 0, m=0), lambda z: F.cross_entropy(z, LABELS)),
    (losses.VectorScalingLoss(COUNTS), vector_scaling),
    (losses.AbsoluteErrorLoss(1), by_row(lambda z, p, y: 1 - p[y])),
    (
        losses.FocalLoss(0.5, detach=True),
        by_row(lambda z, p, y: -((1 - p[y].item()) ** 0.5) * p[y].log()),
    ),
    (losses.LabelSmoothingLoss(0.2), lambda z: F.cross_entropy(z, LABELS, label_smoothing=0.2)),
    (losses.FocalLoss(0.5), by_row(lambda z, p, y: -((1 - p[y]) ** 0.5) * p[y].log())),
    (losses.Poly1Loss(-1), by_row(lambda z, p, y: -p[y].log() - (1 - p[y]))),
    (losses.SquareLoss(), lambda z: F.mse_loss(z, ONE_HOT)),
    (losses.SquareLoss(3, 15), by_row(lambda z, p, y: (3 * (z[y] - 15) ** 2 + others(z, y)) / 4)),
    (losses.SquentropyLoss(), by_row(lambda z, p, y: others(z, y) / 3 - p[y].log())),
    (losses.AbsoluteErrorLoss(), lambda z: 4 * F.l1_loss(z.softmax(1), ONE_HOT)),
    (losses.GeneralisedCrossEntropyLoss(1), lambda z: 2 * F.l1_loss(z.softmax(1), ONE_HOT)),
    (losses.GeneralisedCrossEntropyLoss(1e-8), lambda z: F.cross_entropy(z, LABELS)),
    (losses.GeneralisedCrossEntropyLoss(0.7), by_row(lambda z, p, y: (1 - p[y] ** 0.7) / 0.7)),
    (
        losses.SymmetricCrossEntropyLoss(0.1, 2),
        by_row(lambda z, p, y: -0.1 * p[y].log() + 2 * reverse_cross_entropy(p, y, -4)),
    ),
    (
        losses.ActivePassiveLoss(3, total=10, log_zero=-9),
        by_row(
            lambda z, p, y: 3 * p[y].log() / p.log().sum() + 7 * reverse_cross_entropy(p, y, -9)
        ),
    ),
    (losses.HingeLoss(0.5), lambda z: nn.MultiMarginLoss(margin=0.5)(z, LABELS)),
    (losses.LogitNormLoss(0.04), lambda z: F.cross_entropy(F.normalize(z) / 0.04, LABELS)),
    (
        losses.ConfidencePenaltyLoss(2),
        lambda z: (
            F.cross_entropy(z, LABELS)
            - 2 * torch.distributions.Categorical(logits=z).entropy().mean()
        ),
    ),
    (losses.ClassBalancedLoss(COUNTS, 0.99), balanced),
    (losses.LogitAdjustedLoss(COUNTS, 1.5), by_row(adjusted)),
    (losses.LogitAdjustedLoss([7] * 4), lambda z: F.cross_entropy(z, LABELS)),
    (losses.LDAMLoss(COUNTS, margin=0.4, scale=10), by_row(ldam)),
]


@pytest.mark.parametrize(("loss", "answer"), ANSWERS, ids=[type(a).__name__ for a, _ in ANSWERS])
def test_a_logit_loss(loss, answer):
    assert_same(lambda z: loss(z, LABELS), answer, LOGITS)


def test_elr_equals_a_loop_that_remembers_each_row():
    loss, remembered = losses.EarlyLearningLoss(30, 4), torch.zeros(30, 4).double()

    def by_hand(logits, index):
        total = F.cross_entropy(logits, LABELS)
        for row, p in zip(index, logits.softmax(1).clamp(1e-4, 1 - 1e-4), strict=True):
            remembered[row] = 0.7 * remembered[row] + 0.3 * p.detach()
            total = total + 3 * torch.log(1 - remembered[row].clone() @ p) / len(index)
        return total

    for step in range(1, 4):
        index = torch.randperm(30, generator=torch.Generator().manual_seed(step))[:24]
        ours, theirs = partial(loss, labels=LABELS, index=index), partial(by_hand, index=index)
        assert_same(ours, theirs, step * LOGITS)


@pytest.mark.parametrize(("epoch", "beta"), [(159, 0.0), (160, 0.9999)])
def test_ldam_drw_weighs_the_classes_in_the_last_fifth_of_the_epochs(epoch, beta):
    loss, counts = losses.DeferredLDAMLoss(COUNTS, epochs=200), torch.tensor(COUNTS).double()
    weights, margins = (1 - beta) / (1 - beta**counts), 0.5 / counts**0.25
    assert_same(
        lambda z: loss(z, LABELS, torch.tensor(epoch)),
        lambda z: F.cross_entropy(z - 30 * margins * ONE_HOT, LABELS, weight=weights),
        LOGITS,
    )


def test_focal_is_torchvisions_for_two_classes():
    focal, labels = pytest.importorskip("torchvision.ops").sigmoid_focal_loss, LABELS % 2
    assert_same(
        lambda z: losses.FocalLoss(2)(z, labels),
        lambda z: focal(z[:, 1] - z[:, 0], labels.double(), alpha=-1, reduction="mean"),
        LOGITS[:, :2],
    )


@pytest.fixture
def library():
    pytest.importorskip("pytorch_metric_learning.losses")
    pytest.importorskip("pytorch_metric_learning.miners")
    return pytest.importorskip("pytorch_metric_learning")


@pytest.mark.parametrize(
    ("loss", "name", "margin"),
    [
        (losses.LDAMLoss([9] * 4, margin=0.3, scale=16), "CosFaceLoss", 0.3),
        (losses.ArcFaceLoss(0.5, scale=16), "ArcFaceLoss", math.degrees(0.5)),
        (losses.ArcFaceLoss(1.5, scale=16), "ArcFaceLoss", math.degrees(1.5)),  # past pi
    ],
)
def test_a_cosine_loss(library, loss, name, margin):
    theirs = getattr(library.losses, name)(4, 6, margin=margin, scale=16)
    theirs.W.data = WEIGHTS
    assert_same(
        lambda f: loss(loss.cosine_scale * F.normalize(f) @ F.normalize(WEIGHTS, dim=0), LABELS),
        lambda f: theirs(f, LABELS),
        EMBEDDINGS,
    )


def test_supcon(library):
    ours, theirs = losses.SupConLoss(0.25), library.losses.SupConLoss(0.25)
    assert_same(lambda f: ours(f, LABELS), lambda f: theirs(f, LABELS), EMBEDDINGS)


def test_triplet(library):
    theirs = library.losses.TripletMarginLoss(0.3, reducer=library.reducers.MeanReducer())
    miner = library.miners.BatchHardMiner()
    assert_same(
        lambda f: losses.TripletLoss(0.3)(f, LABELS),
        lambda f: theirs(f, LABELS, miner(f, LABELS)),
        EMBEDDINGS,
    )


def test_center():
    loss = losses.CenterLoss(4, 6).double()
    loss.centres.data = WEIGHTS.T
    assert_same(
        lambda f: loss(f, LABELS),
        lambda f: F.mse_loss(f, WEIGHTS.T[LABELS], reduction="sum") / (2 * 24),
        EMBEDDINGS,
    )


@pytest.mark.parametrize("loss", [*(loss for loss, _ in ANSWERS), losses.ArcFaceLoss()], ids=repr)
@pytest.mark.parametrize("size", [64.0, -64.0, 0.0])
def test_certain_and_empty_logits_have_a_finite_gradient(loss, size):
    logits = (size * (2 * ONE_HOT - 1)).float().requires_grad_()
    loss(logits, LABELS).backward()
    assert logits.grad.isfinite().all()


@pytest.mark.parametrize(
    "make", [losses.ClassBalancedLoss, losses.LogitAdjustedLoss, losses.LDAMLoss]
)
def test_a_class_without_training_rows_changes_nothing(make):
    logits, labels = LOGITS[:, :3], LABELS % 3
    never_predicted = F.pad(logits, (0, 1), value=-1e4)
    expected = make([50, 20, 5])(logits, labels).item()
    assert make([50, 20, 5, 0])(never_predicted, labels).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: losses.FocalLoss(-1), "gamma must be a number at least 0, not -1"),
        (lambda: losses.GeneralisedCrossEntropyLoss(0), "q must be a number above 0 and at most 1"),
        (lambda: losses.LabelSmoothingLoss("0.1"), "epsilon must be a number"),
        (lambda: losses.ActivePassiveLoss(11, total=10), "alpha must be .* at most 10"),
        (lambda: losses.ClassBalancedLoss(COUNTS, 1), "beta must be below 1"),
    ],
)
def test_a_setting_out_of_range_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("name", sorted({*TABLES.losses, *RIVALS}))
def test_each_candidate_trains_in_any_stack_as_it_does_alone(make_spec, make_table, name):
    """The sizes are odd, so that a member's place in a vector changes with the chunks."""
    small = "model.width=13 model.dropout=0 trainer.epochs=2 trainer.batch_size=31 trainer.lr=0.01"
    spec = make_spec(f"loss={name} {small} protocol.splits=2 metric=nll")
    looped = replace(spec, model=replace(spec.model, trainer="loop"))
    whole, cut, alone = (
        train(each, make_table(), Resources(memory_mb=memory)).arrays
        for each, memory in ((spec, 1000), (spec, 0.02), (looped, None))
    )
    for key in ("held_out_scores", "curve_loss", "probabilities_0", "probabilities_1"):
        assert np.array_equal(whole[key], cut[key]), key
    assert whole["held_out_scores"] == pytest.approx(alone["held_out_scores"], rel=1e-3)
    assert len(np.unique(whole["held_out_scores"][0])) > 1, "the searched setting does nothing"
