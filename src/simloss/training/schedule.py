"""The learning rate from epoch to epoch."""

import math

from simloss.config.spec import TrainerSpec

_STEPS = (0.5, 0.75)  # the shares of training after which `step` divides the rate by ten


def rate_factor(trainer: TrainerSpec, epoch: int) -> float:
    """What the learning rate is multiplied by throughout an epoch, counted from 0.

    A linear warm-up comes first, and the schedule spans the epochs after it.
    """
    warmup = trainer.warmup_epochs
    if epoch < warmup:
        return (epoch + 1) / (warmup + 1)
    share_done = (epoch - warmup) / (trainer.epochs - warmup)
    if trainer.schedule == "cosine":
        floor = trainer.final_lr_factor
        return floor + (1 - floor) * (1 + math.cos(math.pi * share_done)) / 2
    if trainer.schedule == "step":
        return 0.1 ** sum(share_done >= step for step in _STEPS)
    return 1.0
