"""Recording a fit's step as a CUDA graph, whose kernels cost less to run than to launch."""

import random
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from simloss.training.attributes import host_state_of
from simloss.training.modules.fit import Fit


class NotRecordableError(Exception):
    """The message says why, as the end of a sentence."""


def available(device: torch.device) -> bool:
    return device.type == "cuda"


def record(fit: Fit) -> None:
    """Set `fit.replay`, and leave all else as it was. After an error, the fit is spoilt."""
    before = fit.state()
    try:
        _warm_up(fit)
        fit.start_epoch(0, 1.0)
        replay = capture(fit)
    except (torch.OutOfMemoryError, NotRecordableError):
        raise
    except Exception as error:
        raise NotRecordableError(f"recording failed ({_first_line(error)})") from error
    fit.restore(before)
    fit.replay = replay


def capture(fit: Fit) -> Callable[[], None]:
    graph = torch.cuda.CUDAGraph()
    for draws in (fit.dropout_draws, fit.loss_draws):
        assert draws.on_gpu is not None
        graph.register_generator_state(draws.on_gpu)
    # The outer stream is put back even if the capture fails.
    with fit.on_stream(), fit.dropout_draws.active(), torch.cuda.graph(graph, stream=fit.stream):
        fit.step(fit.setup.step_rows)
    return graph.replay


def _warm_up(fit: Fit) -> None:
    """Three steps. The last one looks for what a replay would not repeat.

    That is found before any capture, since one that fails may spoil the process.
    """
    size = fit.setup.step_rows
    for _ in range(2):
        fit.start_epoch(0, 1.0)
        fit.advance(size)
    fit.start_epoch(0, 1.0)
    before = _host_state(fit)
    with _refusing_to_wait(fit.setup.device):
        fit.advance(size)
    if _host_state(fit) != before:
        raise NotRecordableError(
            "a step changes something on the host: an attribute, a buffer that is replaced and "
            "not updated in place, or a random generator"
        )


def _host_state(fit: Fit) -> Hashable:
    torchs = [draws.on_host.get_state().tolist() for draws in (fit.dropout_draws, fit.loss_draws)]
    others = random.getstate(), repr(np.random.get_state()[2:]), np.random.get_state()[1].tobytes()
    return host_state_of(fit.trained), repr(torchs), others


@contextmanager
def _refusing_to_wait(device: torch.device) -> Iterator[None]:
    if device.type != "cuda":
        yield
        return
    with warnings.catch_warnings(action="ignore"):  # torch calls the mode a prototype
        torch.cuda.set_sync_debug_mode("error")
        try:
            yield
        except RuntimeError as error:
            if "synchroniz" not in str(error):
                raise
            raise NotRecordableError(
                "a step waits for the host, as .item(), a boolean mask or an `if` on a tensor does"
            ) from error
        finally:
            torch.cuda.set_sync_debug_mode("default")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
