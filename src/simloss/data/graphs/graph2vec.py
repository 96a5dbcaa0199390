"""Graph2Vec (Narayanan et al., 2017): a graph is a document of its rooted subtrees.

It sees the bare graphs alone: no target, node feature or split.
"""

from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from simloss.data.cache import cached
from simloss.data.graphs.collection import Graphs, structure_checksum
from simloss.data.settings import Settings
from simloss.errors import DataError, SimlossError, require
from simloss.locations import Locations

_CACHE_VERSION = 1


class Options(Settings):
    """The defaults are karateclub's."""

    backend: Literal["gensim", "karateclub"] = "gensim"
    dimensions: PositiveInt = 128
    wl_iterations: PositiveInt = 2
    epochs: PositiveInt = 10
    min_count: PositiveInt = 5
    seed: NonNegativeInt = 42


def vectors(graphs: Graphs, options: Options, locations: Locations) -> np.ndarray:
    """(graphs, dimensions) float32 vectors, the same in every process."""
    identity = [_CACHE_VERSION, structure_checksum(graphs.sizes, graphs.edges), dict(options)]
    folder = locations.data / "graphs/graph2vec"
    return np.array(cached(folder, identity, lambda: {"vectors": _fit(graphs, options)})["vectors"])


def _fit(graphs: Graphs, options: Options) -> np.ndarray:
    if np.bincount(graphs.degrees).max() < options.min_count:  # degrees are the commonest words
        raise DataError("Graph2Vec finds too few subtrees. Set dataset.graph2vec.min_count=1.")
    networkx, corpus = require("networkx", extra="graphs"), []
    for size, edges in zip(graphs.sizes, graphs.split_edges(), strict=True):
        graph = networkx.empty_graph(int(size))  # first the nodes, or isolated ones would be lost
        graph.add_edges_from(edges.T.tolist())
        corpus.append(graph)
    # TU files are often sorted by class, and a vector depends on its place in the corpus.
    order = np.random.default_rng(options.seed).permutation(len(corpus))
    backend = _with_gensim if options.backend == "gensim" else _with_karateclub
    fitted = backend([corpus[index] for index in order], options)
    return fitted[np.argsort(order)].astype(np.float32)


def _subtrees(graph: Any, iterations: int) -> list[str]:
    """Node by node: the degree, then the Weisfeiler-Lehman hash at each depth."""
    import networkx

    # networkx joins labels without a separator, so they must be equally long.
    degrees = {node: f"{degree:010}" for node, degree in graph.degree}
    networkx.set_node_attributes(graph, degrees, "degree")
    hashes = networkx.weisfeiler_lehman_subgraph_hashes(graph, None, "degree", iterations)
    return [word for node in graph for word in (degrees[node], *hashes[node])]


def _with_gensim(corpus: list[Any], options: Options) -> np.ndarray:
    doc2vec = require("gensim.models.doc2vec", extra="graphs")
    words = (_subtrees(graph, options.wl_iterations) for graph in corpus)
    model = doc2vec.Doc2Vec(
        [doc2vec.TaggedDocument(document, [number]) for number, document in enumerate(words)],
        dm=0,  # distributed bag of words
        vector_size=options.dimensions,
        sample=1e-4,  # karateclub's; the two libraries' learning rates agree
        workers=1,  # more would race
        **options.model_dump(include={"epochs", "min_count", "seed"}),
    )
    return model.dv.vectors


def _with_karateclub(corpus: list[Any], options: Options) -> np.ndarray:
    try:
        from karateclub import Graph2Vec
    except ImportError as error:
        raise SimlossError(f"{error}. Run make install-karateclub.") from error
    model = Graph2Vec(**options.model_dump(exclude={"backend"}), workers=1)
    model.fit(corpus)
    return model.get_embedding()
