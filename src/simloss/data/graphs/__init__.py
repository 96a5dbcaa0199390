"""The provider of graph data sets in the TU text format, parsed once and then cached."""

import hashlib
import json
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from simloss.data.dataset import Dataset, Source, View
from simloss.data.graphs import graph2vec
from simloss.data.graphs.collection import Graphs, structure_checksum
from simloss.data.graphs.encoding import encode
from simloss.data.graphs.sources import find_pieces, read_pieces
from simloss.errors import ConfigError, DataError, IncompatibleError
from simloss.files import atomic_write
from simloss.locations import Locations

_CACHE_VERSION = 1
_ARRAYS = ("sizes", "edges", "kinds", "kind_features")


def locate(config: dict[str, Any], view: View, locations: Locations) -> Source:
    _, facts = _prepare(config, view, locations)
    remarks = (f"{config['name']}: {facts['summary']}",) if not config.get("tu_name") else ()
    return Source(facts["checksum"], facts["task"], remarks=remarks)


def load(config: dict[str, Any], view: View, locations: Locations) -> Dataset:
    file, facts = _prepare(config, view, locations)
    try:
        with np.load(file) as stored:
            graphs = Graphs(
                **{name: stored[name] for name in _ARRAYS}, continuous=facts["measured"]
            )
            dataset = Dataset(graphs, stored["targets"], facts["task"], facts["classes"])
    except zipfile.BadZipFile as error:
        raise DataError(f"The cached file {file} is corrupt. Delete it and run again.") from error
    if parts := config.get("parts"):
        dataset = replace(dataset, parts={name: np.arange(*span) for name, span in parts.items()})
    if view.similarity_features:
        vectors = graph2vec.cached_vectors(graphs, graph2vec.Settings.of(config), locations)
        dataset = replace(dataset, similarity_features=vectors)
    return dataset


def _prepare(
    config: dict[str, Any], view: View, locations: Locations
) -> tuple[Path, dict[str, Any]]:
    """The cache file of the checked and encoded graphs, and the facts that are stored with them."""
    if view.kind != "graph":
        raise IncompatibleError(f"{config['name']} holds graphs, which need model=gin.")
    graph2vec.Settings.of(config)
    pieces = find_pieces(config, locations)
    identity = [
        _CACHE_VERSION,
        [piece.checksums(locations) for piece in pieces],
        [config.get(option) for option in ("node_features", "task", "target")],
        (config.get("files") or {}).get("structure_sha256"),
    ]
    name = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
    file = locations.data / "graphs" / "parsed" / f"{name}.npz"
    try:
        with file.open("rb") as stream, np.load(stream) as stored:
            facts = json.loads(stored["facts"].item())
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):  # absent or damaged
        facts = None
    if facts is None:
        tables = read_pieces(pieces, config, locations)
        facts = _store(encode(tables, constant=config.get("node_features") == "constant"), file)
    for part, (start, stop) in (config.get("parts") or {}).items():
        if not 0 <= start < stop <= facts["graphs"]:
            raise ConfigError(f"dataset.parts.{part} must lie within the {facts['graphs']} graphs.")
    return file, facts


def _store(dataset: Dataset, file: Path) -> dict[str, Any]:
    graphs: Graphs = dataset.inputs
    digest = hashlib.sha256(structure_checksum(graphs.sizes, graphs.edges).encode())
    for array in (graphs.kinds, graphs.kind_features, dataset.targets):
        digest.update(array.astype("<f8").tobytes())
    target = f"{len(dataset.classes)} classes" if dataset.classes else "a real target"
    facts = {
        "checksum": digest.hexdigest(),
        "task": dataset.task,
        "classes": dataset.classes,
        "graphs": len(graphs),
        "measured": graphs.continuous,
        "summary": f"{len(graphs)} graphs of {graphs.sizes.mean():.1f} nodes on average, "
        f"{graphs.kind_features.shape[1]} node features, {target}.",
    }
    arrays = {name: getattr(graphs, name) for name in _ARRAYS}
    with atomic_write(file) as scratch, scratch.open("wb") as stream:
        np.savez(stream, facts=json.dumps(facts), targets=dataset.targets, **arrays)
    return facts
