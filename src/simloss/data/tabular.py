"""The provider of the built-in tables: one checked file, a recipe and the counts to expect."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from simloss.data import stand_ins
from simloss.data.dataset import Dataset, Source, View
from simloss.data.fetch import fetch
from simloss.data.recipe import Recipe
from simloss.errors import DataError, DataUnavailableError
from simloss.files import atomic_write
from simloss.locations import Locations


@dataclass(frozen=True)
class _Found:
    source: Source
    content: bytes
    recipe: Recipe
    expect: dict[str, Any]


def locate(config: dict[str, Any], view: View, locations: Locations) -> Source:
    return _find(config, locations).source


def load(config: dict[str, Any], view: View, locations: Locations) -> Dataset:
    found = _find(config, locations)
    dataset = found.recipe.apply(found.content)
    counts = {"rows": len(dataset.inputs), "features": dataset.inputs.shape[1]}
    if dataset.classes:
        counts["classes"] = np.bincount(dataset.targets, minlength=len(dataset.classes)).tolist()
    if any(counts.get(name) != count for name, count in found.expect.items()):
        raise DataError(
            f"The recipe of {config['name']} gives {counts}, but {found.expect} is expected. "
            "Correct the recipe or the counts in its YAML."
        )
    return dataset


def _find(config: dict[str, Any], locations: Locations) -> _Found:
    file = config["files"][0]
    try:
        content = fetch(file, locations).read_bytes()
    except DataUnavailableError:
        substitute = stand_ins.content(config.get("stand_in"), locations)
        if substitute is None:
            raise
        content = substitute
        if hashlib.sha256(content).hexdigest() != file["sha256"]:
            return _stand_in(config, content)
        with atomic_write(locations.data / file["path"]) as scratch:
            scratch.write_bytes(content)
    recipe = Recipe.from_config(config["recipe"])
    source = Source(hashlib.sha256(content).hexdigest(), recipe.task)
    return _Found(source, content, recipe, config.get("expect", {}))


def _stand_in(config: dict[str, Any], content: bytes) -> _Found:
    """A stand-in is never cached as the original, so the next call looks for that again."""
    stand_in = config["stand_in"]
    steps = config["recipe"] | stand_in.get("recipe", {})
    recipe = Recipe.from_config(steps)
    checksum = hashlib.sha256(json.dumps(steps, sort_keys=True).encode() + content).hexdigest()
    note = stand_in.get("note", "A copy whose bytes differ from the original's.")
    source = Source(checksum, recipe.task, origin="stand-in", note=note)
    return _Found(source, content, recipe, stand_in.get("expect", config.get("expect", {})))
