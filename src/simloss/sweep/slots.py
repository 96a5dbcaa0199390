"""Sharing cores and cards among jobs."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import joblib
from filelock import FileLock, Timeout

from simloss.errors import ConfigError
from simloss.sweep.job import Job


def with_cards(jobs: list[Job], at_most: int | None = None) -> list[Job]:
    """Fill in `devices` with the cards that `device` stands for on this machine."""
    options = jobs[0].options
    if options.devices or options.device == "cpu" or not any(job.spec.trainer for job in jobs):
        return jobs
    number = options.device.removeprefix("cuda:")
    problems = [] if number.isdigit() else _card_problems()
    cards = [card for card, problem in enumerate(problems) if not problem][:at_most]
    for problem in dict.fromkeys(filter(None, problems)):
        if not cards and options.device == "cuda":
            raise ConfigError(f"{problem} Or use device=cpu.")
        instead = "the other cards" if cards else "the CPU"
        print(f"warning: {problem} Training on {instead}.", file=sys.stderr)
    if problems and not cards:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # for feature extractors too
        return [replace(job, options=replace(job.options, device="cpu")) for job in jobs]
    devices = [int(number)] if number.isdigit() else cards or None
    return [replace(job, options=replace(job.options, devices=devices)) for job in jobs]


def _card_problems() -> list[str]:
    """For each card, why it cannot be used, or "". Asked here, it would hold memory on each."""
    if shutil.which("nvidia-smi") is None:
        return []  # spares importing torch
    command = [sys.executable, "-P", "-m", "simloss.training.devices"]
    asked = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if asked.returncode:
        return [f"torch crashed while trying CUDA (code {asked.returncode}). Check `nvidia-smi`."]
    return json.loads(asked.stdout.splitlines()[-1])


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
