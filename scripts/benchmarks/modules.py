"""One network of the module stepper, set up as a run would set it up."""

import numpy as np
import torch

from simloss.config.composing import Composer
from simloss.config.runs import build_spec
from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.protocols.schemes import make_splits
from simloss.training.modules.fit import Fit
from simloss.training.setup import SplitSetup


def spec_of(*overrides: str) -> RunSpec:
    return build_spec(Composer().compose(list(overrides)), "classification")


def fit_of(dataset: Dataset, *overrides: str) -> Fit:
    spec = spec_of(*overrides)
    split = make_splits(spec.protocol, dataset, spec.seed)[0]
    return Fit(SplitSetup(spec, dataset, split, torch.device("cpu")), 0, spec.candidates[0])


def train_epoch(fit: Fit) -> None:
    for size in fit.start_epoch(epoch=0, rate_factor=1.0):
        fit.advance(size)


def noise_images(rows: int, test_rows: int = 100) -> Dataset:
    """Shaped like CIFAR-10. The pixels' values do not matter to a step's time."""
    total = rows + test_rows
    pixels = np.random.default_rng(0).integers(256, size=(total, 3, 32, 32), dtype=np.uint8)
    parts = {"train": np.arange(rows), "test": np.arange(rows, total)}
    return Dataset(pixels, np.arange(total) % 10, "classification", list("0123456789"), parts=parts)
