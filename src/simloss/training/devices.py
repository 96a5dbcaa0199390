"""Setting torch up for one job."""

import json
import queue
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from simloss.config.options import CUDA_STREAMS
from simloss.errors import ConfigError

_free_streams: dict[str, "queue.LifoQueue[torch.cuda.Stream]"] = {}
_making_streams = threading.Lock()


def resolve_device(name: str) -> str:
    if name == "cpu":
        return name
    count = torch.cuda.device_count()
    if name == "auto":
        working = next((index for index in range(count) if not card_problem(index)), None)
        if working is None and count:
            warnings.warn(f"{card_problem(0)} Training on the CPU.", stacklevel=1)
        return "cpu" if working is None else f"cuda:{working}"
    index = int(name.removeprefix("cuda").removeprefix(":") or 0)
    if index >= count:
        raise ConfigError(
            f"Device {name} was asked for, but torch sees {count} CUDA cards. "
            "Use device=cpu, or list cards that exist in devices=[...]."
        )
    if problem := card_problem(index):
        raise ConfigError(f"{problem} Or use device=cpu.")
    return f"cuda:{index}"


@cache
def card_problem(index: int) -> str:
    """Why a card cannot be used and what to do, or "". Only running a kernel shows it."""
    try:
        torch.ones(1, device=f"cuda:{index}").add(1).item()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        if "driver" in cause:
            fix = f"Update the driver, or install a torch for a CUDA before {torch.version.cuda}"
        elif "kernel image" in cause:
            fix = "Install a torch that is built for this card"
        else:
            fix = "See what `nvidia-smi` says of it"
        return f"Card {index} cannot be used ({cause}). {fix}."
    return ""


@contextmanager
def _own_stream(device: str) -> Iterator["torch.cuda.Stream"]:
    """torch deals out a few streams in turn, and one that two jobs share cannot be recorded."""
    with _making_streams:
        if device not in _free_streams:
            made = [torch.cuda.Stream(device) for _ in range(CUDA_STREAMS)]
            # The last one back goes out first, since the allocator keeps memory for each stream.
            _free_streams[device] = queue.LifoQueue()
            for stream in {stream.cuda_stream: stream for stream in made}.values():
                _free_streams[device].put(stream)
    stream = _free_streams[device].get()
    try:
        yield stream
    finally:
        _free_streams[device].put(stream)


@contextmanager
def on_device(name: str) -> Iterator[None]:
    """One thread, so that CPU scores repeat exactly; on a card, a stream of the job's own."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # dead units' Adam moments decay into slow denormals
    try:
        if name == "cpu":
            yield
            return
        with (
            torch.cuda.device(name),
            _own_stream(name) as stream,
            torch.cuda.stream(stream),
            torch.autograd.set_multithreading_enabled(False),
        ):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


if __name__ == "__main__":
    print(json.dumps([card_problem(index) for index in range(torch.cuda.device_count())]))
