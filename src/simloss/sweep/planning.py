"""From a command line to its jobs, before anything is trained."""

import json
from dataclasses import astuple, dataclass, field, replace

from simloss.config.composing import Composed, Composer
from simloss.config.options import locations_of, options_of
from simloss.config.overrides import combinations, fit_settings
from simloss.config.runs import (
    STANDARD_LOSS,
    build_spec,
    check_fit,
    dataset_name,
    is_estimator,
    model_spec,
)
from simloss.config.settings import settings, variant
from simloss.config.spec import RunSpec
from simloss.data.dataset import Source, View, locate
from simloss.errors import ConfigError, DataError, DataUnavailableError, IncompatibleError
from simloss.locations import import_paths
from simloss.store.run import Cell
from simloss.sweep.fingerprint import code_digest, digest, forget
from simloss.sweep.job import Job
from simloss.training.numerics import NUMERICS_VERSION

_CELL_GROUPS = ("dataset", "model", "loss", "protocol", "budget")


@dataclass
class Point:
    """One combination of a sweep, and what became of it."""

    asked: Composed
    cell: Cell
    job: Job | None = None
    problem: IncompatibleError | DataUnavailableError | DataError | None = None
    files: list[str] = field(default_factory=list)


def _code_targets(spec: RunSpec) -> list[str]:
    coupling = "simloss.losses.coupling" if spec.loss.coupling else ""
    studies = (spec.study, spec.dataset.get("arrays"))
    return [name for name in (spec.model.target, spec.loss.target, coupling, *studies) if name]


class Planner:
    def __init__(self, composer: Composer) -> None:
        forget()
        self.composer = composer
        self.import_paths = import_paths(composer.user_folders)
        self._sources: dict[str, Source | DataError | DataUnavailableError] = {}
        self._explicit: frozenset[str] = frozenset()  # the keys on the command line
        self._composed: dict[tuple[str, ...], Composed] = {}

    def plan(self, arguments: list[str]) -> list[Point]:
        keys = [self.composer.parse(text).key_or_group for text in arguments]
        self._explicit = frozenset(key.replace("model.training.", "trainer.") for key in keys)
        fitted = fit_settings(self.composer, combinations(self.composer, arguments))
        points = [self._point(overrides) for overrides in fitted]
        _refuse_collisions(points)
        return list({(p.asked.choices["experiment"], p.cell): p for p in points}.values())

    def _compose(self, overrides: list[str]) -> Composed:
        if tuple(overrides) not in self._composed:
            self._composed[tuple(overrides)] = self.composer.compose(overrides)
        return self._composed[tuple(overrides)]

    def _point(self, overrides: list[str]) -> Point:
        asked = composed = self._compose(overrides)
        cell = Cell(dataset_name(asked), *(asked.choices[group] for group in _CELL_GROUPS[1:]))
        model, _ = model_spec(asked, self._explicit)
        view = View(model.inputs, model.image_size)
        try:
            source = self._locate(asked, view)
            if cell.loss == "standard" and not is_estimator(asked):
                cell = replace(cell, loss=STANDARD_LOSS[source.task])
                kept = [text for text in overrides if not text.startswith("loss=")]
                overrides = [*kept, f"loss={cell.loss}"]
                composed = self._compose(overrides)
            check_fit(composed, source.task)
        except (IncompatibleError, DataUnavailableError, DataError) as problem:
            return Point(asked, cell, problem=problem)
        job = self._job(composed, overrides, cell, source, view)
        return Point(asked, job.cell, job, files=composed.files)

    def _locate(self, composed: Composed, view: View) -> Source:
        dataset = composed.config["dataset"]
        if view.kind not in dataset["inputs"]:
            raise IncompatibleError(
                f"model={composed.choices['model']} takes {view.kind}s, and "
                f"dataset={composed.choices['dataset']} has {' or '.join(dataset['inputs'])}s. "
                "Choose another model or data set."
            )
        locations = locations_of(composed.config)
        identity = json.dumps([dataset, view.kind, view.image_size, repr(locations)])
        if identity not in self._sources:
            try:
                self._sources[identity] = locate(dataset, view, locations)
            except (DataError, DataUnavailableError) as problem:
                self._sources[identity] = problem
        found = self._sources[identity]
        if isinstance(found, Exception):
            raise found
        return found

    def _job(
        self, composed: Composed, overrides: list[str], cell: Cell, source: Source, view: View
    ) -> Job:
        spec = build_spec(composed, source.task, self._explicit)
        groups = [f"{group}={composed.choices[group]}" for group in _CELL_GROUPS]
        usual = spec if composed.plain else build_spec(self._compose(groups), source.task)
        cell = replace(cell, variant=variant(spec, usual))
        code = {name: code_digest(name, tuple(self.import_paths)) for name in _code_targets(spec)}
        parts = [settings(spec), source.checksum, list(code.values()), NUMERICS_VERSION]
        key = digest([astuple(cell), *parts])
        view = replace(view, similarity_features=spec.loss.needs_features)
        locations, options = locations_of(composed.config), options_of(composed.config)
        return Job(
            cell, key, spec, source, view, locations, options, code, overrides, self.import_paths
        )


def _refuse_collisions(points: list[Point]) -> None:
    jobs: dict[Cell, Job] = {}
    for job in (point.job for point in points if point.job):
        if (other := jobs.setdefault(job.cell, job)).key != job.key:
            raise ConfigError(
                f"'{' '.join(other.overrides)}' and '{' '.join(job.overrides)}' would both be "
                f"stored as {job.cell}. Give each data set its own `name`."
            )
