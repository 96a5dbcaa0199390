"""The module stepper. All but the capture of a CUDA graph runs on a CPU."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy, pad

from simloss.config.spec import LossSpec
from simloss.data.dataset import Dataset
from simloss.locations import CONF
from simloss.losses import Batch
from simloss.protocols.schemes import make_splits
from simloss.training.building import build_objective
from simloss.training.checkpoints import Checkpoints
from simloss.training.contract import Resources
from simloss.training.modules import recording, trainer
from simloss.training.runner import train
from simloss.training.setup import SplitSetup

SIDE = 8
BUILT_IN = sorted({file.stem for file in (CONF / "loss").glob("*.yaml")} - {"standard", "mse"})
SMALL = {
    "model": "cnn",
    "model.channels": "[4]",
    "model.width": 8,
    "model.dropout": 0.2,
    "protocol": "official",
    "protocol.repeats": 2,
    "trainer.epochs": 3,
    "trainer.batch_size": 16,
    "trainer.lr": 0.01,
    "trainer.weight_decay": 0.001,
    "+trainer.augment.crop": 2,
    "+trainer.augment.flip": 0.5,
}


def images(rows=80):
    targets = np.arange(rows) % 3
    noise = np.random.default_rng(0).integers(150, size=(rows, 3, SIDE, SIDE))
    pixels = (noise + 100 * np.eye(3, dtype=int)[targets, :, None, None]).astype(np.uint8)
    parts = {"train": np.arange(rows * 3 // 4), "test": np.arange(rows * 3 // 4, rows)}
    return Dataset(pixels, targets, "classification", list("rgb"), parts=parts)


def words(overrides):
    given = SMALL | dict(word.split("=", 1) for word in overrides.split())
    return " ".join(f"{key}={value}" for key, value in given.items())


@pytest.fixture
def spec_of(make_spec):
    def make(overrides="", loss=None, **fields):
        spec = make_spec(words(overrides))
        if loss is None:
            return spec
        target = f"{loss.__module__}:{loss.__qualname__}"
        return replace(spec, loss=LossSpec("mine", target, "logits", [], None, **fields))

    return make


def assert_same(found, expected):
    assert found.scores == expected.scores
    for name, array in expected.arrays.items():
        np.testing.assert_array_equal(found.arrays[name], array, err_msg=name)


SGD = "trainer.optimizer=sgd trainer.momentum=0.9 trainer.nesterov=true"


@pytest.mark.parametrize("optimizer", [SGD, "trainer.optimizer=adam", "trainer.optimizer=adamw"])
def test_it_equals_a_plain_pytorch_loop(spec_of, optimizer):
    recipe = "trainer.clip_norm=0.5 trainer.schedule=cosine trainer.final_lr_factor=0.1"
    spec, data = spec_of(f"{optimizer} {recipe} model.dropout=0 protocol.repeats=1"), images()
    (split,) = make_splits(spec.protocol, data, spec.seed)
    setup = SplitSetup(spec, data, split, torch.device("cpu"))
    network, labels = setup.network(repeat=0), torch.tensor(data.targets)
    pixels = torch.tensor(data.inputs) / 255
    std, mean = torch.std_mean(pixels[split.train], (0, 2, 3), correction=0, keepdim=True)
    make = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW}.get(
        spec.trainer.optimizer, partial(torch.optim.SGD, momentum=0.9, nesterov=True)
    )
    optimizer = make(network.parameters(), 0.01, weight_decay=0.001)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 3, eta_min=0.001)
    by_epoch = []
    for epoch in range(3):
        plan, crops = setup.plan(0, epoch), []
        for row, (mirror, _, right, _, _, down, _) in zip(plan.rows, plan.changes, strict=True):
            left, top = (2 + round(float(move) * SIDE / 2) for move in (right, down))
            crop = pad(pixels[row], [2] * 4)[:, top : top + SIDE, left : left + SIDE]
            crops.append(crop.flip(-1) if mirror < 0 else crop)
        network.train()
        for batch, wanted in zip(
            torch.stack(crops).split(16), labels[plan.rows].split(16), strict=True
        ):
            optimizer.zero_grad()
            cross_entropy(network((batch - mean) / std), wanted).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
        schedule.step()
        by_epoch.append(network.eval()((pixels[split.test] - mean) / std).softmax(1).detach())

    found = train(spec, data, Resources())
    (chosen,) = found.choices[0]["epochs"]
    np.testing.assert_allclose(found.arrays["probabilities_0"][0], by_epoch[chosen - 1], atol=1e-4)
    accuracies = [float((p.argmax(1) == labels[split.test]).double().mean()) for p in by_epoch]
    np.testing.assert_allclose(found.arrays["curve_test"][0, 0], accuracies, atol=1e-6)
    assert [s["value"] for s in found.scores if s["metric"] == "accuracy_last"] == accuracies[-1:]


def test_views_are_augmented_apart_and_the_first_is_every_losss(spec_of):
    data = images()
    plans = []
    for spec in (spec_of(), spec_of("loss.views=2")):
        split = make_splits(spec.protocol, data, 0)[0]
        plans.append(SplitSetup(spec, data, split, torch.device("cpu")).plan(0, 0, mixup=1.0))
    one, two = plans
    assert [len(batch) for batch in two.batches] == [32, 32, 32, 12]
    np.testing.assert_array_equal(two.rows[96:], np.tile(one.rows[48:], 2))
    np.testing.assert_array_equal(two.changes[96:102], one.changes[48:])
    assert not np.array_equal(two.changes[102:], one.changes[48:])
    np.testing.assert_array_equal(two.partners[96:], [*one.partners[48:], *one.partners[48:] + 6])


@pytest.mark.parametrize("overrides", [f"{SGD} loss.mixup=[0.5,1]", "loss=gl_g loss.gamma_s=[1,9]"])
def test_a_network_trains_the_same_alone_in_a_group_and_streamed(spec_of, overrides):
    spec = spec_of(overrides)
    alone = train(spec, images(), Resources(group_size=1))
    assert_same(train(spec, images(), Resources(group_size=4)), alone)
    assert_same(train(spec, images(), Resources(memory_mb=0.02)), alone)


KILLED = """
import os, runpy, signal, sys
from pathlib import Path
from simloss.config.composing import Composer
from simloss.config.runs import build_spec
test = runpy.run_path(sys.argv[1])
spec = build_spec(Composer().compose(sys.argv[3:]), "classification")
def kill(members, history):
    if history.done == 2:
        os.kill(os.getpid(), signal.SIGKILL)
