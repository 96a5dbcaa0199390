"""A set of labelled images, which are opened one at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from simloss.data.dataset import Dataset
from simloss.data.images.decoding import open_image


@dataclass(frozen=True)
class ImageSet:
    labels: list[str]  # each image's class
    open: Callable[[int], Image.Image]
    parts: list[str] = field(default_factory=list)  # each image's part, if the set has a split
    files: list[Path] = field(default_factory=list)  # each image's file, if it has one
    name: str = ""  # made from the content, so that a cache can move between machines
    note: str = ""  # how a stand-in differs, or what a user should know of their folder
    extractor_size: int = 224  # smaller for a reduced copy
    fingerprints: np.ndarray | None = None  # of a user's images; equal for equal pixels

    @classmethod
    def of_files(cls, labels: dict[Path, str]) -> "ImageSet":
        files = list(labels)
        return cls(list(labels.values()), lambda row: open_image(files[row]), files=files)

    def without_inputs(self) -> Dataset:
        """The classes, in alphabetical order, with the targets and the parts."""
        classes, targets = np.unique(self.labels, return_inverse=True)
        part_of = np.array(self.parts)
        parts = {part: np.flatnonzero(part_of == part) for part in dict.fromkeys(self.parts)}
        return Dataset(None, targets, "classification", classes.tolist(), parts=parts or None)
