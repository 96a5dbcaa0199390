"""CUDA cards, with stand-ins for torch's view of them unless a test is marked `gpu`."""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from simloss.errors import ConfigError
from simloss.sweep import slots
from simloss.training import devices
from simloss.training.stacked.replay import Replay

OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040). Please update"
OLD_CARD = "CUDA error: no kernel image is available for execution on the device\nCUDA kernel"


@pytest.fixture
def cards(monkeypatch):
    """Call it with each card's error, or None for one that works."""
    ones = torch.ones

    def install(*errors):
        def on_card(*shape, device=None, **options):
            if str(device).startswith("cuda") and (error := errors[int(device[5:])]):
                raise RuntimeError(error)
            return ones(*shape, **options)

        monkeypatch.setattr(torch, "ones", on_card)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(errors))
        problems = [devices.card_problem(index) for index in range(len(errors))]
        monkeypatch.setattr(slots, "_card_problems", lambda: problems)

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    devices.card_problem.cache_clear()
    yield install
    devices.card_problem.cache_clear()


@pytest.mark.parametrize(
    ("error", "said"),
    [(OLD_DRIVER, "too old .*Update the driver"), (OLD_CARD, "no kernel image .*built for this")],
)
def test_a_card_that_cannot_run_gives_its_cause_and_fix(cards, error, said):
    cards(error)
    with pytest.warns(UserWarning, match=said):
        assert devices.resolve_device("auto") == "cpu"
    with pytest.raises(ConfigError, match=said):
        devices.resolve_device("cuda:0")


def test_a_sweep_falls_back_to_the_cpu_unless_a_card_was_asked_for(project, cards):
    cards(OLD_DRIVER)
    assert "Or use device=cpu" in project.run("device=cuda").err
    ended = project.run("device=auto", "seed=0,1")
    assert ended.code == 0 and ended.err.count("Training on the CPU") == 1
    assert [run.provenance["device"] for run in project.store.runs()] == ["cpu", "cpu"]
    assert os.environ["CUDA_VISIBLE_DEVICES"] == ""


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["submitit_local", "joblib"])
def test_hydras_local_launchers_take_slots_on_the_working_cards(
    project, cards, launcher, monkeypatch
):
    """The job's own torch has no card, so it fails, naming the one that it was given."""
    pytest.importorskip(f"hydra_plugins.hydra_{launcher.partition('_')[0]}_launcher")
    cards(*[OLD_CARD] * 99, None)
    Path("provider.py").write_text(
        "import os\nfrom simloss.data import table\nfrom simloss.data.table import locate\n"
        "def load(*given):\n"
        "    open('visible', 'w').write(os.environ['CUDA_VISIBLE_DEVICES'])\n"
        "    return table.load(*given)\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    overrides = [f"hydra/launcher={launcher}", "device=auto", "dataset.provider=provider"]
    ended = project.run(*overrides, "isolation=process", "time_limit=600")
    assert "Training on the other cards" in ended.err
    assert "Device cuda:99 was asked for" in ended.err
    assert Path("visible").read_text() == "0,1"


@pytest.mark.slow
def test_the_cards_are_tried_in_a_process_of_their_own(monkeypatch):
    monkeypatch.setattr(slots.shutil, "which", lambda name: name)
    assert len(slots._card_problems()) == torch.cuda.device_count()


def test_jobs_never_share_one_of_torchs_32_streams(monkeypatch, project):
    dealt = itertools.cycle(range(32))
    monkeypatch.setattr(torch.cuda, "Stream", lambda _: SimpleNamespace(cuda_stream=next(dealt)))
    monkeypatch.setattr(devices, "_free_streams", {})

    def short_job():
        with devices._own_stream("cuda:0") as stream:
            return stream.cuda_stream

    with ExitStack() as jobs:
        held = {jobs.enter_context(devices._own_stream("cuda:0")).cuda_stream for _ in range(31)}
        for _ in range(40):
            with ThreadPoolExecutor(1) as new_thread:
                assert new_thread.submit(short_job).result() not in held
    assert len(held) == 31
    assert "32 at most" in project.run("jobs_per_device=33").err


def test_no_graph_is_replayed_during_another_threads_capture(monkeypatch):
    capturing, replayed = threading.Event(), threading.Event()

    class Graph:
        def capture_begin(self, **options):
            capturing.set()

        def capture_end(self):
            capturing.clear()

        def replay(self):
            replayed.set()
            assert not capturing.is_set(), "Offset increment outside graph capture"

    monkeypatch.setattr(torch.cuda, "CUDAGraph", Graph)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda: "own")
    monkeypatch.setattr(torch.cuda, "default_stream", lambda: "default")
    recorded, recording = Replay(lambda: None), Replay(lambda: replayed.wait(0.3))
    recorded(), recorded(), recording()
    replayed.clear()
    with ThreadPoolExecutor(1) as other:
        capture = other.submit(recording)
        capturing.wait(5)
        recorded()
        capture.result()


@pytest.mark.gpu
def test_threads_on_a_real_card_record_and_replay_side_by_side(project):
    ended = project.run("device=cuda", "seed=range(40)", "workers=32", "jobs_per_device=32")
    assert ended.code == 0, ended.err
    assert [run.provenance["device"] for run in project.store.runs()] == ["cuda"] * 40
