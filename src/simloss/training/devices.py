"""Setting torch up for one job."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from simloss.errors import ConfigError

_thread = threading.local()


def resolve_device(name: str) -> str:
    if name == "auto":
        return "cuda:0" if torch.cuda.is_available() else "cpu"
    if name == "cpu":
        return name
    index = int(name.partition(":")[2] or 0)
    if index >= (count := torch.cuda.device_count()):
        raise ConfigError(
            f"Device {name} was asked for, but torch sees {count} CUDA cards. "
            "Use device=cpu, or list cards that exist in devices=[...]."
        )
    return f"cuda:{index}"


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
        streams = vars(_thread).setdefault("streams", {})
        if name not in streams:
            streams[name] = torch.cuda.Stream(name)
        with (
            torch.cuda.device(name),
            torch.cuda.stream(streams[name]),
            torch.autograd.set_multithreading_enabled(False),
        ):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
