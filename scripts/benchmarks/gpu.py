"""A GPU's steps against a script as papers write it, and Table 1 against the cores alone."""

import subprocess
import sys
import tempfile
import time

import numpy as np
import torch
from benchmarks.modules import noise_images, spec_of
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torchvision import transforms

from simloss.protocols.schemes import make_splits
from simloss.training.building import build_network
from simloss.training.contract import Resources
from simloss.training.devices import on_device
from simloss.training.networks import network_trainer

STEPS = 200
NETWORKS = {"cnn_cifar": 16, "cnn8": 4, "resnet18": 4}  # each with the number that train at once
SETTINGS = (
    *("protocol=official", "protocol.validation_fraction=0", "protocol.epoch=last"),
    *("protocol.test_curve=false", "trainer.epochs=4", "trainer.precision=auto"),
)


def product(model: str, networks: int, loss: str, device: str, steps: int = STEPS) -> float:
    """Seconds for one network's step, in the quickest epoch after the first."""
    spec = spec_of(*SETTINGS, f"model={model}", f"loss={loss}", f"protocol.repeats={networks}")
    dataset, ends = noise_images(spec.trainer.batch_size * steps), []
    resources = Resources(
        device, on_epoch=lambda *_: ends.append(time.perf_counter()), group_size=networks
    )
    with on_device(device):
        splits = make_splits(spec.protocol, dataset, spec.seed)
        trainer = network_trainer(spec, dataset, splits, resources)
        trainer.search()
    if trainer.eager:
        print(f"{model} with {loss} ran eagerly, since {trainer.eager}.", file=sys.stderr)
    return np.diff(ends).min() / steps / networks


class Pictures(torch.utils.data.Dataset):
    def __init__(self, rows: int) -> None:
        self.pixels = noise_images(rows, test_rows=0).inputs.transpose(0, 2, 3, 1).copy()
        self.change = transforms.Compose(
            [
                transforms.ToPILImage(),
                transforms.RandomCrop(32, padding=4),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize([0.5] * 3, [0.25] * 3),
            ]
        )

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, row: int) -> tuple[Tensor, int]:
        return self.change(self.pixels[row]), row % 10


def script(model: str, device: str, steps: int = STEPS) -> float:
    """The same with a DataLoader of four workers, SGD, float32 and cudnn.benchmark."""
    spec, shape = spec_of(*SETTINGS, f"model={model}", "loss=ce"), (3, 32, 32)
    whole = build_network(spec.model, shape, torch.zeros(2, *shape), outputs=10)
    network = nn.Sequential(*whole.encoder, whole.head)
    network.to(device, memory_format=torch.contiguous_format)
    optimizer = torch.optim.SGD(network.parameters(), 0.01, 0.9, weight_decay=5e-4)
    size = spec.trainer.batch_size
    options = {"num_workers": 4, "pin_memory": device != "cpu", "persistent_workers": True}
    loader, seconds = DataLoader(Pictures(size * steps), size, shuffle=True, **options), []
    torch.backends.cudnn.benchmark = True
    for _ in range(3):
        started = time.perf_counter()
        for batch in loader:
            inputs, labels = (part.to(device, non_blocking=True) for part in batch)
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(network(inputs), labels)
            loss.backward()
            optimizer.step()
        loss.item()
        seconds.append(time.perf_counter() - started)
    torch.backends.cudnn.benchmark = False
    return min(seconds[1:]) / steps


def table1(*overrides: str) -> float:
    """Wall seconds for its 80 cells."""
    sweep = ["experiment=psed_table1", "loss=ce,ce_sed,ce_inform,ce_psed", "summary=false"]
    with tempfile.TemporaryDirectory() as results:
        command = [sys.executable, "-m", "simloss", "run", *sweep, f"results_dir={results}"]
        started = time.perf_counter()
        subprocess.run([*command, *overrides], stdout=sys.stderr, check=True)
        return time.perf_counter() - started


def measure() -> list[tuple[str, float, float]]:
    if not torch.cuda.is_available():
        raise SystemExit("This benchmark needs a GPU, and torch sees none.")
    device, rows, own = "cuda:0", [], {}
    for model, networks in NETWORKS.items():
        own[model] = product(model, networks, "ce", device)
        work = f"{model} step, {networks} networks at once, against a paper's script"
        rows.append((work, own[model], script(model, device)))
    for model in ("cnn_cifar", "resnet18"):
        for loss in ("gl_g", "ce_psed"):
            seconds = product(model, NETWORKS[model], loss, device)
            rows.append((f"{model} step: {loss} against ce", seconds, own[model]))
    table1("budget=smoke")  # compiles, and fills the cache of tables
    return [*rows, ("Table 1 by default, against device=cpu", table1(), table1("device=cpu"))]
