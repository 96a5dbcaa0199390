"""The provider of graph data sets in the TU text format, parsed once and then cached."""

import hashlib
import re
from pathlib import Path

import numpy as np

from simloss.data.cache import Arrays, cached, checksums
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.fetch import File, fetch, find, unpack
from simloss.data.graphs import graph2vec, tu
from simloss.data.graphs.collection import Graphs, structure_checksum
from simloss.data.graphs.settings import GraphSettings
from simloss.errors import ConfigError, DataError, IncompatibleError
from simloss.locations import Locations

_CACHE_VERSION = 1
_MOST_ONE_HOT_COLUMNS = 5000


def locate(config: Config, view: View, locations: Locations) -> Source:
    settings, dataset, checksum = _parsed(config, view, locations)
    graphs = dataset.inputs
    target = f"{len(dataset.classes)} classes" if dataset.classes else "a real target"
    summary = (
        f"{settings.name}: {len(graphs)} graphs of {graphs.sizes.mean():.1f} nodes and "
        f"{graphs.edges.shape[1] / 2 / len(graphs):.1f} edges on average, "
        f"{graphs.kind_features.shape[1]} node features, {target}."
    )
    remarks = () if settings.tu_name else (summary,)
    return Source(checksum, dataset.task, remarks=remarks, rows=len(graphs))


def load(config: Config, view: View, locations: Locations) -> Dataset:
    return _parsed(config, view, locations)[1]


def _parsed(config: Config, view: View, locations: Locations) -> tuple[GraphSettings, Dataset, str]:
    if view.kind != "graph":
        raise IncompatibleError(f"{config['name']} holds graphs, which need model=gin.")
    settings = GraphSettings.of(config, "dataset.")
    folders = _folders(settings, locations)
    files = [file for folder in folders for file in folder.files]
    options = [settings.node_features, settings.task, settings.target, settings.files]
    identity = [_CACHE_VERSION, [f.name for f in files], checksums(files, locations), options]
    stored = cached(locations.data / "graphs/parsed", identity, lambda: _parse(folders, settings))
    arrays = {name: np.array(stored[name]) for name in ("sizes", "edges", "kinds", "kind_features")}
    graphs = Graphs(**arrays, continuous=int(stored["continuous"]))
    for part, (start, stop) in settings.parts.items():
        if not 0 <= start < stop <= len(graphs):
            raise ConfigError(f"dataset.parts.{part} must lie within the {len(graphs)} graphs.")
    parts = {name: np.arange(*span) for name, span in settings.parts.items()}
    vectors = None
    if view.similarity_features:
        vectors = graph2vec.vectors(graphs, settings.graph2vec, locations)
    task, classes = stored["task"].item(), stored["classes"].tolist()
    dataset = Dataset(graphs, np.array(stored["targets"]), task, classes, vectors, parts or None)
    return settings, dataset, stored["checksum"].item()


def _folders(settings: GraphSettings, locations: Locations) -> list[tu.Folder]:
    """A user's folder, a local copy, or the downloads whose graphs make up the set."""
    name, files = settings.tu_name or settings.name, settings.files
    if root := settings.path:
        if not root.is_dir():
            raise DataError(f"dataset.path must be a folder of TU text files; {root} is not.")
        return [tu.Folder.find(root, name)]
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise ConfigError(
            f"'{name}' is not the name of a TU data set, such as MUTAG. "
            "A folder of your own goes in dataset.path."
        )

    def named(file: File) -> File:
        return File.model_validate_json(file.model_dump_json().replace("{name}", name))

    def opened(archive: Path, prefix: str | None, index: File | None) -> tu.Folder:
        listed = fetch(index, locations) if index else None
        return tu.Folder.find(unpack(archive, locations), prefix or name, listed)

    if files.local and (copy := find(named(files.local), locations)):
        return [opened(copy, name, None)]
    if not files.official:
        raise ConfigError(f"{name} needs dataset.path, or files to download.")
    return [opened(fetch(named(f), locations), f.tu_name, f.index) for f in files.official]


def _parse(folders: list[tu.Folder], settings: GraphSettings) -> Arrays:
    tables = tu.joined([tu.read(folder, settings) for folder in folders])
    structure, files = structure_checksum(tables.sizes, tables.edges), settings.files
    # No hash of the official archives is known, so it is their graphs that are checked.
    if not settings.path and files.structure_sha256 not in (None, structure):
        remedy = f", or put a copy at {files.local.path} in the data folder" if files.local else ""
        raise DataError(
            f"The downloaded graphs are not those of {settings.name}. Delete the download and try "
            f"again{remedy}."
        )
    # The features are attributes, then one-hot labels, or else a one-hot degree or a constant.
    labels, attributes, targets = tables.node_labels, tables.node_attributes, tables.targets
    if not labels.size and not attributes.size:
        degrees = np.bincount(tables.edges[0], minlength=len(labels))[:, None]
        labels = np.zeros_like(degrees) if settings.node_features == "constant" else degrees
    nodes = np.hstack([attributes, labels])
    _, first, kinds = np.unique(nodes, axis=0, return_index=True, return_inverse=True)
    features = np.hstack([attributes[first], *map(_one_hot, labels[first].T)])
    classes = []
    if tables.task == "classification":
        values, targets = np.unique(targets, return_inverse=True)
        if len(classes := [str(int(value)) for value in values]) < 2:
            raise DataError(f"Every graph has the label {classes[0]}; two classes are needed.")
    content = b"".join(array.astype("<f8").tobytes() for array in (kinds, features, targets))
    graphs = Graphs(tables.sizes, tables.edges, kinds.ravel(), features, attributes.shape[1])
    checksum = hashlib.sha256(structure.encode() + content).hexdigest()
    about = {"task": tables.task, "classes": classes, "checksum": checksum}
    return {**vars(graphs), "targets": targets, **about}


def _one_hot(column: np.ndarray) -> np.ndarray:
    values = np.unique(column)
    if len(values) > _MOST_ONE_HOT_COLUMNS:
        raise DataError(
            f"The nodes have {len(values)} different labels, too many to encode one-hot. "
            "Set dataset.node_features to attributes, degree or constant."
        )
    return (column[:, None] == values).astype(np.float32)
