"""Evidence from a store."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from simloss.errors import SimlossError
from simloss.locations import Locations
from simloss.report.descriptions import descriptions
from simloss.report.embeddings import embedding_map
from simloss.report.evidence import Evidence, Result, digest
from simloss.report.grid import fill
from simloss.store.store import Store

_SAMPLES = 10


def from_store(store: Store, cache: Path, locations: Locations) -> Evidence:
    results = [digest(run) for run in store.runs()]
    return Evidence(results, embedding_maps(results, store, cache), _images(results, locations))


def embedding_maps(
    results: list[Result], store: Store, cache: Path, known: dict[str, np.ndarray] | None = None
) -> dict[str, np.ndarray]:
    """t-SNE is slow, so only the runs that have a panel get it."""
    maps = {}
    for result in _shown(results, "tsne"):
        points = (known or {}).get(result.key)
        if points is None:
            points = embedding_map(result, store, cache)
        if points is not None:
            maps[result.key] = points
    return maps


def _images(results: list[Result], locations: Locations) -> dict[str, list[np.ndarray]]:
    images = {}
    for name in dict.fromkeys(result.cell.dataset for result in _shown(results, "samples")):
        from simloss.data.images.samples import sample_images

        try:
            images[name] = sample_images(name, locations, _SAMPLES) or []
        except SimlossError:  # a damaged image file is for `simloss run` to complain of
            continue
    return images


def _shown(results: list[Result], view: str) -> Iterable[Result]:
    for description in descriptions().values():
        if view in description.views:
            yield from fill(description, results).results.values()
