"""Finding the GPUs that work, and sharing them among jobs."""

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

from filelock import FileLock, Timeout

from simloss.errors import ConfigError
from simloss.sweep.job import Job


def probe() -> list[str]:
    """For each GPU, why it cannot be used, or "". Another process asks, so this holds no memory."""
    if shutil.which("nvidia-smi") is None:
        return []  # spares importing torch
    command = [sys.executable, "-P", "-m", "simloss.training.devices"]
    asked = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if asked.returncode:
        return [f"torch crashed while trying CUDA (code {asked.returncode}). Check `nvidia-smi`."]
    return json.loads(asked.stdout.splitlines()[-1])


def assign_gpus(jobs: list[Job], at_most: int | None = None) -> list[Job]:
    """Fill in `devices` with this machine's GPUs, or else move the jobs to the CPU."""
    options = jobs[0].options
    extracts = any(job.spec.dataset.get("extractor") for job in jobs)
    if options.devices or not (extracts or any(job.uses_gpu for job in jobs)):
        return jobs
    if (number := options.device.removeprefix("cuda:")).isdigit():
        return [job.with_options(devices=[int(number)]) for job in jobs]
    problems = probe()
    working = [gpu for gpu, problem in enumerate(problems) if not problem][:at_most]
    if not working and options.device == "cuda":
        cause = next(filter(None, problems), "No GPU was found. Check `nvidia-smi`.")
        raise ConfigError(f"{cause} Or use device=cpu.")
    for problem in dict.fromkeys(filter(None, problems)):
        instead = "the other GPUs" if working else "the CPU"
        print(f"warning: {problem} Training on {instead}.", file=sys.stderr)
    if working:
        return [job.with_options(devices=working) for job in jobs]
    if problems:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # for feature extractors too
    return [job.with_options(device="cpu") for job in jobs]


@contextmanager
def claim_device(job: Job) -> Iterator[str]:
    """Wait for a free slot on a GPU. Slots are file locks, so other sweeps' jobs respect them."""
    if not job.uses_gpu or not job.options.devices:  # Slurm gives a job its own GPU
        yield job.options.device if job.uses_gpu else "cpu"
        return
    # GPU numbers only mean the same to processes that see the same GPUs.
    visible = f"{platform.node()} {os.environ.get('CUDA_VISIBLE_DEVICES')}"
    folder = job.locations.results / "locks" / hashlib.sha256(visible.encode()).hexdigest()[:8]
    while True:
        for slot, gpu in job.options.gpu_slots:
            try:
                held = FileLock(folder / f"gpu{gpu}-{slot}.lock").acquire(blocking=False)
            except Timeout:
                continue
            with held:
                yield f"cuda:{gpu}"
            return
        time.sleep(0.2)
