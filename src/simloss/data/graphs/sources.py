"""Finding a graph data set's text files: a user's folder, a local copy or a download."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from simloss.data.fetch import checksum, fetch, find, unpack
from simloss.data.graphs import tu
from simloss.data.graphs.collection import ranges, starts_of, structure_checksum
from simloss.errors import ConfigError, DataError
from simloss.locations import Locations


@dataclass(frozen=True)
class Piece:
    """A TU folder, or those of its graphs that an index file lists."""

    folder: tu.Folder
    index: Path | None = None

    def checksums(self, locations: Locations) -> dict[str, str]:
        files = self.folder.files | ({"index": self.index} if self.index else {})
        try:
            return {part: checksum(file, locations) for part, file in files.items()}
        except OSError as error:
            raise DataError(f"{error.filename} cannot be read: {error.strerror}.") from error


def find_pieces(config: dict[str, Any], locations: Locations) -> list[Piece]:
    name = str(config.get("tu_name") or config["name"])
    if config.get("path"):
        root = Path(config["path"]).expanduser()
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

    files = config["files"]
    if copy := find(_named(files["copy"], name), locations):
        return [Piece(opened(copy, name))]
    pieces = []
    for official in files["official"]:
        prefix = official.get("tu_name", name)
        folder = opened(fetch(_named(official, prefix), locations), prefix)
        index = fetch(official["index"], locations) if "index" in official else None
        pieces.append(Piece(folder, index))
    return pieces


def read_pieces(pieces: list[Piece], config: dict[str, Any], locations: Locations) -> tu.Tables:
    """The pieces' graphs one after another, checked against the data set's known structure."""
    parts = []
    for piece in pieces:
        tables = tu.read(
            piece.folder,
            node_features=config.get("node_features", "auto"),
            task=config.get("task"),
            target=config.get("target"),
        )
        parts.append(_take(tables, piece.index) if piece.index else tables)
    whole = _join(parts)
    # No hash of the official archives is known, so it is their graphs that are checked.
    expected = None if config.get("path") else config["files"].get("structure_sha256")
    if expected and structure_checksum(whole.sizes, whole.edges) != expected:
        raise DataError(
            f"The downloaded graphs are not those of {config['name']}. Delete the download and try "
            f"again, or put a copy at {locations.data / config['files']['copy']['path']}."
        )
    return whole


def _named(file: dict[str, Any], name: str) -> dict[str, Any]:
    sources = [{"url": source["url"].replace("{name}", name)} for source in file.get("sources", [])]
    return file | {"path": file["path"].replace("{name}", name), "sources": sources}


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
