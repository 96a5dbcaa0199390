"""Recording a fit's step as a CUDA graph, whose kernels cost less to run than to launch."""

import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext

import torch

from simloss.training.attributes import host_state_of
from simloss.training.modules.fit import Fit
from simloss.training.randomness import host_position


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
    finally:
        if fit.stream is not None:
            fit.stream.synchronize()  # a spoilt fit's memory must not be used again before that
    fit.restore(before)
    fit.replay = replay


def capture(fit: Fit) -> Callable[[], None]:
    graph = torch.cuda.CUDAGraph()
    for draws in (fit.dropout_draws, fit.loss_draws):
        if draws.on_gpu is not None and hasattr(graph, "register_generator_state"):
            graph.register_generator_state(draws.on_gpu)  # newer torch finds them by itself
    # The outer stream is put back even if the capture fails.
    with fit.on_stream(), fit.dropout_draws.active(), torch.cuda.graph(graph, stream=fit.stream):
        fit.step(fit.setup.step_rows)
    return graph.replay


def _warm_up(fit: Fit) -> None:
    """Three steps, which look for what a replay would not repeat.

    That is found before any capture, since one that fails may spoil the process.
    """
    attributes = host_state_of(fit.trained)
    for is_last in (False, False, True):  # the first steps may wait, as kernels load
        fit.start_epoch(0, 1.0)
        positions = _host_positions(fit)
        with _refusing_to_wait() if is_last and fit.stream is not None else nullcontext():
            fit.advance(fit.setup.step_rows)
        if (attributes, positions) != (host_state_of(fit.trained), _host_positions(fit)):
            raise NotRecordableError(
                "a step changes something on the host: an attribute, a buffer that is replaced "
                "and not updated in place, or a random generator"
            )


def _host_positions(fit: Fit) -> list[Hashable]:
    with fit.dropout_draws.active():
        of_network = host_position()
    with fit.loss_draws.active():
        return [of_network, host_position()]


@contextmanager
def _refusing_to_wait() -> Iterator[None]:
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
