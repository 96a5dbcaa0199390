"""Sharing cores and cards among jobs."""

import hashlib
import os
import platform
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import joblib
from filelock import FileLock, Timeout

from simloss.config.options import Options
from simloss.sweep.job import Job


def with_cards(options: Options) -> Options:
    """Fill in `devices` with the cards that `device` stands for on this machine."""
    if options.devices or options.device == "cpu":
        return options
    if options.device.startswith("cuda:"):
        return replace(options, devices=[int(options.device.partition(":")[2])])
    return replace(options, devices=list(range(_card_count())) or None)


def _card_count() -> int:
    if shutil.which("nvidia-smi") is None:
        return 0  # spares importing torch
    import torch

    return torch.cuda.device_count()


def uses_card(job: Job) -> bool:
    wanted = job.options.devices is not None and job.options.device != "cpu"
    return wanted and job.spec.model.trainer != "estimator"


def worker_count(jobs: list[Job]) -> int:
    """A job is one thread, so one for each core, or for each GPU slot."""
    options = jobs[0].options
    slots = len(options.devices or []) * options.jobs_per_device
    usual = slots if any(map(uses_card, jobs)) else joblib.cpu_count()
    return min(options.workers or usual, len(jobs))


@contextmanager
def claim_device(job: Job) -> Iterator[str]:
    """Wait for a free slot on a card. Slots are file locks, so any launcher's jobs respect them."""
    if not uses_card(job):
        yield job.options.device
        return
    # Card numbers only mean the same to processes that see the same cards.
    seen = f"{platform.node()} {os.environ.get('CUDA_VISIBLE_DEVICES')}"
    folder = Path(job.locations.results, "locks", hashlib.sha256(seen.encode()).hexdigest()[:8])
    while True:
        for place in range(job.options.jobs_per_device):
            for card in job.options.devices or []:
                try:
                    held = FileLock(folder / f"card{card}-{place}.lock").acquire(blocking=False)
                except Timeout:
                    continue
                with held:
                    yield f"cuda:{card}"
                return
        time.sleep(0.2)
