import math
from dataclasses import replace

import pytest
import torch
from torch.optim import lr_scheduler

from simloss.protocols.schemes import make_splits
from simloss.training.contract import Resources
from simloss.training.runner import train
from simloss.training.schedule import rate_factor
from simloss.training.setup import SplitSetup

TORCHS = {
    "constant": lambda optimizer, epochs: lr_scheduler.ConstantLR(optimizer, 1.0),
    "cosine": lambda optimizer, epochs: lr_scheduler.CosineAnnealingLR(optimizer, epochs),
    "step": lambda optimizer, epochs: lr_scheduler.MultiStepLR(
        optimizer, [epochs // 2, 3 * epochs // 4]
    ),
}


@pytest.mark.parametrize("warmup", [[], [0.25, 0.5, 0.75]])
@pytest.mark.parametrize("schedule", TORCHS)
def test_a_schedule_is_torchs_after_its_warm_up(make_spec, schedule, warmup):
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    scheduler, expected = TORCHS[schedule](optimizer, 8), list(warmup)
    for _ in range(8):
        expected += scheduler.get_last_lr()
        optimizer.step()
        scheduler.step()
    trainer = replace(
        make_spec().trainer, epochs=len(expected), schedule=schedule, warmup_epochs=len(warmup)
    )
    factors = [rate_factor(trainer, epoch) for epoch in range(trainer.epochs)]
    assert factors == pytest.approx(expected)


@pytest.mark.parametrize("trainer", ["stacked", "loop"])
@pytest.mark.parametrize(
    ("settings", "factors", "clip_norm"),
    [
        ("trainer.schedule=cosine trainer.warmup_epochs=1", [0.5, 1, 0.75, 0.25], math.inf),
        ("trainer.schedule=step trainer.clip_norm=0.3", [1, 1, 0.1, 0.01], 0.3),
    ],
)
def test_a_trainer_follows_a_plain_loop(
    spec_with, make_table, trainer, settings, factors, clip_norm
):
    common = "model.dropout=0 trainer.epochs=4 protocol.epoch=last trainer.weight_decay=0.01"
    spec, table = spec_with(None, f"model.trainer={trainer} {settings} {common}"), make_table()
    _, split = make_splits(spec.protocol, table, spec.seed)
    setup = SplitSetup(spec, table, split, torch.device("cpu"))
    network, inputs = setup.network(repeat=0), setup.feed.resident
    optimizer = torch.optim.Adam(network.parameters(), weight_decay=0.01)
    for epoch, factor in enumerate(factors):
        optimizer.param_groups[0]["lr"] = 0.01 * factor
        for rows in torch.tensor(setup.order(0, epoch)).split(16):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(inputs[rows]), setup.targets[rows]).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), clip_norm)
            optimizer.step()
    found = train(spec, table, Resources()).arrays["probabilities_1"][0]
    expected = network(inputs[split.test]).softmax(1)
    torch.testing.assert_close(torch.tensor(found), expected, atol=1e-4, rtol=0)
