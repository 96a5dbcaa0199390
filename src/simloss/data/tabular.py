"""The provider of the built-in tables: one checked file, a recipe and the counts to expect."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.fetch import File, fetch
from simloss.data.recipe import Recipe
from simloss.data.settings import WithoutSplitColumns
from simloss.data.stand_ins import Counts, StandIn
from simloss.errors import DataError, DataUnavailableError
from simloss.files import atomic_write
from simloss.locations import Locations


class _Settings(WithoutSplitColumns):
    files: list[File] = Field(min_length=1)
    recipe: Config  # as written, for a stand-in's changes and checksum
    expect: Counts = Field(default={})
    stand_in: StandIn | None = None


@dataclass(frozen=True)
class _Found:
    source: Source
    content: bytes
    recipe: Recipe
    expect: Counts


def locate(config: Config, view: View, locations: Locations) -> Source:
    return _find(config, locations).source


def load(config: Config, view: View, locations: Locations) -> Dataset:
    found = _find(config, locations)
    dataset = found.recipe.apply(found.content)
    counts: Counts = {"rows": len(dataset.inputs), "features": dataset.inputs.shape[1]}
    if dataset.classes:
        counts["classes"] = np.bincount(dataset.targets, minlength=len(dataset.classes)).tolist()
    if any(counts.get(name) != count for name, count in found.expect.items()):
        raise DataError(
            f"The recipe of {config['name']} gives {counts}, but {found.expect} is expected. "
            "Correct the recipe or the counts in its YAML."
        )
    return dataset


def _find(config: Config, locations: Locations) -> _Found:
    settings = _Settings.of(config, "dataset.")
    file, stand_in = settings.files[0], settings.stand_in
    try:
        content = fetch(file, locations).read_bytes()
    except DataUnavailableError:
        if not stand_in or not (content := stand_in.content(locations)):
            raise
        # A stand-in is never cached as the original, so the next call looks for that again.
        if hashlib.sha256(content).hexdigest() != file.sha256:
            steps = settings.recipe | stand_in.recipe
            recipe = Recipe.of(steps, "dataset.recipe.")
            digest = hashlib.sha256(json.dumps(steps, sort_keys=True).encode() + content)
            source = Source(digest.hexdigest(), recipe.task, "stand-in", stand_in.note)
            expect = settings.expect if stand_in.expect is None else stand_in.expect
            return _Found(source, content, recipe, expect)
        with atomic_write(locations.data / file.path) as scratch:
            scratch.write_bytes(content)
    recipe = Recipe.of(settings.recipe, "dataset.recipe.")
    source = Source(hashlib.sha256(content).hexdigest(), recipe.task)
    return _Found(source, content, recipe, settings.expect)
