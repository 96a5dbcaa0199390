"""A process that carries out jobs one after another, so that a crash costs one job.

joblib's own process pool ends every job when one worker is killed. Jobs and replies are JSON lines.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from simloss.sweep.execution import Ending, execute, fail
from simloss.sweep.job import Job

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._starting = threading.Lock()
        self._stopped = False

    def execute(self, job: Job, progress: Callable[[float], None], *, wait: bool) -> Ending:
        with self._starting:
            if self._stopped:
                return Ending("elsewhere")
            if self._process is None or self._process.poll() is not None:
                self._process = _start()
            process = self._process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([job.to_json(), wait]), file=process.stdin, flush=True)
        limit, overdue = job.options.time_limit, threading.Event()

        def stop_overdue() -> None:
            overdue.set()
            _kill(process)

        timer = threading.Timer(limit or 0, stop_overdue)
        timer.daemon = True
        try:
            for line in process.stdout:
                if not line.endswith("\n"):  # killed in mid-reply
                    break
                reply = json.loads(line)
                if isinstance(reply, dict):
                    return Ending(**reply)
                if limit and timer.ident is None:  # waiting for a lock or a card does not count
                    timer.start()
                progress(reply)
        finally:
            timer.cancel()
            if timer.ident is not None:
                timer.join()  # so that it cannot stop the next job
        code = process.wait()
        if self._stopped:
            return Ending("elsewhere")
        if overdue.is_set():
            return fail(
                job,
                f"It was stopped at time_limit={limit:g} seconds. "
                "Repeat the command to go on from its checkpoint, or raise time_limit.",
            )
        return fail(job, _cause_of_exit(code))

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
        if self._process is not None:
            _kill(self._process)


def execute_within_limit(job: Job) -> Ending:
    """For a launcher's process. Only a job in a process of its own can be stopped."""
    if job.options.time_limit is None:
        return execute(job)
    worker = Worker()
    try:
        return worker.execute(job, lambda _: None, wait=True)
    finally:
        worker.stop()


def _start() -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | dict.fromkeys(_THREAD_VARIABLES, "1"),
        start_new_session=True,  # Ctrl-C goes to the sweep alone, which stops its workers
    )


def _kill(process: subprocess.Popen[str]) -> None:
    """With whatever a user's code has started, which may hold the pipe open."""
    children = []
    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    process.wait()


def _cause_of_exit(code: int) -> str:
    if code >= 0:
        return f"Its process exited with code {code}."
    name = signal.Signals(-code).name
    hint = " That often means out of memory: lower workers or memory_mb." * (name == "SIGKILL")
    return f"Its process was killed by {name}.{hint}"


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what a user's code prints must not mix with the replies
    # On Windows, loading a library inspects stdin, and hangs while another thread is reading it.
    lines = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if "SLURM_JOB_ID" in os.environ:  # its warnings are for submitit, which queues the job again
        for warning in (signal.SIGTERM, signal.SIGUSR2):
            signal.signal(warning, signal.SIG_IGN)
    requests: queue.Queue[str] = queue.Queue()
    reported = 0.0

    def listen() -> None:
        for line in lines:
            requests.put(line)
        os._exit(1)  # the sweep is gone, however it died

    def progress(share: float) -> None:
        nonlocal reported
        if share == 0 or time.monotonic() - reported > 0.5:
            reported = time.monotonic()
            print(json.dumps(float(share)), file=replies)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        text, wait = json.loads(requests.get())
        ending = execute(Job.from_json(text), progress, wait=wait)
        print(json.dumps(vars(ending)), file=replies)


if __name__ == "__main__":
    _serve()
