"""A process that carries out jobs one after another, so that a crash costs one job.

joblib's own process pool ends every job when one worker is killed.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

from simloss.sweep.execution import OnProgress, execute, fail
from simloss.sweep.job import Job, JobStatus

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Worker:
    """Another thread may close it, which stops its job."""

    def __init__(self) -> None:
        self.closed = False
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def execute(self, job: Job, progress: OnProgress, wait: bool) -> JobStatus:
        if job.options.isolation == "thread":
            return execute(job, progress, wait)
        with self._lock:
            if self.closed:
                return JobStatus("stopped")
            if self._process is None or self._process.poll() is not None:
                self._process = _start()
            process = self._process
        assert process.stdin and process.stdout
        limit, started = job.options.time_limit or threading.TIMEOUT_MAX, None
        timer = threading.Timer(limit, _kill, [process])
        try:
            process.stdin.write(pickle.dumps((job, wait)))
            process.stdin.flush()
            while not isinstance(reply := pickle.load(process.stdout), JobStatus):
                if started is None:  # waiting for a lock does not count
                    started = time.monotonic()
                    timer.start()
                progress(reply)
            return reply
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            code = process.wait()
        finally:
            timer.cancel()
            if started is not None:
                timer.join()  # so that it cannot stop the next job
        if self.closed:
            return JobStatus("stopped")
        if started is not None and time.monotonic() - started >= limit:
            return fail(job, f"It was stopped at time_limit={limit:g} seconds. A repeat goes on.")
        hint = " That often means out of memory: lower workers or memory_mb." if code == -9 else ""
        return fail(job, f"Its process ended with code {code}.{hint}")

    def close(self) -> None:
        with self._lock:
            self.closed = True
        if self._process is not None:
            _kill(self._process)


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD,
        start_new_session=True,  # Ctrl-C goes to the sweep alone, which stops its workers
    )


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With whatever a user's code has started, which may hold the pipe open."""
    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            parent = psutil.Process(process.pid)
            for member in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
    process.wait()


def _serve() -> None:
    """Take pickled jobs from stdin, and answer each with its shares done and then its status."""
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    # A user's code must not meet these pipes. On Windows, even loading a library reads stdin.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if "SLURM_JOB_ID" in os.environ:  # its warnings are for submitit, which queues the job again
        for warning in (signal.SIGTERM, signal.SIGUSR2):
            signal.signal(warning, signal.SIG_IGN)
    requests: queue.Queue[tuple[Job, bool]] = queue.Queue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(jobs))
        finally:
            os._exit(1)  # the sweep is gone, however it died

    threading.Thread(target=listen, daemon=True).start()
    while True:
        job, wait = requests.get()
        pickle.dump(execute(job, lambda share: pickle.dump(share, replies), wait), replies)


if __name__ == "__main__":
    _serve()
