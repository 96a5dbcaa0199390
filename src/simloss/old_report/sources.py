"""Evidence from a store."""

import sys
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from simloss.errors import SimlossError
from simloss.locations import Locations
from simloss.old_report.descriptions import Description
from simloss.old_report.embeddings import embedding_map
from simloss.old_report.evidence import Evidence, Result, data_variant, digest
from simloss.old_report.formats import printable
from simloss.old_report.grid import fill
from simloss.old_report.lazy import Lazy
from simloss.old_report.names import listed
from simloss.store.run import Cell, DamagedRunError, Run, parse_variant
from simloss.store.store import Store
from simloss.text import counted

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
    maps = embedding_maps(results, tables, store, cache, embedded)
    return Evidence(results, maps, _images(results, tables, locations))


def current_runs(store: Store, cells: Iterable[Cell]) -> Iterator[Run]:
    """Without their arrays. A damaged run counts as missing: its sweep trains it again."""
    for cell in dict.fromkeys(cells):
        with suppress(DamagedRunError):
            run = store.get(cell, arrays=False)
            if run is not None and not run.scores:  # a study, whose arrays are its result
                run = store.get(cell)
            if run is not None and not store.failure(cell):  # then what is stored is an older run
                yield run


def stale_notes(reasons: Iterable[str], where: str) -> list[str]:
    """For output that cannot mark single runs. Each run has a reason, empty if it is current."""
    stale = [reason.rstrip(".") for reason in reasons if reason]
    note = f"{counted(len(stale), 'stale run')} in {where}: {listed(stale, 3)}. Repeat the sweep."
    return [note] if stale else []


def warn_of_stale(reasons: Iterable[str], where: str) -> None:
    for note in stale_notes(reasons, where):
        print(f"warning: {printable(note)}", file=sys.stderr)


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
    keys: Container[str],
) -> Mapping[str, np.ndarray]:
    """Of those `keys` that have a panel. t-SNE is slow, so it waits until a figure is drawn."""
    shown = {r.key: r for r in _shown(results, tables, "tsne") if r.key in keys}
    return Lazy(shown, lambda key: embedding_map(shown[key], store, cache))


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
