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
        for line in process.stdout:
            reply = json.loads(line)
            if isinstance(reply, dict):
                return Ending(**reply)
            progress(reply)
        code = process.wait()
        return Ending("elsewhere") if self._stopped else fail(job, _death(code))

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
        if self._process is not None:
            self._process.kill()
            self._process.wait()


def _start() -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | dict.fromkeys(_THREAD_VARIABLES, "1"),
        start_new_session=True,  # Ctrl-C goes to the sweep alone, which stops its workers
    )


def _death(code: int) -> str:
    if code >= 0:
        return f"Its process exited with code {code}."
    name = signal.Signals(-code).name
    hint = " That often means out of memory: lower workers or memory_mb." * (name == "SIGKILL")
    return f"Its process was killed by {name}.{hint}"


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what a user's code prints must not mix with the replies
    requests: queue.Queue[str] = queue.Queue()
    reported = 0.0

    def listen() -> None:
        with os.fdopen(os.dup(0)) as lines:
            for line in lines:
                requests.put(line)
        os._exit(1)  # the sweep is gone, however it died

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.5:
            reported = time.monotonic()
            print(json.dumps(float(share)), file=replies)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        text, wait = json.loads(requests.get())
        ending = execute(Job.from_json(text), progress, wait=wait)
        print(json.dumps(vars(ending)), file=replies)


if __name__ == "__main__":
    _serve()
