"""A data provider whose loading goes wrong in the way that `dataset.does` names."""

import os
import signal
import time
from pathlib import Path

import numpy as np

from simloss.data.dataset import Dataset, Source


def locate(*_):
    return Source("risky", "classification")


def load(config, *_):
    if config["does"] == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    elif config["does"] == "hang":
        os.system("echo $$ > child; exec sleep 1000")
    elif config["does"] == "wait":
        Path("in").touch()
        while not Path("go").exists():
            time.sleep(0.05)
    elif config["does"] == "get_preempted" and not Path("once").exists():
        Path("once").touch()
        for warning in (signal.SIGTERM, signal.SIGUSR2):  # Slurm warns every process of a task
            os.kill(os.getpid(), warning)
            os.kill(os.getppid(), warning)
        time.sleep(60)
    elif config["does"] == "use_streams":  # neither may be the sweep's pipe
        assert os.path.samestat(os.fstat(0), Path(os.devnull).stat())
        print("loading", flush=True)
    inputs = np.random.default_rng(0).normal(size=(60, 2))
    return Dataset(inputs, (inputs[:, 0] > 0).astype(np.int64), "classification", ["a", "b"])
