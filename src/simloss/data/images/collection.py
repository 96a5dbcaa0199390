"""A set of labelled images that have not been decoded yet."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image


@dataclass(frozen=True)
class Labels:
    classes: list[str]
    targets: list[int]
    parts: dict[str, list[int]] | None = None  # the rows of an official split


@dataclass(frozen=True)
class Collection:
    labels: Labels
    open: Callable[[int], Image.Image]
    files: list[Path] = field(default_factory=list)  # one for each row, where rows are files
    skipped: list[Path] = field(default_factory=list)
