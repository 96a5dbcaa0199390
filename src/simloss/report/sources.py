"""Evidence from a store."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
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
    store: Store,
    tables: Sequence[Description],
    cache: Path,
    locations: Locations,
    runs: Iterable[Run] | None = None,
    stale: Callable[[Run], str] = lambda _: "",
) -> Evidence:
    """Of these runs, or of all. `stale` says why a run would no longer give the same result."""
    embedded = set()

    def digested(run: Run) -> Result:
        embedded.update([run.key] * ("embeddings" in run.arrays))
        return digest(run, stale(run))

    results = _on_latest_data(store.runs() if runs is None else runs, digested)
    mapped = {r.key: r for r in _shown(results, tables, "tsne") if r.key in embedded}
    maps = _Lazy(mapped, lambda key: embedding_map(mapped[key], store, cache))
    return Evidence(results, maps, _images(results, tables, locations))


class _Lazy(Mapping[str, np.ndarray]):
    """t-SNE is slow, so it waits until a figure is drawn."""

    def __init__(self, keys: Collection[str], compute: Callable[[str], np.ndarray | None]) -> None:
        self._keys, self._compute = keys, compute

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self._keys or (found := self._compute(key)) is None:
            raise KeyError(key)
        return found

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def _on_latest_data(runs: Iterable[Run], digested: Callable[[Run], Result]) -> list[Result]:
    """Scores on two versions of a user's file must not stand in one row."""
    versions = defaultdict(list)
    for run in runs:
        result, model = digested(run), run.config["model"]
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
    known: Mapping[str, np.ndarray] | None = None,
) -> dict[str, np.ndarray]:
    """Of the runs that have a panel."""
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
