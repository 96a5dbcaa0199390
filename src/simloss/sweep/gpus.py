"""Finding the GPUs that work."""

import json
import os
import shutil
import subprocess
import sys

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


def usable_gpus(jobs: list[Job]) -> list[int]:
    """Those that the user named, or else those that work."""
    options = jobs[0].options
    if not any(job.uses_gpu or job.spec.dataset.get("extractor") for job in jobs):
        return []
    number = options.device.removeprefix("cuda:")
    if options.devices or number.isdigit():
        return options.devices or [int(number)]
    problems = probe()
    working = [gpu for gpu, problem in enumerate(problems) if not problem]
    if not working and options.device == "cuda":
        cause = next(iter(problems), "No GPU was found. Check `nvidia-smi`.")
        raise ConfigError(f"{cause} Or use device=cpu.")
    for problem in filter(None, problems):
        print(f"warning: {problem} Training goes on without it.", file=sys.stderr)
    if problems and not working:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # for feature extractors too
    return working
