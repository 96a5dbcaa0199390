"""The provider of graph data sets in the TU text format, parsed once and then cached."""

import hashlib

import numpy as np

from simloss.data.cache import Arrays, cached
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.graphs import graph2vec
from simloss.data.graphs.collection import Graphs, structure_checksum
from simloss.data.graphs.encoding import encode
from simloss.data.graphs.settings import GraphSettings
from simloss.data.graphs.sources import find_pieces, read_pieces
from simloss.errors import ConfigError, IncompatibleError
from simloss.locations import Locations

_CACHE_VERSION = 1
_ARRAYS = ("sizes", "edges", "kinds", "kind_features")


def locate(config: Config, view: View, locations: Locations) -> Source:
    settings, stored = _prepare(config, view, locations)
    remarks = () if settings.tu_name else (f"{settings.name}: {stored['summary']}",)
    checksum, task = stored["checksum"].item(), stored["task"].item()
    return Source(checksum, task, remarks=remarks, rows=len(stored["sizes"]))


def load(config: Config, view: View, locations: Locations) -> Dataset:
    settings, stored = _prepare(config, view, locations)
    graphs = Graphs(
        **{name: stored[name] for name in _ARRAYS}, continuous=int(stored["continuous"])
    )
    vectors = None
    if view.similarity_features:
        vectors = graph2vec.cached_vectors(graphs, settings.graph2vec, locations)
    parts = {name: np.arange(*span) for name, span in settings.parts.items()}
    task, classes = stored["task"].item(), stored["classes"].tolist()
    return Dataset(graphs, stored["targets"], task, classes, vectors, parts or None)


def _prepare(config: Config, view: View, locations: Locations) -> tuple[GraphSettings, Arrays]:
    if view.kind != "graph":
        raise IncompatibleError(f"{config['name']} holds graphs, which need model=gin.")
    settings = GraphSettings.of(config, "dataset.")
    pieces = find_pieces(settings, locations)
    identity = [
        _CACHE_VERSION,
        [piece.checksums(locations) for piece in pieces],
        [settings.node_features, settings.task, settings.target, settings.files.structure_sha256],
    ]

    def parse() -> Arrays:
        tables = read_pieces(pieces, settings, locations)
        return _arrays(encode(tables, constant=settings.node_features == "constant"))

    stored = cached(locations.data / "graphs" / "parsed", identity, parse)
    count = len(stored["sizes"])
    for part, (start, stop) in settings.parts.items():
        if not 0 <= start < stop <= count:
            raise ConfigError(f"dataset.parts.{part} must lie within the {count} graphs.")
    return settings, stored


def _arrays(dataset: Dataset) -> Arrays:
    graphs: Graphs = dataset.inputs
    digest = hashlib.sha256(structure_checksum(graphs.sizes, graphs.edges).encode())
    for array in (graphs.kinds, graphs.kind_features, dataset.targets):
        digest.update(array.astype("<f8").tobytes())
    target = f"{len(dataset.classes)} classes" if dataset.classes else "a real target"
    return {
        **{name: getattr(graphs, name) for name in (*_ARRAYS, "continuous")},
        **{name: getattr(dataset, name) for name in ("targets", "task", "classes")},
        "checksum": digest.hexdigest(),
        "summary": f"{len(graphs)} graphs of {graphs.sizes.mean():.1f} nodes and "
        f"{graphs.edges.shape[1] / 2 / len(graphs):.1f} edges on average, "
        f"{graphs.kind_features.shape[1]} node features, {target}.",
    }
