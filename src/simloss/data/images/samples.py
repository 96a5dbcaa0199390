"""A few pictures of a data set, for a report."""

from dataclasses import replace

import numpy as np
import yaml

from simloss.data.images.sources import find_images
from simloss.errors import DataUnavailableError
from simloss.locations import CONF, Locations


def sample_images(name: str, locations: Locations, count: int) -> list[np.ndarray] | None:
    """`count` uint8 (96, 96, 3) pictures across the classes; None if private or not here."""
    file = CONF / "dataset" / f"{name}.yaml"
    config = yaml.safe_load(file.read_text(encoding="utf-8")) if file.is_file() else {}
    if config.get("provider") != __package__ or config.get("private") or config.get("path"):
        return None
    try:
        images = find_images(config, replace(locations, offline=True))
        classes, targets = np.unique(images.labels, return_inverse=True)
        spread = np.linspace(0, len(classes) - 1, min(count, len(classes))).astype(int)
        members = [np.flatnonzero(targets == target) for target in spread]
        rows = [rows[turn] for turn in range(count) for rows in members if turn < len(rows)]
        return [np.array(images.open(n).convert("RGB").resize((96, 96))) for n in rows[:count]]
    except DataUnavailableError:
        return None
