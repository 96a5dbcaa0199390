"""The provider of graph data sets in the TU text format, parsed once and then cached."""

import hashlib
import re
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from simloss.data.cache import Entry, cached, checksums
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.fetch import File, fetch, find, unpack
from simloss.data.graphs import graph2vec, tu
from simloss.data.graphs.collection import Graphs, structure_checksum
from simloss.data.settings import OpenSettings, UserPath
from simloss.errors import ConfigError, DataError
from simloss.locations import Locations

_CACHE_VERSION = 2


class _Archive(File):
    """One of the TU collection; `{name}` in its path and addresses is the set's name."""

    tu_name: str | None = None
    index: File | None = None  # lists the graphs to take


class _Files(OpenSettings):
    local: File | None = Field(default=None, alias="copy")
    official: list[_Archive] = Field(default=[])
    structure_sha256: str | None = None


class _Settings(tu.Options):
    name: str
    tu_name: str | None = None
    path: UserPath | None = None
    # Each part's start and stop.
    parts: dict[Literal["train", "validation", "test"], tuple[int, int]] = Field(default={})
    vectors: graph2vec.Options = Field(default=graph2vec.Options(), alias="graph2vec")
    files: _Files = _Files()


def locate(config: Config, view: View, locations: Locations) -> Source:
    settings = _Settings.of(config, "dataset.")
    stored = _parsed(settings, locations)
    _parts(settings, len(stored["sizes"]))
    return Source(stored["checksum"], stored["task"], rows=len(stored["sizes"]))


def load(config: Config, view: View, locations: Locations) -> Dataset:
    settings = _Settings.of(config, "dataset.")
    stored = _parsed(settings, locations)
    arrays = {name: np.array(stored[name]) for name in ("sizes", "edges", "kinds", "kind_features")}
    graphs, targets = Graphs(**arrays, continuous=stored["continuous"]), np.array(stored["targets"])
    parts, vectors = _parts(settings, len(graphs)), None
    if view.similarity_features:
        vectors = graph2vec.vectors(graphs, settings.vectors, locations)
    return Dataset(graphs, targets, stored["task"], stored["classes"], vectors, parts)


def _parts(settings: _Settings, graphs: int) -> dict[str, np.ndarray] | None:
    if not (spans := settings.parts):
        return None
    bounds = [0, *(bound for span in sorted(spans.values()) for bound in span), graphs]
    filled = {name for name, (start, stop) in spans.items() if start < stop}
    if bounds != sorted(bounds) or filled != {"train", "test", *spans}:
        raise ConfigError(
            "dataset.parts needs a train and a test part, each as [start, stop] between 0 and "
            f"{graphs}. No part may be empty, and no graph may lie in two."
        )
    return {name: np.arange(*span) for name, span in spans.items()}


def _parsed(settings: _Settings, locations: Locations) -> Entry:
    def parse() -> Entry:
        graphs, targets, task = tu.read(folders, settings)
        structure, classes = structure_checksum(graphs.sizes, graphs.edges), []
        # No hash of the official archives is known, so it is their graphs that are checked.
        if not settings.path and settings.files.structure_sha256 not in (None, structure):
            raise DataError(f"The downloaded graphs are not those of {settings.name}. Delete them.")
        if task == "classification":
            values, targets = np.unique(targets, return_inverse=True)
            if len(values) < 2 or (values % 1).any():
                raise DataError("Give two or more whole classes, or set dataset.task=regression.")
            classes = [str(int(value)) for value in values]
        content = [a.astype("<f8").tobytes() for a in (graphs.kinds, graphs.kind_features, targets)]
        checksum = hashlib.sha256(b"".join([structure.encode(), *content])).hexdigest()
        return dict(vars(graphs), targets=targets, task=task, classes=classes, checksum=checksum)

    folders = _folders(settings, locations)
    hashes = [checksums(list(files.values()), locations) for files in folders]
    options = [settings.node_features, settings.task, settings.target, settings.files]
    identity = [_CACHE_VERSION, folders, hashes, options]
    return cached(locations.data / "graphs/parsed", identity, parse)


def _folders(settings: _Settings, locations: Locations) -> list[dict[str, Path]]:
    """The files of a user's folder, of a local copy, or of the downloads that make up the set."""
    name = settings.tu_name or settings.name
    if settings.path:
        return [tu.find_files(settings.path, name)]
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise ConfigError(f"'{name}' is no name like MUTAG. A folder goes in dataset.path.")
    template = settings.files.model_dump_json(by_alias=True)
    files = _Files.model_validate_json(template.replace("{name}", name))
    if files.local and (copy := find(files.local, locations)):
        return [tu.find_files(unpack(copy, locations), name)]
    if not files.official:
        raise ConfigError(f"{name} needs dataset.path, or files to download.")
    return [
        tu.find_files(unpack(fetch(archive, locations), locations), archive.tu_name or name)
        | ({"index": fetch(archive.index, locations)} if archive.index else {})
        for archive in files.official
    ]
