"""Batches of images: bytes that lie on the device or are streamed to it, and prepared there."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import AugmentSpec, ModelSpec, RunSpec
from simloss.data.dataset import Dataset
from simloss.data.images.decoding import IMAGENET_MEAN, IMAGENET_STD
from simloss.training.augmentation import apply_changes, draw_changes, pixel_places
from simloss.training.constructing import resolve
from simloss.training.devices import to_device
from simloss.training.feed import Feed
from simloss.training.plan import cut

_MOMENT_ROWS = 2048  # enough for a channel's mean and deviation
_ROWS_AT_ONCE = 256


def with_resident_images(dataset: Dataset, device: torch.device) -> Dataset:
    """The data set with its images on the device, once for all its splits and networks."""
    images = torch.empty(dataset.inputs.shape, dtype=torch.uint8, device=device)
    for start in range(0, len(images), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        images[part] = torch.from_numpy(np.array(dataset.inputs[part]))
    return replace(dataset, inputs=images)


class ImageFeed(Feed):
    """Encoders get standardised channels; S gets the same pixels in [0, 1], flattened."""

    def __init__(
        self, spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device
    ) -> None:
        self._images, self._device = dataset.inputs, device
        self.resident = self._images if isinstance(self._images, Tensor) else None
        self._augment = AugmentSpec(**(spec.trainer.augment if spec.trainer else {}))
        self._moments = np.array(_own_moments(spec.model) or self._measure(train), np.float32)
        self._mean, self._std = to_device(self._moments, device)[:, :, None, None]
        self._places = pixel_places(self._images.shape[2], self._images.shape[3], device)
        self.input_shape = (self._moments.shape[1], *self._images.shape[2:])

    def stream(self, batches: list[np.ndarray]) -> Iterator[Tensor]:
        if self.resident is not None:
            return super().stream(batches)
        return (to_device(np.asarray(self._images[rows]), self._device) for rows in batches)

    def draw_changes(self, sizes: list[int], generator: np.random.Generator) -> np.ndarray | None:
        if self._augment == AugmentSpec():
            return None
        return draw_changes(self._augment, self.input_shape, sizes, generator)

    def prepare(self, samples: Tensor, changes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        pixels = samples.float().div_(255)
        if changes is not None:
            pixels = apply_changes(pixels, changes, self._places)
        return (pixels - self._mean).div_(self._std), pixels.flatten(1)

    def state(self) -> dict[str, np.ndarray]:
        return {"channel_mean": self._moments[0], "channel_std": self._moments[1]}

    def _measure(self, train: np.ndarray) -> list[np.ndarray]:
        """Each channel's mean and deviation, on evenly spaced training images."""
        rows = np.sort(train)[:: math.ceil(len(train) / _MOMENT_ROWS)]
        counts = np.zeros((self._images.shape[1], 256))
        for images in self.stream(cut(rows, _ROWS_AT_ONCE)):
            counts += [c.flatten().bincount(minlength=256).tolist() for c in images.unbind(1)]
        shares, levels = counts / counts.sum(axis=1, keepdims=True), np.arange(256) / 255
        mean = shares @ levels
        std = np.sqrt((shares * (levels - mean[:, None]) ** 2).sum(axis=1))
        return [mean, np.where(std > 0, std, 1.0)]


def _own_moments(model: ModelSpec) -> list[tuple[float, ...]] | None:
    """The channels' means and deviations, where the network prescribes them."""
    if prescribed := getattr(resolve(model.target), "channel_moments", None):
        return prescribed(**model.arguments)
    return [IMAGENET_MEAN, IMAGENET_STD] if model.arguments.get("pretrained") else None
