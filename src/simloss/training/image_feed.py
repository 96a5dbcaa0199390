"""Batches of images, streamed as bytes and prepared on the device."""

import math
from collections.abc import Iterator

import numpy as np
import torch

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.data.images.decoding import IMAGENET_MEAN, IMAGENET_STD
from simloss.training.augmentation import Augmentation, to_device

_MOMENT_ROWS = 2048  # enough for a channel's mean and deviation


class ImageFeed:
    """Encoders get standardised channels; S gets the same pixels in [0, 1], flattened."""

    def __init__(
        self, spec: RunSpec, dataset: Dataset, train: np.ndarray, device: torch.device
    ) -> None:
        self._images = dataset.inputs
        self._device = device
        self._augmentation = Augmentation.from_settings(
            spec.trainer.augment if spec.trainer else {}
        )
        if spec.model.arguments.get("pretrained"):
            moments = np.array([IMAGENET_MEAN, IMAGENET_STD])
        else:
            moments = _channel_moments(self._images, train)
        self._moments = moments.astype(np.float32)
        self._mean, self._std = to_device(self._moments, device)[:, :, None, None]
        self.input_shape: tuple[int, ...] = (moments.shape[1], *self._images.shape[2:])

    def batches(
        self, batches: list[np.ndarray], augment: np.random.Generator | None = None
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        """For each array of rows: (rows, channels, height, width) and (rows, pixels)."""
        for rows in batches:
            pixels = to_device(np.asarray(self._images[rows]), self._device).float().div_(255)
            if augment is not None:
                pixels = self._augmentation(pixels, augment)
            yield (pixels - self._mean).div_(self._std), pixels.flatten(1)

    def state(self) -> dict[str, np.ndarray]:
        return {"channel_mean": self._moments[0], "channel_std": self._moments[1]}


def _channel_moments(images: np.ndarray, train: np.ndarray) -> np.ndarray:
    """(2, channels): the mean and deviation of evenly spaced training images, read one by one."""
    counts = np.zeros((images.shape[1], 256))
    for row in np.sort(train)[:: math.ceil(len(train) / _MOMENT_ROWS)]:
        counts += [np.bincount(channel.ravel(), minlength=256) for channel in images[row]]
    shares, levels = counts / counts.sum(axis=1, keepdims=True), np.arange(256) / 255
    mean = shares @ levels
    std = np.sqrt((shares * (levels - mean[:, None]) ** 2).sum(axis=1))
    return np.array([mean, np.where(std > 0, std, 1.0)])
