from dataclasses import replace

import pytest
import torch
from torch.optim import lr_scheduler

from simloss.training.schedule import rate_factor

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
