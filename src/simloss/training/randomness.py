"""Random streams that stand in for torch's default generators."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

_CPU = torch.device("cpu")


class RandomStream:
    """While it is active, dropout and any other torch draw come from this stream."""

    def __init__(self, device: torch.device = _CPU) -> None:
        self.on_host = torch.Generator()
        self._shared = torch.cuda.default_generators[device.index] if device != _CPU else None
        self.on_gpu = None if self._shared is None else self._shared.clone_state()

    def seed(self, seed: int) -> None:
        self.on_host.manual_seed(seed)
        if self.on_gpu is not None:
            self.on_gpu.manual_seed(seed)

    @contextmanager
    def active(self) -> Iterator[None]:
        host_before = torch.get_rng_state()
        torch.set_rng_state(self.on_host.get_state())
        if self._shared is not None and self.on_gpu is not None:
            gpu_before = self._shared.graphsafe_get_state()
            self._shared.graphsafe_set_state(self.on_gpu)
        try:
            yield
        finally:
            self.on_host.set_state(torch.get_rng_state())
            torch.set_rng_state(host_before)
            if self._shared is not None:
                self._shared.graphsafe_set_state(gpu_before)


@contextmanager
def seeded(seed: int, device: torch.device = _CPU) -> Iterator[None]:
    """Draw from torch's default generators without disturbing anyone else who does."""
    stream = RandomStream(device)
    stream.seed(seed)
    with stream.active():
        yield
