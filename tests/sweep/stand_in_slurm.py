"""sbatch, srun, sacct, scontrol and scancel on this machine, by the name it is called under.

Its state is in the working folder's `slurm/`. With a file `slurm/down`, no task starts, and each
has the state in that file. With `slurm/suspended`, the tasks wait until sacct has said so twice.
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

STATE, ARRAY = Path("slurm"), 77
name, arguments = Path(sys.argv[0]).name, sys.argv[1:]
with (STATE / "calls").open("a") as calls:
    print(name, *arguments, file=calls)


def run_task(script, job):
    log = re.search(r"--error=(\S+)", script)[1].replace("%A_%a", job).replace("%j", job)
    Path(log).parent.mkdir(parents=True, exist_ok=True)
    known = {"JOB_ID": job, "PROCID": 0, "NTASKS": 1}
    if "_" in job:
        known |= {"ARRAY_JOB_ID": ARRAY, "ARRAY_TASK_ID": job.partition("_")[2]}
    environment = os.environ | {f"SLURM_{key}": str(value) for key, value in known.items()}
    while True:
        with Path(log).open("a") as file:
            code = subprocess.call(["bash", "-c", script], env=environment, stderr=file)
        if not (STATE / "requeue").exists():
            return "FAILED" if code else "COMPLETED"
        (STATE / "requeue").unlink()


if name == "sbatch":
    script = Path(arguments[0]).read_text()
    (STATE / "script").write_text(script)
    print(f"Submitted batch job {ARRAY}", flush=True)
    if os.fork() == 0:
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        last = re.search(r"--array=0-(\d+)", script)
        for job in [f"{ARRAY}_{n}" for n in range(int(last[1]) + 1)] if last else [str(ARRAY)]:
            while (STATE / "suspended").exists():
                time.sleep(0.05)
            down = STATE / "down"
            state = down.read_text() if down.exists() else run_task(script, job)
            with (STATE / "states").open("a") as states:
                print(f"{job}|{state}|node", file=states)
elif name == "srun":
    os.execv(sys.executable, arguments[arguments.index("-u") - 1 :])
elif name == "sacct" and (STATE / "suspended").exists():
    print(f"JobID|State|NodeList\n{ARRAY}_[0-9]|SUSPENDED|node")
    if (STATE / "calls").read_text().count("sacct") > 1:
        (STATE / "suspended").unlink()
elif name == "sacct":
    (STATE / "states").touch()
    print("JobID|State|NodeList\n" + (STATE / "states").read_text(), end="")
elif name == "scontrol":
    (STATE / "requeue").touch()
