"""What a sweep writes beside its runs before it trains: its ledger, tags and labels."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from simloss.config.options import locations_of, options_of
from simloss.errors import DataError, IncompatibleError
from simloss.locations import CONF
from simloss.store.run import Cell
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.sweep.fingerprint import yaml_digest
from simloss.sweep.job import Job
from simloss.sweep.planning import Point


def record_plan(points: list[Point], skipped: dict[Cell, str] | None = None) -> None:
    """`skipped` has the reasons for which jobs were skipped."""
    sweeps: dict[tuple[Path, str], dict[Cell, ledger.Entry]] = defaultdict(dict)
    for point in points:
        if not isinstance(point.problem, IncompatibleError):
            name = point.asked.choices["experiment"] or "other runs"
            if point.cell.budget != "full":
                name += f" ({point.cell.budget})"
            entries = sweeps[locations_of(point.asked.config).results, name]
            entries[point.cell] = _entry(point, (skipped or {}).get(point.cell, ""))
    for (results, name), entries in sweeps.items():
        ledger.record(results, name, list(entries.values()))


def _entry(point: Point, skip_reason: str) -> ledger.Entry:
    asked, job = ledger.asked_for(point.asked.choices), point.job
    if job is None:
        return ledger.Entry(
            point.cell,
            asked,
            problem=str(point.problem),
            corrupt=isinstance(point.problem, DataError),
            tags=options_of(point.asked.config).tags,
        )
    path = job.spec.dataset.get("path")
    built_in = f"{CONF}/dataset/{asked[0]}.yaml" in point.files and not path
    places = {"path": path, "data": job.locations.data, "mirror": job.locations.mirror}
    return ledger.Entry(
        point.cell,
        asked,
        job.key,
        skip_reason,
        code=job.code,
        files={file: yaml_digest(file) for file in point.files if Path(file).is_file()},
        import_paths=job.import_paths,
        own_data={} if built_in else {name: str(place) for name, place in places.items() if place},
    )


def record_tags(jobs: list[Job]) -> None:
    tagged = defaultdict(list)
    for job in jobs:
        for name in job.options.tags:
            tagged[job.locations.results, name].append(job.cell)
    for (results, name), cells in tagged.items():
        Store(results).add_tag(name, cells)


def relabel(job: Job) -> None:
    """A label is no part of the key, so a new one is written into the finished run."""
    stored, label = job.store.get(job.cell, arrays=False), job.spec.loss.label
    if stored is None or label is None or stored.config["loss"].get("label") == label:
        return
    with suppress(Timeout), job.store.lock(job.cell).acquire(blocking=False):
        if (run := job.store.get(job.cell)) and run.key == job.key:
            run.config["loss"]["label"] = label
            job.store.put(run)
