"""What a sweep writes beside its runs before it trains: its ledger, tags and labels."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from simloss.errors import DataError, IncompatibleError
from simloss.locations import CONF
from simloss.store.store import Store
from simloss.sweep import ledger
from simloss.sweep.fingerprint import yaml_digest
from simloss.sweep.job import Job
from simloss.sweep.planning import Point


def record_plan(points: list[Point]) -> None:
    sweeps, tagged = defaultdict(list), defaultdict(list)
    for point in points:
        results = point.options.locations().results
        if point.job or not isinstance(point.problem, IncompatibleError):
            name = point.asked.choices["experiment"] or "other runs"
            if point.cell.budget != "full":
                name += f" ({point.cell.budget})"
            sweeps[results, name].append(_entry(point))
        for tag in point.options.tags if point.job else []:
            tagged[results, tag].append(point.cell)
    for (results, name), entries in sweeps.items():
        ledger.record(results, name, entries)
    for (results, tag), cells in tagged.items():
        Store(results).add_tag(tag, cells)


def _entry(point: Point) -> ledger.Entry:
    choices, job, problem = point.asked.choices, point.job, str(point.problem or "")
    asked = [choices["dataset"], choices["model"], choices["loss"]]
    asked += {choices["condition"]} - {"clean"}
    if job is None:
        corrupt, tags = isinstance(point.problem, DataError), point.options.tags
        return ledger.Entry(point.cell, asked, "", problem, corrupt, tags=tags)
    path = job.spec.dataset.get("path")
    built_in = f"{CONF}/dataset/{asked[0]}.yaml" in point.files and not path
    places = {"path": path, "data": job.locations.data, "mirror": job.locations.mirror}
    return ledger.Entry(
        point.cell,
        asked,
        job.key,
        problem,
        code=job.code,
        files={file: yaml_digest(file) for file in point.files if Path(file).is_file()},
        import_paths=job.import_paths,
        own_data={} if built_in else {name: str(place) for name, place in places.items() if place},
    )


def relabel(job: Job) -> None:
    """A label is no part of the key, so a new one is written into the finished run."""
    stored, label = job.store.get(job.cell, arrays=False), job.spec.loss.label
    if stored is None or label is None or stored.config["loss"].get("label") == label:
        return
    with suppress(Timeout), job.store.lock(job.cell).acquire(blocking=False):
        if (run := job.store.get(job.cell)) and run.key == job.key:
            run.config["loss"]["label"] = label
            job.store.put(run)
