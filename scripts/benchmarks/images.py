"""What GL and PSED add to a training step of the CIFAR-10 network."""

from functools import partial

import torch
from benchmarks.modules import fit_of, noise_images, train_epoch
from benchmarks.timing import take_turns

LOSSES = {"CE": "ce", "GL_G": "gl_g", "CE-PSED": "ce_psed"}
ROUNDS = 16


def measure() -> list[tuple[str, float, float]]:
    """Each loss's quickest step, the one least disturbed."""
    torch.set_num_threads(1)
    one_batch, settings = noise_images(64), ("model=cnn_cifar", "protocol=gl_paper")
    fits = [fit_of(one_batch, *settings, f"loss={loss}") for loss in LOSSES.values()]
    baseline, *others = take_turns([partial(train_epoch, f) for f in fits], [()] * ROUNDS).min(0)
    return [
        (f"cnn_cifar step at batch 64: {label} against CE", seconds, baseline)
        for label, seconds in zip(list(LOSSES)[1:], others, strict=True)
    ]
