"""A few pictures of a data set, for a report."""

from dataclasses import replace

import numpy as np
import yaml

from simloss.data.images import copies
from simloss.errors import DataUnavailableError
from simloss.locations import CONF, Locations

_SIDE = 96


def sample_images(name: str, locations: Locations, count: int) -> list[np.ndarray] | None:
    """`count` uint8 (96, 96, 3) pictures across the classes; None if the files are not here."""
    file = CONF / "dataset" / f"{name}.yaml"
    config = yaml.safe_load(file.read_text(encoding="utf-8")) if file.is_file() else {}
    if config.get("provider") != __package__ or config.get("path") == "???":
        return None
    if config.get("private"):
        return None
    try:
        collection = copies.choose(config, replace(locations, offline=True)).read()
    except DataUnavailableError:
        return None
    targets = np.array(collection.labels.targets)
    classes = np.unique(targets)
    spread = classes[np.linspace(0, len(classes) - 1, min(count, len(classes))).astype(int)]
    members = [np.flatnonzero(targets == target) for target in spread]
    rows = [rows[turn] for turn in range(count) for rows in members if turn < len(rows)][:count]
    return [np.array(collection.open(row).convert("RGB").resize((_SIDE, _SIDE))) for row in rows]
