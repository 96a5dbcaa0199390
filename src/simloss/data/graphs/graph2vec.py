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
_LEARNING_RATE = 0.025
_DOWN_SAMPLING = 1e-4


class Graph2VecSettings(Settings):
    """The defaults are karateclub's."""

    backend: Literal["gensim", "karateclub"] = "gensim"
    dimensions: PositiveInt = 128
    wl_iterations: PositiveInt = 2
    epochs: PositiveInt = 10
    min_count: PositiveInt = 5
    seed: NonNegativeInt = 42


def vectors(graphs: Graphs, settings: Graph2VecSettings, locations: Locations) -> np.ndarray:
    identity = [_CACHE_VERSION, structure_checksum(graphs.sizes, graphs.edges), dict(settings)]
    folder = locations.data / "graphs/graph2vec"
    return np.array(
        cached(folder, identity, lambda: {"vectors": _fit(graphs, settings)})["vectors"]
    )


def _fit(graphs: Graphs, settings: Graph2VecSettings) -> np.ndarray:
    """(graphs, dimensions) float32 vectors, the same in every process."""
    if np.bincount(graphs.degrees).max() < settings.min_count:  # degrees are the commonest words
        raise DataError(
            f"No subtree occurs {settings.min_count} times in these graphs, so Graph2Vec has "
            "nothing to learn from. Set dataset.graph2vec.min_count=1."
        )
    networkx = require("networkx", extra="graphs")
    corpus = []
    for size, edges in zip(graphs.sizes, graphs.split_edges(), strict=True):
        graph = networkx.empty_graph(int(size))  # first the nodes, or isolated ones would be lost
        graph.add_edges_from(edges.T.tolist())
        corpus.append(graph)
    # TU files are often sorted by class, and a vector depends on its place in the corpus.
    order = np.random.default_rng(settings.seed).permutation(len(corpus))
    backend = _with_gensim if settings.backend == "gensim" else _with_karateclub
    fitted = backend([corpus[index] for index in order], settings)
    return fitted[np.argsort(order)].astype(np.float32)


def _subtrees(graph: Any, iterations: int) -> list[str]:
    """Node by node: the degree, then the Weisfeiler-Lehman hash at each depth."""
    networkx = require("networkx", extra="graphs")
    # networkx joins labels without a separator, so they must be equally long.
    degrees = {node: f"{degree:010}" for node, degree in graph.degree}
    networkx.set_node_attributes(graph, degrees, "degree")
    hashes = networkx.weisfeiler_lehman_subgraph_hashes(
        graph, node_attr="degree", iterations=iterations
    )
    return [word for node in graph for word in (degrees[node], *hashes[node])]


def _with_gensim(corpus: list[Any], settings: Graph2VecSettings) -> np.ndarray:
    doc2vec = require("gensim.models.doc2vec", extra="graphs")
    documents = [
        doc2vec.TaggedDocument(_subtrees(graph, settings.wl_iterations), [number])
        for number, graph in enumerate(corpus)
    ]
    model = doc2vec.Doc2Vec(
        documents,
        dm=0,  # distributed bag of words
        vector_size=settings.dimensions,
        epochs=settings.epochs,
        min_count=settings.min_count,
        alpha=_LEARNING_RATE,
        sample=_DOWN_SAMPLING,
        seed=settings.seed,
        workers=1,  # more would race
    )
    return model.dv.vectors


def _with_karateclub(corpus: list[Any], settings: Graph2VecSettings) -> np.ndarray:
    try:
        from karateclub import Graph2Vec
    except ImportError as error:
        raise SimlossError(
            f"karateclub cannot be imported ({error}). Run make install-karateclub, "
            "or set dataset.graph2vec.backend=gensim."
        ) from error
    model = Graph2Vec(
        **settings.model_dump(exclude={"backend"}),
        learning_rate=_LEARNING_RATE,
        down_sampling=_DOWN_SAMPLING,
        workers=1,
    )
    model.fit(corpus)
    return model.get_embedding()
