"""Which job goes to which device, with mock GPUs and mock workers."""

import os
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import Image

from simloss.config.composing import Composer
from simloss.errors import ConfigError
from simloss.sweep import gpus
from simloss.sweep.costs import cpu_advice, guessed_seconds
from simloss.sweep.job import JobStatus
from simloss.sweep.planning import Planner
from simloss.sweep.queues import run_queues, worker_gpus

BROKEN = "GPU 0 cannot be used. Update the driver."


@pytest.fixture
def plan(project, monkeypatch):
    """Jobs on a machine with four cores, and with a GPU for each of `problems`."""
    for number in range(20):
        (folder := Path("pets", "ab"[number % 2])).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (number % 2 * 200, number * 9, 0)).save(folder / f"{number}.png")
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)

    def jobs(overrides, problems=("", "")):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
        monkeypatch.setattr(gpus, "probe", lambda: problems)
        arguments = ["dataset=image_folder", "dataset.path=pets", *overrides.split()]
        return gpus.assign_gpus([point.job for point in Planner(Composer()).plan(arguments)])

    return jobs


class MockWorker:
    def __init__(self, on_job):
        self.on_job, self.closed = on_job, threading.Event()

    def execute(self, job, progress, wait):
        with gpus.claim_device(job) as device:
            return self.on_job(self, job, device) or JobStatus("done")

    def close(self):
        self.closed.set()


def run(jobs, on_job):
    return run_queues(jobs, worker_gpus(jobs), lambda: MockWorker(on_job))


def placements(jobs):
    found = set()
    statuses = run(jobs, lambda _, job, device: found.add((job.cell.model, device)))
    assert len(statuses) == len(jobs)
    return found


def test_both_gpus_and_the_other_cores_work_at_the_same_time(plan):
    jobs, together, seen = plan("model=cnn,mlp3,svc seed=0,1"), threading.Barrier(4), {}

    def on_job(worker, job, device):
        if worker not in seen:
            seen[worker] = job.cell.model, device
            together.wait(30)

    assert len(run(jobs, on_job)) == 6
    assert sorted(seen.values()) == [("cnn", "cuda:0"), ("cnn", "cuda:1"), *[("mlp3", "cpu")] * 2]


@pytest.mark.parametrize(
    ("overrides", "problems", "cnn", "mlp"),
    [
        ("workers=1", ["", ""], "cuda:0", "cpu"),
        ("device=auto", [BROKEN, ""], "cuda:1", "cpu"),
        ("device=auto", [BROKEN], "cpu", "cpu"),
        ("device=auto", [], "cpu", "cpu"),
        ("devices=[3]", [], "cuda:3", "cpu"),
        ("device=cuda", [""], "cuda:0", "cuda:0"),
        ("device=cuda:1", ["", ""], "cuda:1", "cuda:1"),
        ("device=cpu", ["", ""], "cpu", "cpu"),
    ],
)
def test_where_each_model_trains(plan, capsys, overrides, problems, cnn, mlp):
    jobs = plan(f"model=cnn,mlp3,svc {overrides}", problems)
    assert placements(jobs) == {("cnn", cnn), ("mlp3", mlp), ("svc", "cpu")}
    assert capsys.readouterr().err.count(BROKEN) == problems.count(BROKEN)
    assert (os.environ["CUDA_VISIBLE_DEVICES"] == "") == (problems == [BROKEN])


@pytest.mark.parametrize("problems", [[], [BROKEN]])
def test_a_gpu_that_was_asked_for_must_work(plan, problems):
    with pytest.raises(ConfigError, match="Or use device=cpu"):
        plan("model=mlp3 device=cuda", problems)


def test_jobs_of_any_sweep_take_free_slots(plan):
    jobs = plan("model=cnn seed=range(5) devices=[0,3] jobs_per_device=2")
    assert worker_gpus(jobs) == [0, 3, 0, 3]
    with ExitStack() as held:
        first = held.enter_context(gpus.claim_device(jobs[0]))
        with gpus.claim_device(jobs[1]) as second:
            later = [held.enter_context(gpus.claim_device(job)) for job in jobs[2:4]]
        assert [first, second, *later] == ["cuda:0", "cuda:3", "cuda:0", "cuda:3"]
        assert held.enter_context(gpus.claim_device(jobs[4])) == "cuda:3"


def test_fail_fast_stops_both_queues(plan):
    def on_job(worker, job, device):
        if job.cell.model == "cnn":
            return JobStatus("failed", "It broke.")
        assert worker.closed.wait(30)
        return JobStatus("stopped")

    statuses = run(plan("model=cnn,mlp3 seed=range(5) fail_fast=true", [""]), on_job)
    assert [status.state for status in statuses.values()] == ["failed"]


def test_larger_jobs_are_guessed_to_take_longer(plan):
    small, large = plan("model=mlp3 model.width=16,256")
    (on_gpu,), (on_cpu,) = plan("model=cnn"), plan("model=cnn device=cpu")
    assert guessed_seconds(small) < guessed_seconds(large)
    assert guessed_seconds(on_gpu) < guessed_seconds(on_cpu)


def test_long_image_runs_on_a_cpu_are_announced(plan):
    long = "model=cnn trainer.epochs=100000"
    (advice,) = cpu_advice(plan(long, []), workers=2)
    assert "budget=cpu" in advice
    assert cpu_advice(plan(long), 2) == cpu_advice(plan("model=cnn trainer.epochs=1", []), 2) == []


@pytest.mark.gpu
def test_a_real_workstation_is_shared(project, plan):
    images = ["dataset=image_folder", "dataset.path=pets", "budget=smoke", "summary=false"]
    ended = project.call("run", *images, "model=cnn,mlp3")
    assert ended.code == 0, ended.err
    devices = {run.cell.model: run.provenance["device"] for run in project.store.runs()}
    assert devices == {"cnn": "cuda", "mlp3": "cpu"}
