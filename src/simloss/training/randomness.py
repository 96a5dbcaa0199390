"""Random streams that stand in for the default generators of torch, NumPy and Python."""

import random
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from numpy.random.mtrand import get_bit_generator, set_bit_generator

_CPU = torch.device("cpu")


class RandomStream:
    """While it is active, dropout and any other draw come from this stream."""

    def __init__(self, device: torch.device = _CPU) -> None:
        self._on_host = _host_state()
        self._shared = torch.cuda.default_generators[device.index] if device != _CPU else None
        self.on_gpu = None if self._shared is None else self._shared.clone_state()

    def seed(self, seed: int) -> None:
        with self.active():
            seed_host(seed)
        if self.on_gpu is not None:
            self.on_gpu.manual_seed(seed)

    @contextmanager
    def active(self) -> Iterator[None]:
        host_before = _swap_host_state(self._on_host)
        if self._shared is not None and self.on_gpu is not None:
            gpu_before = self._shared.graphsafe_get_state()
            self._shared.graphsafe_set_state(self.on_gpu)
        try:
            yield
        finally:
            self._on_host = _swap_host_state(host_before)
            if self._shared is not None:
                self._shared.graphsafe_set_state(gpu_before)


@contextmanager
def seeded(seed: int, device: torch.device = _CPU) -> Iterator[None]:
    """Draw from the default generators without disturbing anyone else who does."""
    with ExitStack() as undo:
        undo.callback(_set_host_state, _host_state())
        if device != _CPU:
            shared = torch.cuda.default_generators[device.index]
            undo.callback(shared.graphsafe_set_state, shared.graphsafe_get_state())
            shared.graphsafe_set_state(shared.clone_state().manual_seed(seed))
        seed_host(seed)
        yield


def seed_host(seed: int) -> None:
    torch.default_generator.manual_seed(seed)
    set_bit_generator(np.random.PCG64(seed))
    random.seed(seed)


def host_position() -> Hashable:
    """Differs after any draw on the host."""
    torchs, numpys, pythons = _host_state()
    return torchs.numpy().tobytes(), repr(numpys.state), pythons


def _host_state() -> tuple[Any, Any, Any]:
    # NumPy's generator is swapped whole, which is far quicker than copying its state.
    return torch.get_rng_state(), get_bit_generator(), random.getstate()


def _swap_host_state(state: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
    before = _host_state()
    _set_host_state(state)
    return before


def _set_host_state(state: tuple[Any, Any, Any]) -> None:
    torch.set_rng_state(state[0])
    set_bit_generator(state[1])
    random.setstate(state[2])
