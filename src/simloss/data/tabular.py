"""The provider of the built-in tables: one checked file, a recipe and the counts to expect."""

import hashlib
import importlib.util
import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from simloss.data import generated
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.fetch import File, fetch, store
from simloss.data.recipe import Recipe
from simloss.data.settings import OpenSettings, WithoutSplitColumns
from simloss.errors import DataError, DataUnavailableError
from simloss.locations import Locations

_Counts = dict[str, int | list[int]]  # of rows, features and each class


class _StandIn(OpenSettings):
    generator: Literal["tic_tac_toe", "waveform", "ringnorm"] | None = None
    packaged: str | None = None  # package/folder/file
    file: File | None = None
    note: str = "A copy whose bytes differ from the original's."
    recipe: Config = Field(default={})  # the steps that differ from the original's
    expect: _Counts | None = None

    def content(self, locations: Locations) -> bytes:
        """Nothing where the stand-in cannot be had either."""
        if self.generator:
            return getattr(generated, self.generator)()
        with suppress(DataUnavailableError, FileNotFoundError):
            if self.file:
                return fetch(self.file, locations).read_bytes()
            package, _, member = str(self.packaged).partition("/")
            if found := importlib.util.find_spec(package):  # without importing it
                return (Path(str(found.origin)).parent / member).read_bytes()
        return b""


class _Settings(WithoutSplitColumns):
    files: list[File] = Field(min_length=1)
    recipe: Config  # as written, for a stand-in's changes and checksum
    expect: _Counts = Field(default={})
    stand_in: _StandIn | None = None


def locate(config: Config, view: View, locations: Locations) -> Source:
    return _find(config, locations)[0]


def load(config: Config, view: View, locations: Locations) -> Dataset:
    _, content, recipe, expected = _find(config, locations)
    dataset = recipe.apply(content)
    counts: _Counts = {"rows": len(dataset.inputs), "features": dataset.inputs.shape[1]}
    if dataset.classes:
        counts["classes"] = np.bincount(dataset.targets, minlength=len(dataset.classes)).tolist()
    if any(counts.get(name) != count for name, count in expected.items()):
        raise DataError(f"{config['name']} has {counts}, not {expected}. Correct its YAML.")
    return dataset


def _find(config: Config, locations: Locations) -> tuple[Source, bytes, Recipe, _Counts]:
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
            expected = settings.expect if stand_in.expect is None else stand_in.expect
            return source, content, recipe, expected
        store(content, file, locations)
    recipe = Recipe.of(settings.recipe, "dataset.recipe.")
    source = Source(hashlib.sha256(content).hexdigest(), recipe.task)
    return source, content, recipe, settings.expect
