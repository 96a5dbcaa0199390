"""Which job goes to which device, with mock GPUs and mock workers."""

import os
import threading
from pathlib import Path

import pytest
from PIL import Image

from simloss.errors import ConfigError
from simloss.sweep import gpus, queues
from simloss.sweep.job import JobStatus

BROKEN = "GPU 0 cannot be used. Update the driver."


@pytest.fixture
def pets(project):
    for number in range(20):
        (folder := Path("pets", "ab"[number % 2])).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (number % 2 * 200, number * 9, 0)).save(folder / f"{number}.png")
    return ["dataset=image_folder", "dataset.path=pets"]


@pytest.fixture
def run(pets, jobs, monkeypatch):
    """A sweep on four cores and a GPU for each of `problems`, whose workers call `on_job`."""
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")

    def sweep(overrides, on_job, problems=("", "")):
        def execute(worker, job, progress, wait):
            device = job.options.device if job.uses_gpu else "cpu"
            return on_job(worker, job, device) or JobStatus("done")

        monkeypatch.setattr(gpus, "probe", lambda: problems)
        monkeypatch.setattr(queues.Worker, "execute", execute)
        return queues.run_queues(jobs(*pets, *overrides.split()))

    return sweep


@pytest.mark.parametrize(
    ("overrides", "devices"),
    [
        ("model=cnn,mlp3,svc seed=0,1", ["cpu", "cpu", "cuda:0", "cuda:1"]),
        ("model=cnn seed=range(5) devices=[0,3] jobs_per_device=2", ["cuda:0", "cuda:3"] * 2),
    ],
)
def test_the_gpus_and_the_other_cores_work_at_the_same_time(run, overrides, devices):
    together, seen = threading.Barrier(4), {}

    def on_job(worker, job, device):
        if worker not in seen:
            seen[worker] = device
            together.wait(30)

    run(overrides, on_job)
    assert sorted(seen.values()) == sorted(devices)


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
def test_where_each_model_trains(run, capsys, overrides, problems, cnn, mlp):
    found = set()
    run(
        f"model=cnn,mlp3,svc {overrides}",
        lambda _, job, on: found.add((job.cell.model, on)),
        problems,
    )
    assert found == {("cnn", cnn), ("mlp3", mlp), ("svc", "cpu")}
    assert capsys.readouterr().err.count(BROKEN) == problems.count(BROKEN)
    assert (os.environ["CUDA_VISIBLE_DEVICES"] == "") == (problems == [BROKEN])


@pytest.mark.parametrize("problems", [[], [BROKEN]])
def test_a_gpu_that_was_asked_for_must_work(run, problems):
    with pytest.raises(ConfigError, match="Or use device=cpu"):
        run("model=mlp3 device=cuda", None, problems)


def test_fail_fast_stops_both_queues(run, monkeypatch):
    stopped, close = threading.Event(), queues.Worker.close
    monkeypatch.setattr(queues.Worker, "close", lambda worker: (close(worker), stopped.set()))

    def on_job(worker, job, device):
        if job.cell.model == "cnn":
            return JobStatus("failed", "It broke.")
        assert stopped.wait(30)
        return JobStatus("stopped")

    statuses = run("model=cnn,mlp3 seed=range(5) fail_fast=true", on_job, [""])
    assert [status.state for status in statuses.values()] == ["failed"]


def test_the_longest_job_starts_first(run):
    order = []
    run("trainer.epochs=2,9,5 workers=1", lambda _, job, on: order.append(job.spec.trainer.epochs))
    assert order == [9, 5, 2]


@pytest.mark.gpu
def test_a_real_workstation_is_shared(project, pets):
    images = [*pets, "budget=smoke", "summary=false"]
    ended = project.call("run", *images, "model=cnn,mlp3")
    assert ended.code == 0, ended.err
    devices = {run.cell.model: run.provenance["device"] for run in project.store.runs()}
    assert devices == {"cnn": "cuda", "mlp3": "cpu"}


def test_long_image_runs_are_forecast_before_they_start_on_a_cpu(run, capsys):
    def said(epochs, problems):
        run(f"model=cnn trainer.epochs={epochs}", lambda *_: None, problems)
        return capsys.readouterr().err

    assert "budget=cpu" in said(10_000, problems=[])
    assert "budget=cpu" not in said(10_000, problems=[""]) + said(1, problems=[])
