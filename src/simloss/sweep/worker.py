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
from contextlib import closing, suppress

import psutil

from simloss.sweep.execution import OnProgress, execute, fail
from simloss.sweep.job import Job, JobStatus

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()  # another thread may close the worker while it starts
        self._closed = False

    def execute(self, job: Job, progress: OnProgress, wait: bool) -> JobStatus:
        with self._lock:
            if self._closed:
                return JobStatus("stopped")
            if self._process is None or self._process.poll() is not None:
                self._process = _start()
            process = self._process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([job.to_json(), wait]), file=process.stdin, flush=True)
        limit = job.options.time_limit
        timer, started = threading.Timer(limit or 0, _kill, [process]), None
        timer.daemon = True
        try:
            # A line without its end is of a process that was killed in mid-reply.
            for reply in (json.loads(line) for line in process.stdout if line.endswith("\n")):
                if isinstance(reply, dict):
                    return JobStatus(**reply)
                if limit and not started:  # waiting for a lock or a GPU does not count
                    started = time.monotonic()
                    timer.start()
                progress(reply)
        finally:
            timer.cancel()
            if started:
                timer.join()  # so that it cannot stop the next job
        code = process.wait()
        if self._closed:
            return JobStatus("stopped")
        if limit and started and time.monotonic() - started >= limit:
            return fail(
                job,
                f"It was stopped at time_limit={limit:g} seconds. "
                "Repeat the command to go on from its checkpoint, or raise time_limit.",
            )
        return fail(job, _cause_of_exit(code))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._process is not None:
            _kill(self._process)


def execute_within_limit(job: Job) -> JobStatus:
    """For a launcher's process. Only a job in a process of its own can be stopped."""
    if job.options.time_limit is None:
        return execute(job)
    with closing(Worker()) as worker:
        return worker.execute(job, lambda _: None, True)


def _start() -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | _ONE_THREAD,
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
    cause = f"Its process was killed by {signal.Signals(-code).name}."
    if -code == signal.SIGKILL:
        cause += " That often means out of memory: lower workers or memory_mb."
    return cause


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
        print(json.dumps(vars(execute(Job.from_json(text), progress, wait))), file=replies)


if __name__ == "__main__":
    _serve()
