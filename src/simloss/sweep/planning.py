"""From a command line to its jobs, before anything is trained."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace
from functools import cache
from os.path import isfile
from pathlib import Path

from simloss.config.composing import Composed, Composer
from simloss.config.conditions import condition_of
from simloss.config.options import Options, options_of
from simloss.config.overrides import combinations, explicit_keys, fit_settings
from simloss.config.runs import (
    STANDARD_LOSS,
    build_spec,
    check_fit,
    dataset_config,
    dataset_name,
    is_estimator,
    model_spec,
)
from simloss.config.settings import settings, variant
from simloss.config.spec import RunSpec
from simloss.data.dataset import Source, View, locate
from simloss.errors import ConfigError, DataError, DataUnavailableError, IncompatibleError
from simloss.locations import Locations, import_paths, make_importable, project_folder
from simloss.protocols.conditions import check_condition
from simloss.store.run import Cell
from simloss.sweep.fingerprint import code_digest, digest, forget
from simloss.sweep.job import Job
from simloss.sweep.user_code import user_files
from simloss.training.numerics import NUMERICS_VERSION

_GROUPS = ("dataset", "model", "loss", "protocol", "condition", "budget")


@dataclass
class Point:
    """One combination of a sweep, with its job or the reason that it has none."""

    asked: Composed
    options: Options
    cell: Cell
    job: Job | None = None
    problem: IncompatibleError | DataUnavailableError | DataError | None = None
    files: list[str] = field(default_factory=list)  # the YAML files that it was composed from


class Planner:
    def __init__(self, composer: Composer) -> None:
        forget()
        self.composer = composer
        self.import_paths = import_paths(composer.user_folders)
        self._explicit: frozenset[str] = frozenset()  # the keys on the command line
        self._sources: dict[str, Source | DataError | DataUnavailableError] = {}
        # The points of a sweep share most of this work.
        self._compose = cache(lambda *overrides: composer.compose(list(overrides)))
        self._user_files = cache(lambda target: user_files(target, self.import_paths))
        self._named_files = cache(lambda text: _named_files(text, self.import_paths))
        self._usual = cache(  # a cell's spec without any setting, from which a variant differs
            lambda task, fixed, *groups: build_spec(self._compose(*groups), task, fixed_parts=fixed)
        )

    def plan(self, arguments: list[str]) -> list[Point]:
        self._explicit = explicit_keys(self.composer, arguments)
        fitted = fit_settings(self.composer, combinations(self.composer, arguments))
        points = [self._point(overrides) for overrides in fitted]
        _refuse_collisions(points)
        unique = {
            (p.asked.choices["experiment"], p.cell, not p.job, *p.options.tags): p for p in points
        }
        return list(unique.values())

    def _point(self, overrides: list[str]) -> Point:
        asked = composed = self._compose(*overrides)
        options, condition = options_of(asked.config), asked.choices["condition"]
        names = [asked.choices[group] for group in ("model", "loss", "protocol", "budget")]
        cell = Cell(dataset_name(asked), *names)
        cell = replace(cell, variant=f"condition={condition}" if condition != "clean" else "")
        model, _ = model_spec(asked, self._explicit)
        view, locations = View(model.inputs, model.image_size), options.locations()
        try:
            source = self._locate(asked, view, locations)
            if cell.loss == "standard" and not is_estimator(asked):
                cell = replace(cell, loss=STANDARD_LOSS[source.task])
                kept = [text for text in overrides if not text.startswith("loss=")]
                overrides = [*kept, f"loss={cell.loss}"]
                composed = self._compose(*overrides)
            check_fit(composed, source.task)
            check_condition(condition_of(condition, composed.config["condition"]), source.task)
        except (IncompatibleError, DataUnavailableError, DataError) as problem:
            return Point(asked, options, cell, problem=problem)
        spec = build_spec(composed, source.task, self._explicit, fixed_parts=source.fixed_parts)
        # A table has its parts by a setting, and a folder of images by itself.
        fixed = source.fixed_parts and not spec.dataset.get("split")
        usual = self._usual(source.task, fixed, *(f"{g}={composed.choices[g]}" for g in _GROUPS))
        cell = replace(cell, variant=variant(spec, usual, project_folder(locations.results)))
        code = {name: code_digest(name) for name in self._dependencies(spec)}
        parts = [settings(spec), source.checksum, list(code.values()), NUMERICS_VERSION]
        key = digest([astuple(cell), *parts])
        view = replace(view, similarity_features=spec.loss.needs_features)
        job = Job(
            cell, key, spec, source, view, locations, options, code, overrides, self.import_paths
        )
        return Point(asked, options, cell, job, files=composed.files)

    def _locate(self, composed: Composed, view: View, locations: Locations) -> Source:
        dataset = dataset_config(composed)
        if view.kind not in dataset["inputs"]:
            raise IncompatibleError(
                f"model={composed.choices['model']} takes {view.kind}s, and "
                f"dataset={composed.choices['dataset']} has {' or '.join(dataset['inputs'])}s. "
                "Choose another model or data set."
            )
        if (identity := repr([dataset, view, locations])) not in self._sources:
            if not dataset["provider"].startswith("simloss."):
                make_importable(self.import_paths)
            try:
                self._sources[identity] = locate(dataset, view, locations)
            except (DataError, DataUnavailableError) as problem:
                self._sources[identity] = problem
        if isinstance(found := self._sources[identity], Exception):
            raise found
        return found

    def _dependencies(self, spec: RunSpec) -> Iterator[str]:
        """The targets and the user's files whose content decides a run."""
        coupling = None if spec.loss.kind == "objective" else "simloss.losses.coupling"
        targets = [spec.model.target, spec.loss.target, coupling]
        targets += [spec.study, spec.dataset.get("arrays")]
        targets += [metric.target for metric in spec.metrics.values()]
        if not spec.dataset["provider"].startswith("simloss."):
            targets.append(spec.dataset["provider"])
        arguments = [spec.model.arguments, spec.loss.arguments, spec.grid]
        arguments += [metric.arguments for metric in spec.metrics.values()]
        for key, text in _texts(arguments):
            if key == "_target_":
                targets.append(text)
            else:
                yield from self._named_files(text)
        for target in filter(None, targets):
            yield from self._user_files(target) or [target]


def _texts(node: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Every string among nested settings, with its key."""
    if isinstance(node, str):
        yield key, node
    elif isinstance(node, dict):
        for name, value in node.items():
            yield from _texts(value, name)
    elif isinstance(node, list):
        for value in node:
            yield from _texts(value, key)


def _named_files(text: str, folders: list[str]) -> list[str]:
    """The files that a setting may name, from the working folder or from beside a module."""
    home = text.replace("~", str(Path.home()), 1) if text.startswith("~/") else text
    paths = (str(Path(folder, home)) for folder in folders)
    return list(filter(isfile, paths))  # unlike Path.is_file, it takes text of any length


def _refuse_collisions(points: list[Point]) -> None:
    jobs: dict[Cell, Job] = {}
    for job in (point.job for point in points if point.job):
        if (other := jobs.setdefault(job.cell, job)).key != job.key:
            raise ConfigError(
                f"'{' '.join(other.overrides)}' and '{' '.join(job.overrides)}' would both be "
                f"stored as {job.cell}. Give each data set its own `name`."
            )