checkpoints = test["Checkpoints"](Path(sys.argv[2]), seconds=0)
resources = test["Resources"](checkpoints=checkpoints, on_epoch=kill, group_size=2)
test["train"](spec, test["images"](), resources)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_group_goes_on_alone_to_the_same_result(spec_of, tmp_path):
    command = [sys.executable, "-c", KILLED, __file__, tmp_path, "loss=ce", *words(SGD).split()]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    epochs, spec = [], spec_of(SGD)
    resources = Resources(
        checkpoints=Checkpoints(tmp_path), on_epoch=lambda _, h: epochs.append(h.done)
    )
    assert_same(train(spec, images(), resources), train(spec, images(), Resources()))
    assert epochs == [3, 3]


def test_running_out_of_memory_halves_the_group(spec_of, monkeypatch):
    spec, sizes, one_epoch = spec_of("protocol.repeats=4"), [], trainer.Group.train
    expected = train(spec, images(), Resources())

    def on_a_small_gpu(group, epoch, rate_factor):
        sizes.extend([len(group.fits)] if epoch == 0 else [])
        if len(group.fits) > 2 and epoch == 1:
            raise torch.OutOfMemoryError
        return one_epoch(group, epoch, rate_factor)

    monkeypatch.setattr(trainer.Group, "train", on_a_small_gpu)
    assert_same(train(spec, images(), Resources(group_size=4)), expected)
    assert sizes == [4, 2, 2]


def test_only_the_chosen_candidate_gets_the_further_seeds(spec_of):
    fits, rates = set(), "trainer.lr=[0.000001,0.01] protocol.repeats=3"
    resources = Resources(on_epoch=lambda members, _: fits.update(members))
    found = train(spec_of(f"{rates} protocol.search_repeats=1"), images(), resources)
    assert fits == {(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 2, 1)} and not found.warnings
    assert found.scores == train(spec_of("protocol.repeats=3"), images(), Resources()).scores


def test_test_labels_change_no_choice_though_their_curve_is_stored(spec_of):
    spec, data = spec_of("trainer.lr=[0.001,0.01]"), images()
    relabelled = replace(data, targets=np.r_[data.targets[:60], (data.targets[60:] + 1) % 3])
    first, second = (train(spec, each, Resources()) for each in (data, relabelled))
    assert first.choices == second.choices
    assert not np.array_equal(first.arrays["curve_test"], second.arrays["curve_test"])


