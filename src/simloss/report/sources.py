"""Evidence from a store."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from simloss.errors import SimlossError
from simloss.locations import Locations
from simloss.report.descriptions import Description
from simloss.report.embeddings import embedding_map
from simloss.report.evidence import Evidence, Result, data_variant, digest, parse_variant
from simloss.report.grid import fill
from simloss.store.run import Run
from simloss.store.store import Store

_SAMPLES = 10


def from_store(
    store: Store, tables: Sequence[Description], cache: Path, locations: Locations
) -> Evidence:
    results = _on_latest_data(store.runs())
    return Evidence(
        results, embedding_maps(results, tables, store, cache), _images(results, tables, locations)
    )


def _on_latest_data(runs: Iterable[Run]) -> list[Result]:
    """Scores on two versions of a user's file must not stand in one row."""
    versions = defaultdict(list)
    for run in runs:
        result, model = digest(run), run.config["model"]
        data = (
            run.cell.dataset,
            data_variant(result),
            model.get("inputs"),
            model.get("image_size"),
        )
        group = data if "dataset.path" in parse_variant(run.cell.variant) else run.cell
        versions[group].append(
            (run.provenance.get("created", ""), run.data.get("checksum"), result)
        )
    results = []
    for found in versions.values():
        _, latest, _ = max(found, key=lambda version: version[0])
        for _, checksum, result in found:
            if checksum == latest:
                results.append(result)
            else:
                print(
                    f"warning: left out {result.cell}, whose data has changed since. Run it again.",
                    file=sys.stderr,
                )
    return results


def embedding_maps(
    results: list[Result],
    tables: Sequence[Description],
    store: Store,
    cache: Path,
    known: dict[str, np.ndarray] | None = None,
) -> dict[str, np.ndarray]:
    """t-SNE is slow, so only the runs that have a panel get it."""
    maps = {}
    for result in _shown(results, tables, "tsne"):
        points = (known or {}).get(result.key)
        if points is None:
            points = embedding_map(result, store, cache)
        if points is not None:
            maps[result.key] = points
    return maps


def _images(
    results: list[Result], tables: Sequence[Description], locations: Locations
) -> dict[str, list[np.ndarray]]:
    images = {}
    for name in dict.fromkeys(result.cell.dataset for result in _shown(results, tables, "samples")):
        from simloss.data.images.samples import sample_images

        try:
            images[name] = sample_images(name, locations, _SAMPLES) or []
        except SimlossError:  # a damaged image file is for `simloss run` to complain of
            continue
    return images


def _shown(results: list[Result], tables: Sequence[Description], view: str) -> Iterable[Result]:
    for description in tables:
        if view in description.views:
            yield from fill(description, results).results.values()
