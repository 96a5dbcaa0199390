"""Random changes to images: drawn on the host, and applied to a whole batch on the device."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from simloss.config.spec import AugmentSpec


def draw_changes(
    augment: AugmentSpec, shape: tuple[int, ...], sizes: list[int], generator: np.random.Generator
) -> np.ndarray:
    """(images, 7): a 2 x 3 map from a new pixel's place to the old one's, and a brightness."""
    height, width = shape[-2:]
    flip, turn, zoom, right, down, light = np.hstack(
        [generator.uniform(-1, 1, (6, size)) for size in sizes]
    )
    crop_right, crop_down = generator.integers(-augment.crop, augment.crop + 1, (2, len(flip)))
    mirror = np.where((flip + 1) / 2 < augment.flip, -1.0, 1.0)
    angle, size = math.radians(augment.rotation) * turn, 1 + augment.zoom * zoom
    cos, sin, aspect = np.cos(angle) / size, np.sin(angle) / size, height / width
    right = 2 * (augment.shift * right + crop_right / width)  # places run from -1 to 1
    down = 2 * (augment.shift * down + crop_down / height)
    columns = [mirror * cos, -mirror * sin * aspect, right, sin / aspect, cos, down]
    return np.column_stack([*columns, 1 + augment.brightness * light]).astype(np.float32)


def pixel_places(height: int, width: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The centres of the rows, (height, 1, 1), and of the columns, (width, 1), from -1 to 1."""
    rows, columns = ((2 * torch.arange(n, device=device) + 1) / n - 1 for n in (height, width))
    return rows[:, None, None], columns[:, None]


def apply_changes(pixels: Tensor, changes: Tensor, places: tuple[Tensor, Tensor]) -> Tensor:
    """(images, channels, height, width) in [0, 1] to the same; what comes into view is black."""
    by_column, by_row, offset = changes[:, None, None, :6].unflatten(-1, (2, 3)).unbind(-1)
    grid = offset.addcmul(by_row, places[0]).addcmul(by_column, places[1])  # affine_grid, cheaply
    moved = functional.grid_sample(pixels, grid, align_corners=False)
    return moved.mul_(changes[:, 6, None, None, None]).clamp_(max=1)
