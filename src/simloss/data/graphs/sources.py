"""Finding a graph data set's text files: a user's folder, a local copy or a download."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from simloss.data.cache import checksum
from simloss.data.fetch import File, fetch, find, unpack
from simloss.data.graphs import tu
from simloss.data.graphs.collection import ranges, starts_of, structure_checksum
from simloss.data.graphs.settings import GraphSettings
from simloss.errors import ConfigError, DataError
from simloss.locations import Locations


@dataclass(frozen=True)
class Piece:
    """A TU folder, or those of its graphs that an index file lists."""

    folder: tu.Folder
    index: Path | None = None

    def checksums(self, locations: Locations) -> dict[str, str]:
        files = self.folder.files | ({"index": self.index} if self.index else {})
        return {part: checksum(file, locations) for part, file in files.items()}


def find_pieces(settings: GraphSettings, locations: Locations) -> list[Piece]:
    name = settings.tu_name or settings.name
    if root := settings.path:
        if not root.is_dir():
            raise DataError(f"dataset.path must be a folder of TU text files; {root} is not.")
        return [Piece(tu.Folder.find(root, name))]
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise ConfigError(
            f"'{name}' is not the name of a TU data set, such as MUTAG. "
            "A folder of your own goes in dataset.path."
        )

    def opened(archive: Path, prefix: str) -> tu.Folder:
        return tu.Folder.find(unpack(archive, locations), prefix)

    files = settings.files
    if files.local and (copy := find(_named(files.local, name), locations)):
        return [Piece(opened(copy, name))]
    if not files.official:
        raise ConfigError(f"{name} needs dataset.path, or files to download.")
    pieces = []
    for official in files.official:
        prefix = official.tu_name or name
        folder = opened(fetch(_named(official, prefix), locations), prefix)
        index = fetch(official.index, locations) if official.index else None
        pieces.append(Piece(folder, index))
    return pieces


def read_pieces(pieces: list[Piece], settings: GraphSettings, locations: Locations) -> tu.Tables:
    """The pieces' graphs one after another, checked against the data set's known structure."""
    parts = []
    for piece in pieces:
        tables = tu.read(piece.folder, settings)
        parts.append(_take(tables, piece.index) if piece.index else tables)
    whole = _join(parts)
    # No hash of the official archives is known, so it is their graphs that are checked.
    files = settings.files
    expected = None if settings.path else files.structure_sha256
    if expected and structure_checksum(whole.sizes, whole.edges) != expected:
        remedy = f", or put a copy at {locations.data / files.local.path}" if files.local else ""
        raise DataError(
            f"The downloaded graphs are not those of {settings.name}. Delete the download and try "
            f"again{remedy}."
        )
    return whole


def _named(file: File, name: str) -> File:
    return File.model_validate_json(file.model_dump_json(by_alias=True).replace("{name}", name))


def _take(tables: tu.Tables, index: Path) -> tu.Tables:
    try:
        rows = np.array(index.read_text().split(","), dtype=int)
        sizes = tables.sizes[rows]
    except (ValueError, IndexError) as error:
        raise DataError(f"{index} is no list of graphs. Delete it and run again.") from error
    firsts = starts_of(tables.sizes)[rows]
    begin, end = np.searchsorted(tables.edges[0], [firsts, firsts + sizes])
    renumbering = np.repeat(starts_of(sizes) - firsts, end - begin)
    nodes = ranges(firsts, sizes)
    return replace(
        tables,
        sizes=sizes,
        edges=tables.edges[:, ranges(begin, end - begin)] + renumbering,
        node_labels=tables.node_labels[nodes],
        node_attributes=tables.node_attributes[nodes],
        targets=tables.targets[rows],
    )


def _join(parts: list[tu.Tables]) -> tu.Tables:
    firsts = starts_of(np.array([part.sizes.sum() for part in parts]))
    return tu.Tables(
        sizes=np.concatenate([part.sizes for part in parts]),
        edges=np.hstack([part.edges + first for part, first in zip(parts, firsts, strict=True)]),
        node_labels=np.vstack([part.node_labels for part in parts]),
        node_attributes=np.vstack([part.node_attributes for part in parts]),
        targets=np.concatenate([part.targets for part in parts]),
        task=parts[0].task,
    )
