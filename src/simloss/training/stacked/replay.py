"""Replaying a block of steps as a CUDA graph: a stack's kernels cost less to run than to launch."""

import threading
from collections.abc import Callable

import torch

from simloss.training.building import GLOBAL_GENERATOR

# In older torch a replay advances the default generator, which raises during any thread's capture.
_CAPTURING = threading.Lock()


class Replay:
    """Runs `work` the first time, to warm it up; then records it once and replays the record."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work
        self._warm = False
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> None:
        # The default stream cannot be recorded; `on_device` gives a job a stream of its own.
        if not self._warm or torch.cuda.current_stream() == torch.cuda.default_stream():
            self._work()
            self._warm = True
            return
        if self._graph is None:
            graph = torch.cuda.CUDAGraph()
            with GLOBAL_GENERATOR, _CAPTURING:
                graph.capture_begin(capture_error_mode="thread_local")
                try:
                    self._work()
                finally:
                    graph.capture_end()
            self._graph = graph
        with _CAPTURING:
            self._graph.replay()