def test_without_validation_rows_all_of_the_training_part_trains(spec_of):
    assert train(spec_of(), images(), Resources()).choices[0]["train_rows"] == 54
    spec = spec_of("protocol.validation_fraction=0 protocol.epoch=last")
    (choice,) = train(spec, images(), Resources()).choices
    assert (choice["train_rows"], choice["epochs"]) == (60, [3, 3]) and np.isnan(choice["held_out"])


class Remembering(nn.Module):
    def __init__(self, num_samples, num_classes):
        super().__init__()
        self.register_buffer("past", torch.zeros(num_samples, num_classes))

    def forward(self, logits, labels, index, epoch):
        self.past[index] += logits.detach().softmax(1) + 0.01 * torch.rand_like(logits)
        return cross_entropy(logits - (epoch > 0) * self.past[index], labels)


class CountingOnTheHost(nn.Module):
    calls = 0

    def forward(self, logits, labels):
        self.calls += 1
        return cross_entropy(logits * min(self.calls / 8, 1), labels)


class Rebinding(Remembering):
    def forward(self, logits, labels):
        self.past = 0.5 * self.past + logits.detach().mean(0)
        return cross_entropy(logits - self.past[0], labels)


class ReplacingData(Remembering):
    def forward(self, logits, labels):
        self.past.data = 0.5 * self.past + logits.detach().mean(0)
        return cross_entropy(logits - self.past[0], labels)


class StartingLazily(Remembering):
    def forward(self, logits, labels):
        if not hasattr(self, "ready"):
            self.past[0], self.ready = logits.detach()[0], True
        return cross_entropy(logits - self.past[0], labels)


class DrawingWithNumPy(nn.Module):
    def forward(self, logits, labels):
        return cross_entropy(logits, labels) * np.random.rand()


class InPlace(Remembering):
    def forward(self, logits, labels, index):
        self.past[index] += logits.detach().softmax(1)
        return cross_entropy(logits - self.past[index], labels)


def replay_eagerly(fit):
    def replay():
        with fit.dropout_draws.active():
            fit.step(fit.setup.step_rows)

    replay()  # a real capture leaves gradients and moments behind too
    return replay


def fail_to_capture(fit):
    replay_eagerly(fit)
    raise RuntimeError("CUDA error: operation not permitted when stream is capturing")


@pytest.mark.parametrize(
    ("loss", "overrides", "capture", "reason"),
    [
        (InPlace, SGD, replay_eagerly, ""),
        (InPlace, "", replay_eagerly, ""),
        (InPlace, "", fail_to_capture, "not permitted"),
        (CountingOnTheHost, "", replay_eagerly, "on the host"),
        (Rebinding, "", replay_eagerly, "on the host"),
        (ReplacingData, "", replay_eagerly, "on the host"),
        (StartingLazily, "", replay_eagerly, "on the host"),
        (DrawingWithNumPy, "", replay_eagerly, "on the host"),
    ],
)
def test_an_attempt_to_record_changes_no_result(
    spec_of, monkeypatch, loss, overrides, capture, reason
):
    """The capture is a stand-in, and there is no dropout, which on a CPU draws on the host."""
    spec = spec_of(f"{overrides} model.dropout=0", loss)
    expected = train(spec, images(), Resources())
    monkeypatch.setattr(recording, "available", lambda device: True)
    monkeypatch.setattr(recording, "capture", capture)
    found = train(spec, images(), Resources())
    assert_same(found, expected)
    assert reason in found.eager and bool(found.eager) == bool(reason)


@pytest.mark.parametrize("loss", BUILT_IN)
def test_no_built_in_loss_reads_a_value_on_the_host(make_spec, monkeypatch, loss):
    """A meta tensor has no values, so whatever would wait for a GPU fails on one."""
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda device: False)
    spec = make_spec(f"loss={loss}")
    facts = {"num_classes": 3, "embedding_size": 5, "num_samples": 9, "epochs": 5}
    counts = torch.tensor([5.0, 3, 1])
    objective = build_objective(spec.loss, spec.candidates[0], **facts, class_counts=counts)
    with torch.device("meta"):
        head, rows = nn.Linear(5, 3), torch.arange(4)
        batch = Batch(torch.ones(4, 5, requires_grad=True), head, rows, torch.ones(4, 2))
        batch.index, batch.epoch = rows, rows[0]
    objective.to("meta")(batch).backward()
    assert head.weight.grad.is_meta


