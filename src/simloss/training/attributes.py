"""What a module holds, in a form that can be compared with another's or with its own later."""

from collections import deque
from collections.abc import Callable, Hashable
from numbers import Number

import numpy as np
import torch
from torch import Tensor, nn

_OF_EVERY_MODULE = vars(nn.Module()).keys()
_PLAIN = Number | str | torch.dtype | torch.device | None


def settings_of(module: nn.Module) -> Hashable:
    """All but the values of its `state_dict`. Networks can share a module where this is equal."""
    stacked = {id(part) for part in module.state_dict(keep_vars=True).values()}
    return _attributes(module, lambda t: t.shape if id(t) in stacked else _values(t.cpu().detach()))


def state_of(module: nn.Module) -> Hashable:
    """Differs after any change to the module."""
    return _attributes(
        module, lambda tensor: (_Identity(tensor), tensor.data_ptr(), tensor._version)
    )


def host_state_of(module: nn.Module) -> Hashable:
    """Differs after any change but one made in place to a tensor, which a CUDA graph repeats."""
    return _attributes(module, lambda tensor: (_Identity(tensor), tensor.data_ptr()))


def unsaved_state_of(module: nn.Module) -> Hashable:
    """Differs after any change that a checkpoint of its tensors' values would not bring back."""
    return _attributes(module, lambda tensor: tensor.shape)


def _attributes(module: nn.Module, of_tensor: Callable[[Tensor], Hashable]) -> Hashable:
    def comparable(value: object) -> Hashable:
        if isinstance(value, Tensor):
            return of_tensor(value)
        if isinstance(value, np.ndarray):
            return _values(value)
        if isinstance(value, dict):
            return comparable(list(value.items()))
        if isinstance(value, list | tuple | deque | set):
            return tuple(map(comparable, value))
        if isinstance(value, _PLAIN):
            return repr(value)
        inner = getattr(value, "__dict__", {}).values()
        return _Identity(value), tuple(
            comparable(v) for v in inner if isinstance(v, Number | Tensor)
        )

    return tuple(
        (name, comparable(value))
        for part in module.modules()
        for name, value in (vars(part) | part._buffers | part._parameters).items()
        if name not in _OF_EVERY_MODULE
    )


def _values(array: Tensor | np.ndarray) -> Hashable:
    return array.shape, np.asarray(array).tobytes()


class _Identity:
    """Equal only for one object. It keeps that alive, since a new one could get its address."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other._value is self._value

    def __hash__(self) -> int:
        return id(self._value)
