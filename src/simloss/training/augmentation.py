"""Random changes to a whole batch of images, each image with its own draw."""

import math
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch.nn import functional

from simloss.errors import ConfigError, suggest


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copy an array to the device without waiting for the work queued there."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


@dataclass(frozen=True)
class Augmentation:
    """All but `flip` are drawn uniformly between minus and plus their value."""

    flip: float = 0.0  # the chance of mirroring left and right
    rotation: float = 0.0  # degrees
    shift: float = 0.0  # a share of the side, drawn for each axis
    zoom: float = 0.0  # the size is multiplied by 1 + the draw
    brightness: float = 0.0  # the pixels are multiplied by 1 + the draw

    @classmethod
    def from_settings(cls, settings: dict[str, float]) -> "Augmentation":
        known = [field.name for field in fields(cls)]
        for name, value in settings.items():
            if name not in known:
                raise ConfigError(f"trainer.augment has no '{name}'. {suggest(name, known)}")
            limit = {"rotation": 180, "zoom": 0.9}.get(name, 1)
            if not isinstance(value, int | float) or not 0 <= value <= limit:
                raise ConfigError(f"trainer.augment.{name} must be 0 to {limit}, not {value!r}.")
        return cls(**settings)

    def __call__(self, pixels: torch.Tensor, generator: np.random.Generator) -> torch.Tensor:
        """(rows, channels, height, width) in [0, 1] -> the same; what comes into view is black."""
        rows, _, height, width = pixels.shape
        # Drawing on the host gives every device the same changes.
        draws = generator.uniform(-1, 1, (6, rows))
        if self.flip or self.rotation or self.shift or self.zoom:
            matrices = to_device(self._matrices(draws[:5], height / width), pixels.device)
            grid = functional.affine_grid(matrices, list(pixels.shape), align_corners=False)
            pixels = functional.grid_sample(pixels, grid, align_corners=False)
        if self.brightness:
            factors = (1 + self.brightness * draws[5]).astype(np.float32)
            pixels = (pixels * to_device(factors, pixels.device).view(-1, 1, 1, 1)).clamp_(max=1)
        return pixels

    def _matrices(self, draws: np.ndarray, aspect: float) -> np.ndarray:
        """(rows, 2, 3) maps from a new pixel's place to the old one's, both in [-1, 1]."""
        mirror = np.where((draws[0] + 1) / 2 < self.flip, -1.0, 1.0)
        angle = math.radians(self.rotation) * draws[1]
        size = 1 + self.zoom * draws[2]
        cos, sin = np.cos(angle) / size, np.sin(angle) / size
        right, down = 2 * self.shift * draws[3:5]
        matrices = np.array(
            [[mirror * cos, -mirror * sin * aspect, right], [sin / aspect, cos, down]]
        )
        return np.ascontiguousarray(matrices.transpose(2, 0, 1), dtype=np.float32)
