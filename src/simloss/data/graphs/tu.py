"""Reading and checking the text format of the TU collection (Morris et al., 2020).

Only `<prefix>_*.txt` files are opened: torch-geometric's `processed/` files are pickles. Its
`read_tu_data` will not do: it rounds targets and attributes to float32, takes malformed folders
without a word, and would load torch while a sweep is planned.
"""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simloss.config.spec import Task
from simloss.data.graphs.collection import ranges, starts_of
from simloss.data.graphs.settings import GraphSettings
from simloss.errors import ConfigError, DataError, suggest

_PARTS = "A graph_indicator graph_labels graph_attributes node_labels node_attributes".split()  # noqa: SIM905


@dataclass(frozen=True)
class Tables:
    """What was read from a folder, with nodes numbered from 0."""

    sizes: np.ndarray  # (graphs,)
    edges: np.ndarray  # (2, edges) both directions, sorted, without repeats or loops
    node_labels: np.ndarray  # (nodes, columns); no columns where absent or not asked for
    node_attributes: np.ndarray  # (nodes, columns); likewise
    targets: np.ndarray  # (graphs,)
    task: Task


@dataclass(frozen=True)
class Folder:
    path: Path
    prefix: str
    index: Path | None = None  # lists the graphs to take

    @classmethod
    def find(cls, root: Path, prefix: str, index: Path | None = None) -> "Folder":
        """Accept the files' own folder, the collection's zip layout and torch-geometric's."""
        for place in (root, root / "raw", root / prefix, root / prefix / "raw"):
            folder = cls(place, prefix, index)
            if folder.has("A") or folder.has("graph_indicator"):
                return folder
        ending = "_graph_indicator.txt"
        files = (file for depth in ("", "*/", "*/raw/") for file in root.glob(f"{depth}*{ending}"))
        others = {file.name.removesuffix(ending) for file in files} - {prefix}
        hint = (
            f"Set dataset.name. {suggest(prefix, others)}" if others else "See docs/your-data.md."
        )
        raise DataError(f"{root} holds no {prefix}_A.txt or {prefix}{ending}. {hint}")

    def file(self, part: str) -> Path:
        return self.path / f"{self.prefix}_{part}.txt"

    def has(self, part: str) -> bool:
        return self.file(part).is_file()

    @property
    def files(self) -> list[Path]:
        """The files that can affect what is read."""
        return [file for file in (*map(self.file, _PARTS), self.index) if file and file.is_file()]

    def numbers(self, part: str, kind: type, *, columns: int | None = None) -> np.ndarray:
        file = self.file(part)
        if not self.has(part):
            raise DataError(f"{file} is missing. Add it; docs/your-data.md describes the format.")
        try:
            with file.open(encoding="utf-8-sig") as lines, warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*contained no data")
                filled = filter(str.strip, lines)
                table: np.ndarray = np.loadtxt(filled, dtype=kind, delimiter=",", ndmin=2)
        except ValueError as error:
            cause = str(error).partition("; use")[0].rstrip(".")[:150]
            what = "whole numbers" if kind is int else "numbers"
            raise DataError(
                f"{file} must hold comma-separated {what}, equally many a line: {cause}."
            ) from error
        if not len(table):
            return table.reshape(0, columns or 1)
        if columns is not None and table.shape[1] != columns:
            raise DataError(f"{file} has {table.shape[1]} numbers a line and needs {columns}.")
        finite = np.isfinite(table).all(axis=1)
        if not finite.all():
            raise DataError(f"{file}, line {finite.argmin() + 1}: replace the NaN or infinity.")
        return table


def read(folder: Folder, settings: GraphSettings) -> Tables:
    node_features: str = settings.node_features
    graph_of = _graph_of_node(folder)
    targets, task = _targets(folder, settings.task, settings.target)
    sizes = _sizes(folder, graph_of, len(targets))
    if node_features == "auto":
        node_features = "labels" if folder.has("node_labels") else "attributes"
        node_features = node_features if folder.has(f"node_{node_features}") else "degree"

    def per_node(name: str, kind: type) -> np.ndarray:
        if node_features not in (name, "both"):
            return np.empty((len(graph_of), 0), kind)
        file = folder.file(f"node_{name}")
        if not file.is_file():
            raise DataError(f"{file} is missing. Add it, or set dataset.node_features=auto.")
        table = folder.numbers(f"node_{name}", kind)
        if len(table) != len(graph_of):
            raise DataError(f"{file} has {len(table)} lines and needs one a node: {len(graph_of)}.")
        return table

    edges = _edges(folder, graph_of)
    labels, attributes = per_node("labels", int), per_node("attributes", float)
    if folder.index is None:
        return Tables(sizes, edges, labels, attributes, targets, task)
    try:
        rows = np.array(folder.index.read_text().split(","), dtype=int)
        firsts, sizes = starts_of(sizes)[rows], sizes[rows]
    except (ValueError, IndexError) as error:
        raise DataError(f"{folder.index} is no list of graphs. Delete it and run again.") from error
    begin, end = np.searchsorted(edges[0], [firsts, firsts + sizes])
    edges = edges[:, ranges(begin, end - begin)] + np.repeat(starts_of(sizes) - firsts, end - begin)
    nodes = ranges(firsts, sizes)
    return Tables(sizes, edges, labels[nodes], attributes[nodes], targets[rows], task)


