"""However a stack calls a user's module, it trains as the plain loop does."""

import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from simloss.config.spec import LossSpec
from simloss.protocols.schemes import make_splits
from simloss.training.contract import Resources
from simloss.training.loop import LoopTrainer
from simloss.training.networks import network_trainer
from simloss.training.runner import train


class Focal(nn.Module):
    def __init__(self, gamma=1.7):
        super().__init__()
        self.gamma = gamma

    def forward(self, logits, labels):
        losses = cross_entropy(logits, labels, reduction="none")
        return ((1 - (-losses).exp()) ** self.gamma * losses).mean()


class Tempered(nn.Module):
    def __init__(self, class_counts):
        super().__init__()
        self.temperature = nn.Parameter(torch.ones(1))
        self.register_buffer("prior", class_counts.log())

    def forward(self, logits, labels):
        return cross_entropy(logits / self.temperature + self.prior, labels)


class Branching(nn.Module):
    def forward(self, logits, labels):
        loss = cross_entropy(logits, labels)
        return loss if loss > 1 else 2 * loss


class Annealed(nn.Module):
    calls = 0

    def forward(self, logits, labels):
        self.calls += 1
        return cross_entropy(logits * min(self.calls / 8, 1), labels)


class Closure(nn.Module):
    def __init__(self, gamma):
        super().__init__()
        self.sharpen = lambda logits: gamma * logits

    def forward(self, logits, labels):
        return cross_entropy(self.sharpen(logits), labels)


class Sharpener:
    def __init__(self, gamma):
        self.gamma = gamma

    def __repr__(self):
        return "Sharpener"  # the default one repeats too, once an address is used again


class Helped(nn.Module):
    def __init__(self, gamma):
        super().__init__()
        self.helper = Sharpener(gamma)

    def forward(self, logits, labels):
        return cross_entropy(self.helper.gamma * logits, labels)


class RunningMean(nn.Module):
    def __init__(self, num_classes):
        super().__init__()
        self.register_buffer("mean", torch.zeros(num_classes))

    def forward(self, logits, labels):
        self.mean = 0.5 * self.mean + 0.5 * logits.detach().mean(0)
        return cross_entropy(logits - self.mean, labels)


@pytest.fixture
def spec_of(make_spec, monkeypatch):
    module = type(sys)("users_losses")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def build(kind, overrides=""):
        setattr(module, kind.__name__, kind)
        spec = make_spec(f"loss=ce model.width=12 protocol.splits=3 trainer.epochs=3 {overrides}")
        searched = {"gamma": [1.3, 2.7]} if kind in (Focal, Closure, Helped) else {}
        target = f"{module.__name__}.{kind.__name__}"
        loss = LossSpec("mine", target, "logits", ["classification"], None, search=list(searched))
        return replace(spec, loss=loss, grid={"lr": [0.01], "weight_decay": [0.0], **searched})

    return build


@pytest.mark.parametrize(
    ("kind", "how"),
    [
        (Focal, "vmap"),
        (Tempered, "vmap"),
        (Branching, "one by one"),
        (Annealed, "one by one"),
        (Closure, "one by one"),
        (Helped, "one by one"),
        (RunningMean, "loop"),
    ],
)
def test_each_way_of_calling_trains_as_the_loop(spec_of, make_table, kind, how):
    spec, dataset = spec_of(kind, "model.dropout=0"), make_table()
    trainer = network_trainer(spec, dataset, make_splits(spec.protocol, dataset, 0), Resources())
    looped = isinstance(trainer, LoopTrainer)
    assert how == ("loop" if looped else trainer.start([(0, 0, 0)]).objective.calling.how)
    found = train(spec, dataset, Resources())
    expected = train(replace(spec, model=replace(spec.model, trainer="loop")), dataset, Resources())
    for name in ("held_out_scores", "curve_loss", "predictions_1"):
        np.testing.assert_allclose(found.arrays[name], expected.arrays[name], rtol=1e-3)


@pytest.mark.parametrize("kind", [Focal, Tempered])
def test_chunks_change_no_bit_of_a_mapped_loss(spec_of, make_table, kind):
    spec, dataset = spec_of(kind, "trainer.batch_size=13"), make_table(151)
    whole, cut = (train(spec, dataset, Resources(memory_mb=size)) for size in (1000, 0.25))
    np.testing.assert_array_equal(whole.arrays["embeddings"], cut.arrays["embeddings"])
    assert whole.scores == cut.scores


@pytest.mark.parametrize("kind", [Closure, Helped])
def test_candidates_that_only_look_alike_share_no_module(spec_of, make_table, kind):
    spec = spec_of(kind, "model.dropout=0 metric=nll")
    spec = replace(spec, protocol=replace(spec.protocol, splits=1))
    spec = replace(spec, grid=spec.grid | {"gamma": [0.5, 1.0, 1.5, 2.0, 2.5, 3.0]})
    assert len(np.unique(train(spec, make_table(), Resources()).arrays["held_out_scores"])) == 6
