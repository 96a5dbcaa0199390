"""A data set's graphs, collated once into one large disconnected graph."""

import hashlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Graphs:
    """Simple undirected graphs, whose nodes are numbered from 0 through the whole collection."""

    sizes: np.ndarray  # (graphs,) how many nodes each has
    edges: np.ndarray  # (2, edges) both directions, sorted
    kinds: np.ndarray  # (nodes,) each node's row of `kind_features`
    kind_features: np.ndarray  # (kinds, features) the distinct feature vectors
    continuous: int = 0  # this many leading features are measurements; the rest are one-hot

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def graph_of_node(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def degrees(self) -> np.ndarray:
        return np.bincount(self.edges[0], minlength=len(self.kinds))

    def split_edges(self) -> list[np.ndarray]:
        """Each graph's (2, edges), with its nodes numbered from 0."""
        firsts = starts_of(self.sizes)
        pieces = np.split(self.edges, np.searchsorted(self.edges[0], firsts[1:]), axis=1)
        return [piece - first for piece, first in zip(pieces, firsts, strict=True)]

    def refined(self, colours: np.ndarray) -> np.ndarray:
        """One round of 1-WL: new colours, which rise from 0 with their first nodes."""
        # A sum of random 64-bit codes, which may wrap round, identifies a multiset of colours.
        random = np.random.default_rng(0)
        own, as_neighbour = random.integers(2**64, size=(2, colours.max() + 1), dtype=np.uint64)
        running = np.append(np.uint64(0), np.cumsum(as_neighbour[colours[self.edges[1]]]))
        codes = own[colours] + np.diff(running[np.append(0, np.cumsum(self.degrees))])
        _, first, finer = np.unique(codes, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(first))[finer]


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where each piece begins when pieces of these lengths are laid end to end."""
    return np.cumsum(lengths) - lengths


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """arange(start, start + length) for each pair, end to end."""
    return np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())


def structure_checksum(sizes: np.ndarray, edges: np.ndarray) -> str:
    """The SHA-256 of the bare graphs, without features or targets."""
    numbers = np.concatenate([[len(sizes)], sizes, edges.ravel()])
    return hashlib.sha256(numbers.astype("<i8").tobytes()).hexdigest()
