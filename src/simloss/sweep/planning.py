"""From a command line to its jobs, before anything is trained."""

import json
import re
import sys
from dataclasses import astuple, dataclass, field, replace

from simloss.config.composing import Composed, Composer
from simloss.config.options import locations_of, options_of
from simloss.config.overrides import combinations, explicit_keys, fit_settings
from simloss.config.runs import (
    STANDARD_LOSS,
    build_spec,
    check_fit,
    condition_spec,
    dataset_config,
    dataset_name,
    is_estimator,
    model_spec,
)
from simloss.config.settings import settings, variant
from simloss.config.spec import RunSpec, Task
from simloss.data.dataset import Source, View, locate
from simloss.errors import ConfigError, DataError, DataUnavailableError, IncompatibleError
from simloss.locations import import_paths, make_importable, project_folder
from simloss.protocols.conditions import check_condition
from simloss.store.run import Cell
from simloss.sweep.fingerprint import code_digest, digest, forget, hidden_helpers, own_code
from simloss.sweep.job import Job
from simloss.training.numerics import NUMERICS_VERSION

_CELL_GROUPS = ("dataset", "model", "loss", "protocol", "condition", "budget")


@dataclass
class Point:
    """One combination of a sweep, and what became of it."""

    asked: Composed
    cell: Cell
    job: Job | None = None
    problem: IncompatibleError | DataUnavailableError | DataError | None = None
    files: list[str] = field(default_factory=list)


def _code_targets(spec: RunSpec) -> list[str]:
    coupling = "" if spec.loss.kind == "objective" else "simloss.losses.coupling"
    studies = (spec.study, spec.dataset.get("arrays"))
    provider = "" if spec.dataset["provider"].startswith("simloss.") else spec.dataset["provider"]
    nested = _nested_targets([spec.model.arguments, spec.loss.arguments])
    names = (spec.model.target, spec.loss.target, coupling, *studies, *nested, provider)
    return [name for name in names if name]


def _nested_targets(node: object) -> list[str]:
    if isinstance(node, dict):
        own = [str(node["_target_"])] if "_target_" in node else []
        return own + _nested_targets(list(node.values()))
    return (
        [name for each in node for name in _nested_targets(each)] if isinstance(node, list) else []
    )


class Planner:
    def __init__(self, composer: Composer) -> None:
        forget()
        self.composer = composer
        self.import_paths = import_paths(composer.user_folders)
        self._sources: dict[str, Source | DataError | DataUnavailableError] = {}
        self._explicit: frozenset[str] = frozenset()  # the keys on the command line
        self._composed: dict[tuple[str, ...], Composed] = {}
        self._specs: dict[tuple[object, ...], RunSpec] = {}

    def plan(self, arguments: list[str]) -> list[Point]:
        self._explicit = explicit_keys(self.composer, arguments)
        fitted = fit_settings(self.composer, combinations(self.composer, arguments))
        points = [self._point(overrides) for overrides in fitted]
        _refuse_collisions(points)
        unique = {
            (p.asked.choices["experiment"], p.cell, not p.job, str(p.asked.config["tag"])): p
            for p in points
        }
        return list(unique.values())

    def _compose(self, overrides: list[str]) -> Composed:
        if tuple(overrides) not in self._composed:
            self._composed[tuple(overrides)] = self.composer.compose(overrides)
        return self._composed[tuple(overrides)]

    def _point(self, overrides: list[str]) -> Point:
        asked = composed = self._compose(overrides)
        names = [asked.choices[group] for group in ("model", "loss", "protocol", "budget")]
        condition = asked.choices["condition"]
        cell = Cell(dataset_name(asked), *names)
        cell = replace(cell, variant=f"condition={condition}" * (condition != "clean"))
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
            check_condition(condition_spec(composed), source.task)
            job = self._job(composed, overrides, cell, source, view)
        except (IncompatibleError, DataUnavailableError, DataError) as problem:
            return Point(asked, cell, problem=problem)
        return Point(asked, job.cell, job, files=composed.files)

    def _unnamed_knob(self, composed: Composed) -> list[str]:
        """An objective that reads `batch.knob` and names no knob has the protocol's weights."""
        loss = composed.config["loss"]
        named = "knob" in composed.loss_keys or "loss.knob" in self._explicit
        if loss["kind"] != "objective" or named or not loss.get("_target_"):
            return []
        code = own_code(loss["_target_"], tuple(self.import_paths))
        uses_it = "weight" in composed.loss_keys or re.search(r"(?<!self)\.knob\b", code)
        return ["loss.knob=weight"] if uses_it else []

    def _locate(self, composed: Composed, view: View) -> Source:
        dataset = dataset_config(composed)
        if view.kind not in dataset["inputs"]:
            raise IncompatibleError(
                f"model={composed.choices['model']} takes {view.kind}s, and "
                f"dataset={composed.choices['dataset']} has {' or '.join(dataset['inputs'])}s. "
                "Choose another model or data set."
            )
        locations = locations_of(composed.config)
        identity = json.dumps([dataset, view.kind, view.image_size, repr(locations)])
        if identity not in self._sources:
            if not dataset["provider"].startswith("simloss."):  # a user's own module
                make_importable(self.import_paths)
            try:
                self._sources[identity] = locate(dataset, view, locations)
            except (DataError, DataUnavailableError) as problem:
                self._sources[identity] = problem
        found = self._sources[identity]
        if isinstance(found, Exception):
            raise found
        return found

    def _spec(
        self, overrides: list[str], composed: Composed, task: Task, explicit: frozenset[str]
    ) -> RunSpec:
        identity = (task, explicit, *overrides)
        if identity not in self._specs:
            if knob := self._unnamed_knob(composed):
                composed = self._compose([*overrides, *knob])
            self._specs[identity] = build_spec(composed, task, explicit)
        return self._specs[identity]

    def _job(
        self, composed: Composed, overrides: list[str], cell: Cell, source: Source, view: View
    ) -> Job:
        spec = usual = self._spec(overrides, composed, source.task, self._explicit)
        if not composed.plain:
            groups = [f"{group}={composed.choices[group]}" for group in _CELL_GROUPS]
            usual = self._spec(groups, self._compose(groups), source.task, frozenset())
        locations, options = locations_of(composed.config), options_of(composed.config)
        cell = replace(cell, variant=variant(spec, usual, project_folder(locations.results)))
        paths, targets = tuple(self.import_paths), _code_targets(spec)
        targets += [file for name in targets for file in hidden_helpers(name, paths)]
        code = {name: code_digest(name, paths) for name in targets}
        parts = [settings(spec), source.checksum, list(code.values()), NUMERICS_VERSION]
        key = digest([astuple(cell), *parts])
        view = replace(view, similarity_features=spec.loss.needs_features)
        return Job(
            cell,
            key,
            spec,
            source,
            view,
            locations,
            options,
            code,
            overrides,
            self.import_paths,
            list(sys.path),
        )


def _refuse_collisions(points: list[Point]) -> None:
    jobs: dict[Cell, Job] = {}
    for job in (point.job for point in points if point.job):
        if (other := jobs.setdefault(job.cell, job)).key != job.key:
            raise ConfigError(
                f"'{' '.join(other.overrides)}' and '{' '.join(job.overrides)}' would both be "
                f"stored as {job.cell}. Give each data set its own `name`."
            )