def joined(parts: list[Tables]) -> Tables:
    firsts = starts_of(np.array([part.sizes.sum() for part in parts]))
    return Tables(
        sizes=np.concatenate([part.sizes for part in parts]),
        edges=np.hstack([part.edges + first for part, first in zip(parts, firsts, strict=True)]),
        node_labels=np.vstack([part.node_labels for part in parts]),
        node_attributes=np.vstack([part.node_attributes for part in parts]),
        targets=np.concatenate([part.targets for part in parts]),
        task=parts[0].task,
    )


def _graph_of_node(folder: Folder) -> np.ndarray:
    """Each node's graph, from 0."""
    file = folder.file("graph_indicator")
    graph_of = folder.numbers("graph_indicator", int, columns=1)[:, 0] - 1
    if not len(graph_of):
        raise DataError(f"{file} is empty, so the graphs have no nodes. It needs a line a node.")
    if graph_of.min() < 0:
        raise DataError(f"{file}, line {graph_of.argmin() + 1}: graphs must be numbered from 1.")
    falls = np.flatnonzero(np.diff(graph_of) < 0)
    if len(falls):
        raise DataError(f"{file}, line {falls[0] + 2}: list the nodes in their graphs' order.")
    return graph_of


def _sizes(folder: Folder, graph_of: np.ndarray, graphs: int) -> np.ndarray:
    file = folder.file("graph_indicator")
    if graph_of[-1] >= graphs:
        raise DataError(
            f"{file} names graph {graph_of[-1] + 1}, but only {graphs} graphs have a target. "
            "Give each graph one line in the file of targets."
        )
    sizes = np.bincount(graph_of, minlength=graphs)
    if not sizes.all():
        raise DataError(
            f"Graph {sizes.argmin() + 1} of {graphs} has no nodes in {file}. "
            "Give it a node, or remove its target and renumber the later graphs."
        )
    return sizes


def _edges(folder: Folder, graph_of: np.ndarray) -> np.ndarray:
    file, nodes = folder.file("A"), len(graph_of)
    pairs = folder.numbers("A", int, columns=2) - 1
    outside = ((pairs < 0) | (pairs >= nodes)).any(axis=1)
    if outside.any():
        raise DataError(f"{file}, line {outside.argmax() + 1}: nodes are numbered 1 to {nodes}.")
    across = graph_of[pairs[:, 0]] != graph_of[pairs[:, 1]]
    if across.any():
        raise DataError(
            f"{file}, line {across.argmax() + 1}: this edge joins two different graphs. "
            "Number the nodes through the whole data set, not within each graph."
        )
    one, other = pairs[pairs[:, 0] != pairs[:, 1]].T
    codes = np.sort(np.concatenate([one * nodes + other, other * nodes + one]))
    return np.stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], nodes))


def _targets(folder: Folder, task: Task | None, column: int | None) -> tuple[np.ndarray, Task]:
    if not folder.has("graph_labels") and not folder.has("graph_attributes"):
        raise DataError(
            f"{folder.path} holds no targets. Add {folder.file('graph_labels').name} for classes "
            f"or {folder.file('graph_attributes').name} for real values."
        )
    task = task or ("classification" if folder.has("graph_labels") else "regression")
    parts = ["graph_labels", "graph_attributes"][:: 1 if task == "classification" else -1]
    part = next(filter(folder.has, parts))
    file, table = folder.file(part), folder.numbers(part, float)
    width = table.shape[1]
    if column is None and width == 1:
        column = 0
    if column is None or not 0 <= column < width:
        raise ConfigError(f"Set dataset.target to a column of {file}, from 0 to {width - 1}.")
    values = table[:, column]
    if task == "classification" and (values % 1).any():
        raise DataError(f"{file} holds fractions, not classes. Set dataset.task=regression.")
    return values, task
