"""Choosing a device, and setting torch up on it for one job."""

import json
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
import psutil
import torch

from simloss.errors import ConfigError


def resolve_device(name: str) -> str:
    if name == "cpu":
        return name
    count = torch.cuda.device_count()
    if name == "auto":
        working = next((index for index in range(count) if not gpu_problem(index)), None)
        if working is None and count:
            warnings.warn(f"{gpu_problem(0)} Training on the CPU.", stacklevel=1)
        return "cpu" if working is None else f"cuda:{working}"
    index = int(name.removeprefix("cuda").removeprefix(":") or 0)
    if index >= count:
        raise ConfigError(
            f"Device {name} was asked for, but torch sees {count} GPUs. "
            "Use device=cpu, or list GPUs that exist in devices=[...]."
        )
    if problem := gpu_problem(index):
        raise ConfigError(f"{problem} Or use device=cpu.")
    return f"cuda:{index}"


@cache
def gpu_problem(index: int) -> str:
    """Why a GPU cannot be used and what to do, or "". Only running a kernel shows it."""
    try:
        torch.ones(1, device=f"cuda:{index}").add(1).item()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        if "driver" in cause:
            fix = f"Update the driver, or install a torch for a CUDA before {torch.version.cuda}"
        elif "kernel image" in cause:
            fix = "Install a torch that is built for this GPU"
        else:
            fix = "See what `nvidia-smi` says of it"
        return f"GPU {index} cannot be used ({cause}). {fix}."
    return ""


@contextmanager
def on_device(name: str) -> Iterator[None]:
    """One thread and deterministic cuDNN, so that scores repeat exactly."""
    cudnn = torch.backends.cudnn
    with ExitStack() as undo:
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        undo.callback(torch.set_flush_denormal, False)
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # dead units' Adam moments decay into slow denormals
        if name != "cpu":
            undo.enter_context(torch.cuda.device(name))
            undo.callback(setattr, cudnn, "benchmark", cudnn.benchmark)
            undo.callback(setattr, cudnn, "deterministic", cudnn.deterministic)
            cudnn.benchmark, cudnn.deterministic = False, True
            undo.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", ".*(capturable=True|register_generator_state)")
        yield


def real_precision(asked: str, device: torch.device, *, convolves: bool) -> str:
    """From Ampere on, a GPU has bfloat16, and runs float32 convolutions in TF32."""
    recent = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
    if asked == "bfloat16" or (asked == "auto" and recent):
        return "bfloat16"
    return "tf32" if recent and convolves and torch.backends.cudnn.allow_tf32 else "float32"


def usable_bytes(device: torch.device, memory_mb: float | None) -> int:
    """The user's budget, or else half of what is free, since other jobs may start."""
    if memory_mb is not None:
        return int(memory_mb * 2**20)
    if device.type == "cuda":
        torch.cuda.empty_cache()  # what an earlier job left cached is free too
        return torch.cuda.mem_get_info(device)[0] // 2
    return psutil.virtual_memory().available // 2


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copy an array to the device without waiting for the work queued there."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


if __name__ == "__main__":
    print(json.dumps([gpu_problem(index) for index in range(torch.cuda.device_count())]))