def eagerly(spec, monkeypatch, **resources):
    with monkeypatch.context() as patch:
        patch.setattr(recording, "available", lambda device: False)
        return train(spec, images(), Resources("cuda", **resources))


ON_GPU = [
    *(f"loss={name}" for name in BUILT_IN),
    f"{SGD} trainer.clip_norm=0.5 trainer.schedule=cosine trainer.precision=auto",
    "loss=supcon loss.views=2 +trainer.augment.rotation=10 trainer.optimizer=adamw",
    "loss=gl_g loss.mixup=1 loss.l1=0.0001",
]


@pytest.mark.gpu
@pytest.mark.parametrize("overrides", ON_GPU)
def test_recorded_steps_equal_eager_ones(spec_of, monkeypatch, overrides):
    spec = spec_of(f"protocol.repeats=1 {overrides}")
    found, expected = train(spec, images(), Resources("cuda")), eagerly(spec, monkeypatch)
    assert not found.eager
    np.testing.assert_allclose(found.arrays["curve_loss"], expected.arrays["curve_loss"], rtol=1e-4)


class Waiting(nn.Module):
    def forward(self, logits, labels):
        loss = cross_entropy(logits, labels)
        return loss if loss.item() < 9 else loss / 2


@pytest.mark.gpu
@pytest.mark.parametrize(("loss", "records"), [(Remembering, True), (Waiting, False)])
def test_a_users_loss_is_recorded_or_else_runs_eagerly(spec_of, monkeypatch, loss, records):
    spec = spec_of(loss=loss)
    found, expected = train(spec, images(), Resources("cuda")), eagerly(spec, monkeypatch)
    assert not found.eager if records else "waits for the host" in found.eager
    np.testing.assert_allclose(found.arrays["curve_loss"], expected.arrays["curve_loss"], rtol=1e-4)


@pytest.mark.gpu
def test_training_goes_on_after_a_real_capture_fails(request, spec_of, monkeypatch):
    if "OWN_PROCESS" not in os.environ:  # in older torch, a failed capture spoils the allocator
        command = [sys.executable, "-m", "pytest", "-q", f"{__file__}::{request.node.name}"]
        subprocess.run(command, env=os.environ | {"OWN_PROCESS": "1"}, check=True)
        return
    spec = spec_of(loss=Waiting)
    expected = eagerly(spec, monkeypatch)
    monkeypatch.setattr(torch.cuda, "set_sync_debug_mode", lambda mode: None)
    found = train(spec, images(), Resources("cuda"))
    assert "recording failed" in found.eager
    np.testing.assert_allclose(found.arrays["curve_loss"], expected.arrays["curve_loss"], rtol=1e-4)


@pytest.mark.gpu
def test_a_gpu_gives_the_same_alone_in_a_group_and_resumed(spec_of, tmp_path):
    spec = spec_of("trainer.precision=auto protocol.repeats=4", Remembering)
    alone = train(spec, images(), Resources("cuda", group_size=1))
    assert alone.precision == ("bfloat16" if torch.cuda.is_bf16_supported(False) else "float32")
    assert_same(train(spec, images(), Resources("cuda")), alone)

    def stop(members, history):
        if history.done == 2:
            raise KeyboardInterrupt

    resources = Resources("cuda", checkpoints=Checkpoints(tmp_path, seconds=0))
    with pytest.raises(KeyboardInterrupt):
        train(spec, images(), replace(resources, on_epoch=stop))
    assert_same(train(spec, images(), resources), alone)


@pytest.mark.gpu
@pytest.mark.parametrize("overrides", ["", "trainer.compile=true"])
@pytest.mark.parametrize("memory_mb", [None, 0.02])
def test_a_gpu_follows_the_cpu(spec_of, overrides, memory_mb):
    """Without dropout, whose masks differ; with resident images, and with streamed ones."""
    spec = spec_of(f"{SGD} model.dropout=0 {overrides}")
    cpu = train(spec_of(f"{SGD} model.dropout=0"), images(), Resources())
    gpu = train(spec, images(), Resources("cuda", memory_mb))
    np.testing.assert_allclose(gpu.arrays["curve_loss"], cpu.arrays["curve_loss"], rtol=0.01)
