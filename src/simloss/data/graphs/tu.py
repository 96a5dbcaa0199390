"""Reading and checking the text format of the TU collection (Morris et al., 2020).

Only `<name>_*.txt` files are opened: torch-geometric's `processed/` files are pickles. Its
`read_tu_data` will not do: it rounds targets and attributes to float32, takes malformed folders
without a word, and would load torch while a sweep is planned.
"""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from simloss.config.spec import Task
from simloss.data.graphs.collection import Graphs, ranges, starts_of
from simloss.data.limits import check_cells
from simloss.data.settings import WithoutSplitColumns
from simloss.errors import ConfigError, DataError

_TARGETS = ["graph_labels", "graph_attributes"]
_PARTS = ["A", "graph_indicator", *_TARGETS, "node_labels", "node_attributes"]


class Options(WithoutSplitColumns):
    node_features: Literal["auto", "labels", "attributes", "both", "degree", "constant"] = "auto"
    task: Task | None = None
    target: int | None = None  # a column, from 0


def find_files(root: Path, name: str) -> dict[str, Path]:
    """In the folder itself, or where the collection's zips and torch-geometric put them."""
    for place in (root, root / "raw", root / name, root / name / "raw"):
        files = {part: file for part in _PARTS if (file := place / f"{name}_{part}.txt").is_file()}
        if {"A", "graph_indicator"} <= set(files) and set(_TARGETS) & set(files):
            return files
    raise DataError(
        f"{root} needs {name}_A.txt, {name}_graph_indicator.txt, and {name}_graph_labels.txt or "
        f"{name}_graph_attributes.txt. Check dataset.path and dataset.name."
    )


def read(folders: list[dict[str, Path]], options: Options) -> tuple[Graphs, np.ndarray, Task]:
    """The graphs and targets of all the folders, one after another."""
    task = options.task or ("classification" if "graph_labels" in folders[0] else "regression")
    tables = zip(*(_tables(files, task, options) for files in folders), strict=True)
    sizes, edge_counts, pairs, labels, attributes, targets = map(np.concatenate, tables)
    edges = np.ascontiguousarray(pairs.T + np.repeat(starts_of(sizes), edge_counts))
    # The features are attributes, then one-hot labels, or else a one-hot degree or a constant.
    if not labels.size and not attributes.size:
        degrees = np.bincount(edges[0], minlength=len(labels))[:, None]
        labels = np.zeros_like(degrees) if options.node_features == "constant" else degrees
    nodes = np.hstack([attributes, labels])
    _, first, kinds = np.unique(nodes, axis=0, return_index=True, return_inverse=True)
    features = [attributes[first]]
    for column in labels[first].T:
        values = np.unique(column)
        check_cells(len(first) * len(values), "The table of one-hot node labels")
        features.append((column[:, None] == values).astype(np.float32))
    graphs = Graphs(sizes, edges, kinds.ravel(), np.hstack(features), attributes.shape[1])
    return graphs, targets, task


def _tables(files: dict[str, Path], task: Task, options: Options) -> tuple[np.ndarray, ...]:
    """Nodes and edges a graph, edges (numbered within it), node labels and attributes, targets."""
    graph_of = _numbers(files["graph_indicator"], int, columns=1)[:, 0] - 1
    in_order = np.isin(np.diff(graph_of, prepend=-1), [0, 1]) & (graph_of >= 0)
    _require(in_order, files["graph_indicator"], "number the graphs from 1, and skip none")
    sizes, edges = np.bincount(graph_of), _edges(files["A"], graph_of)
    counts = np.bincount(graph_of[edges[:, 0]], minlength=len(sizes))
    edges -= np.repeat(starts_of(sizes), counts)[:, None]

    present = [files[part] for part in _TARGETS if part in files]
    targets = _numbers(present[0 if task == "classification" else -1], float, rows=len(sizes))
    column = 0 if options.target is None and targets.shape[1] == 1 else options.target
    if column not in range(targets.shape[1]):
        raise ConfigError(f"Set dataset.target to a column, from 0 to {targets.shape[1] - 1}.")

    wanted: str = options.node_features
    if wanted == "auto":
        wanted = next((n for n in ("labels", "attributes") if f"node_{n}" in files), "degree")

    def per_node(name: str, kind: type) -> np.ndarray:
        if wanted not in (name, "both"):
            return np.empty((len(graph_of), 0), kind)
        if f"node_{name}" not in files:
            raise DataError(f"The graphs have no node {name}. Set dataset.node_features=auto.")
        return _numbers(files[f"node_{name}"], kind, rows=len(graph_of))

    rows = _numbers(files["index"], int).ravel() if "index" in files else np.arange(len(sizes))
    nodes, links = (ranges(starts_of(each)[rows], each[rows]) for each in (sizes, counts))
    labels, attributes = per_node("labels", int)[nodes], per_node("attributes", float)[nodes]
    return sizes[rows], counts[rows], edges[links], labels, attributes, targets[rows, column]


def _edges(file: Path, graph_of: np.ndarray) -> np.ndarray:
    """(edges, 2) in both directions, sorted, without repeats or loops."""
    pairs, nodes = _numbers(file, int, columns=2) - 1, len(graph_of)
    _require(((pairs >= 0) & (pairs < nodes)).all(axis=1), file, f"number the nodes 1 to {nodes}")
    within = graph_of[pairs[:, 0]] == graph_of[pairs[:, 1]]
    _require(within, file, "this edge joins two graphs; number the nodes through the whole set")
    one, other = pairs[pairs[:, 0] != pairs[:, 1]].T
    codes = np.sort(np.concatenate([one * nodes + other, other * nodes + one]))
    return np.column_stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], nodes))


def _numbers(file: Path, kind: type, rows: int | None = None, columns: int = 0) -> np.ndarray:
    lines = list(filter(str.strip, file.read_text("utf-8-sig", "replace").splitlines()))
    try:
        table: Any = np.loadtxt(lines, kind, delimiter=",", ndmin=2) if lines else np.empty(0, kind)
        table = table.reshape(len(lines), columns or table.shape[-1])
    except ValueError as error:
        raise DataError(f"{file} is not in the TU format: {str(error)[:150]}") from error
    if rows not in (None, len(table)):
        raise DataError(f"{file} has {len(table)} lines, and needs {rows}.")
    _require(np.isfinite(table).all(axis=1), file, "replace the NaN or infinity")
    return table


def _require(holds: np.ndarray, file: Path, advice: str) -> None:
    if not holds.all():
        raise DataError(f"{file}, line {holds.argmin() + 1}: {advice}.")
