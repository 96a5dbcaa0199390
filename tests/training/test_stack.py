import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from simloss.errors import ConfigError, DivergedError
from simloss.losses import psed
from simloss.protocols.schemes import make_splits
from simloss.training.contract import Resources
from simloss.training.runner import train
from simloss.training.setup import SplitSetup
from simloss.training.stacked import trainer
from simloss.training.stacked.evaluation import Evaluation
from simloss.training.stacked.stack import Stack

SMALL = "model.width=12 protocol.splits=3 trainer.epochs=3"


def setups_of(spec, dataset, device="cpu"):
    splits = make_splits(spec.protocol, dataset, spec.seed)
    return [SplitSetup(spec, dataset, split, torch.device(device)) for split in splits]


def whole_stack(spec, setups):
    stacked = trainer.StackedTrainer(setups, Resources(), [])
    members = [(s, 0, c) for c in range(len(spec.candidates)) for s in range(len(setups))]
    return stacked.start(members)


@pytest.fixture(params=["written gradient", "autograd"])
def each_kind_of_step(request, monkeypatch):
    if request.param != "written gradient":
        monkeypatch.setattr(trainer, "choose_evaluation", lambda *_, **__: Evaluation("batched"))
    return request.param


@pytest.mark.parametrize("coupling", ["joint", "detached"])
def test_a_member_follows_a_plain_loop(make_spec, make_table, each_kind_of_step, coupling):
    spec = make_spec(f"loss=ce_psed loss.coupling={coupling} trainer.weight_decay=0.01 {SMALL}")
    setups = setups_of(spec, make_table())
    split, candidate = 1, 5
    settings, member = spec.candidates[candidate], candidate * 3 + split
    stacked, masks = whole_stack(spec, setups), []
    assert bool(stacked.evaluation.written) == (each_kind_of_step == "written gradient")
    for epoch in range(3):
        stacked.train(epoch, 1.0)
        ((samples, block),) = stacked.blocks._reused.items()
        for drawn in torch.tensor(block.masks[split, :, :samples].T).split(16):
            masks += [
                drawn[:, first : first + 12] for first in stacked.layout.layers["first_output"][:3]
            ]
    assert np.mean([(mask == 0).float().mean() for mask in masks]) == pytest.approx(0.1, abs=0.02)

    class RecordedDropout(nn.Module):
        def forward(self, hidden):
            return hidden * masks.pop(0)

    setup = setups[split]
    network, _ = setup.initial(0)
    layers = [RecordedDropout() if isinstance(m, nn.Dropout) else m for m in network.encoder]
    encoder, head = nn.Sequential(*layers), network.head
    optimizer = torch.optim.Adam(network.parameters(), settings["lr"], weight_decay=0.01)
    for epoch in range(3):
        for rows in torch.tensor(setup.order(0, epoch)).split(16):
            hidden, labels = encoder(setup.feed.resident[rows]), setup.targets[rows]
            unit = nn.functional.normalize(hidden, dim=1)
            loss = cross_entropy(
                head(hidden.detach() if coupling == "detached" else hidden), labels
            )
            optimizer.zero_grad()
            (loss + settings["weight"] * psed(unit @ unit.T, labels) / len(rows) ** 2).backward()
            optimizer.step()
    for found, plain in stacked.layout.pairs(stacked.weights[member], network):
        torch.testing.assert_close(found, plain, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize(
    ("overrides", "task"),
    [
        ("loss=ce_sed trainer.batch_size=21", "classification"),
        (
            "loss=ce_inform loss.kernel=rbf trainer.batch_size=40 model.width=[5,130,17]",
            "classification",
        ),
        ("loss=mse trainer.batch_size=null", "regression"),
        ("loss=ce_frozen trainer.weight_decay=0.1", "classification"),
        ("loss=gl_q loss.by_class=true", "classification"),
        ("loss=gl_g protocol.repeats=2 trainer.batch_size=null", "regression"),
    ],
)
def test_the_stack_and_the_loop_agree(make_spec, make_table, overrides, task):
    common = f"model.dropout=0 protocol.splits=2 trainer.epochs=2 {overrides}"
    common += "" if "model.width" in overrides else " model.width=12"
    dataset = make_table(task=task)
    stacked = train(make_spec(common, task), dataset, Resources())
    looped = train(make_spec(f"{common} model.trainer=loop", task), dataset, Resources())
    for name in ("held_out_scores", "curve_loss", "predictions_1"):
        np.testing.assert_allclose(stacked.arrays[name], looped.arrays[name], rtol=1e-3)


@pytest.mark.parametrize(
    ("overrides", "task"),
    [
        ("loss=ce_psed model.width=64", "classification"),
        ("loss=ce_inform model.width=13", "classification"),
        ("loss=gl_m model=mlp_shallow protocol=gl_paper", "regression"),
        ("loss=mse model=mlp_shallow", "regression"),
    ],
)
def test_chunks_change_no_bit(make_spec, make_table, overrides, task):
    spec = make_spec(f"{overrides} protocol.splits=3 trainer.epochs=3", task)
    dataset = make_table(151, task)
    whole, cut = (train(spec, dataset, Resources(memory_mb=size)) for size in (1000, 0.25))
    assert whole.scores == cut.scores
    for name in ("held_out_scores", "embeddings"):
        np.testing.assert_array_equal(whole.arrays[name], cut.arrays[name])


def test_a_stack_that_runs_out_of_memory_is_split(make_spec, make_table, monkeypatch):
    spec, dataset = make_spec(SMALL), make_table()
    expected = train(spec, dataset, Resources()).scores

    def small_memory(setups, candidates, *rest):
        if len(setups) * len(candidates) > 4:
            raise MemoryError
        return Stack(setups, candidates, *rest)

    monkeypatch.setattr(trainer, "Stack", small_memory)
    assert train(spec, dataset, Resources()).scores == expected


def test_a_diverging_member_harms_no_other_and_is_reported(make_spec, make_table):
    common = f"loss=ce_psed loss.weight=1 {SMALL}"
    alone = train(make_spec(f"{common} trainer.lr=0.01"), make_table(), Resources())
    beside = train(make_spec(f"{common} trainer.lr=[1e30,0.01]"), make_table(), Resources())
    assert beside.scores == alone.scores
    (warning,) = beside.warnings
    assert "1e+30" in warning and "split 0, 1, 2" in warning
    with pytest.raises(DivergedError, match=r"Lower trainer\.lr"):
        train(make_spec(f"{common} trainer.lr=1e30"), make_table(), Resources())


def test_an_s_too_large_for_memory_is_refused(make_spec, make_table):
    spec = make_spec("loss=gl_g model=mlp_shallow", "regression")
    with pytest.raises(ConfigError, match=r"1,000 rows needs 15 MB.*trainer\.batch_size"):
        train(spec, make_table(2000, "regression"), Resources(memory_mb=10))
