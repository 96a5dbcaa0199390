"""CIFAR-10's six batches, from the binary edition or from lossless mosaics of it."""

from pathlib import Path

import numpy as np
from PIL import Image

CLASSES = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
_BATCHES = [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]


def read(root: Path) -> tuple[np.ndarray, np.ndarray]:
    """The images (rows, 32, 32, 3) and their labels."""
    if (root / "test_batch.bin").is_file():
        batches = [np.fromfile(root / f"{name}.bin", np.uint8) for name in _BATCHES]
        records = np.concatenate(batches).reshape(-1, 3073)  # a label and three colour planes
        return records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), records[:, 0]
    digits = dict(map(str.split, (root / "labels.txt").read_text().splitlines()))
    mosaics = np.stack([np.array(Image.open(root / f"{name}.webp")) for name in _BATCHES])
    images = mosaics.reshape(-1, 32, 100, 32, 3).swapaxes(1, 2).reshape(-1, 32, 32, 3)
    return images, np.array([int(digit) for name in _BATCHES for digit in digits[name]])
