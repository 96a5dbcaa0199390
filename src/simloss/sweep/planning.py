"""From a command line to its jobs, before anything is trained."""

import dataclasses
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from simloss.config.spec import RunSpec
from simloss.data.dataset import Source, locate
from simloss.errors import ConfigError, DataError, DataUnavailableError, IncompatibleError
from simloss.locations import Locations, import_paths
from simloss.store.run import Cell
from simloss.sweep.checks import typed
from simloss.sweep.composing import Composed, Composer
from simloss.sweep.fingerprint import code_digest, digest, forget
from simloss.sweep.job import Job, Options
from simloss.sweep.settings import fit_settings
from simloss.sweep.specs import build_spec, check_fit, data_view, settings
from simloss.training.numerics import NUMERICS_VERSION

STANDARD_LOSS = {"classification": "ce", "regression": "mse"}


@dataclass
class Point:
    """One combination of a sweep, and what became of it."""

    asked: Composed
    cell: Cell
    job: Job | None = None
    problem: IncompatibleError | DataUnavailableError | DataError | None = None
    files: list[str] = field(default_factory=list)


def grid_overrides(experiment: dict[str, Any]) -> list[list[str]]:
    """An experiment's grids in Hydra's sweep syntax; without an experiment, one empty grid."""
    wanted = {key: experiment[key] for key in ("suites", "grids")}
    grids: Any = OmegaConf.to_container(OmegaConf.create(wanted).grids, resolve=True)
    return [
        [
            f"{k}={','.join(map(_spell, v)) if isinstance(v, list) else _spell(v)}"
            for k, v in grid.items()
        ]
        for grid in grids
    ]


def _code_targets(spec: RunSpec) -> list[str]:
    coupling = "simloss.losses.coupling" if spec.loss.coupling else ""
    studies = (spec.study, spec.dataset.get("arrays"))
    return [name for name in (spec.model.target, spec.loss.target, coupling, *studies) if name]


def locations_of(config: dict[str, Any]) -> Locations:
    usual = Locations.from_environment()
    paths = {
        name: config[key]
        for name, key in (("results", "results_dir"), ("data", "data_dir"), ("mirror", "mirror"))
    }
    given: dict[str, Any] = {
        name: Path(str(path)).expanduser().absolute() for name, path in paths.items() if path
    }
    offline = usual.offline if config["offline"] is None else bool(config["offline"])
    return dataclasses.replace(usual, offline=offline, **given)


def options_of(config: dict[str, Any]) -> Options:
    return typed(Options, {f.name: config[f.name] for f in dataclasses.fields(Options)}, "")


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
        fitted = fit_settings(self.composer, self._combinations(arguments))
        points = [self._point(overrides) for overrides in fitted]
        _refuse_collisions(points)
        return list({(p.asked.choices["experiment"], p.cell): p for p in points}.values())

    def _combinations(self, arguments: list[str]) -> list[list[str]]:
        composer = self.composer
        naming = [text for text in arguments if composer.parse(text).key_or_group == "experiment"]
        rest = [text for text in arguments if text not in naming]
        return [
            combination
            for experiment in composer.expand([text.lstrip("+") for text in naming])
            for grid in grid_overrides(composer.compose(experiment, resolve=False).config)
            for combination in composer.expand([*experiment, *grid, *rest])
        ]

    def _compose(self, overrides: list[str]) -> Composed:
        if tuple(overrides) not in self._composed:
            self._composed[tuple(overrides)] = self.composer.compose(overrides)
        return self._composed[tuple(overrides)]

    def _point(self, overrides: list[str]) -> Point:
        asked = composed = self._compose(overrides)
        config, choices = composed.config, composed.choices
        names = [choices[group] for group in ("model", "loss", "protocol", "budget")]
        cell = Cell(_dataset_name(config["dataset"], choices["dataset"]), *names)
        try:
            source = self._locate(composed)
            if choices["loss"] == "standard" and config["model"]["trainer"] != "estimator":
                kept = [text for text in overrides if not text.startswith("loss=")]
                overrides = [*kept, f"loss={STANDARD_LOSS[source.task]}"]
                composed = self._compose(overrides)
            check_fit(composed, source.task)
        except (IncompatibleError, DataUnavailableError, DataError) as problem:
            return Point(asked, cell, problem=problem)
        job = self._job(composed, overrides, cell, source)
        return Point(asked, job.cell, job, files=composed.files)

    def _locate(self, composed: Composed) -> Source:
        dataset, view = composed.config["dataset"], data_view(composed, self._explicit)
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

    def _job(self, composed: Composed, overrides: list[str], cell: Cell, source: Source) -> Job:
        spec = build_spec(composed, source.task, self._explicit)
        groups = [
            f"{g}={composed.choices[g]}" for g in ("dataset", "model", "loss", "protocol", "budget")
        ]
        usual = spec if composed.plain else build_spec(self._compose(groups), source.task)
        cell = dataclasses.replace(cell, loss=spec.loss.name, variant=_variant(spec, usual))
        code = {name: code_digest(name, tuple(self.import_paths)) for name in _code_targets(spec)}
        parts = [settings(spec), source.checksum, list(code.values()), NUMERICS_VERSION]
        key = digest([dataclasses.astuple(cell), *parts])
        view = data_view(composed, self._explicit)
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


def _dataset_name(dataset: dict[str, Any], option: str) -> str:
    if unset := [key for key, value in dataset.items() if value == "???"]:
        wanted = " ".join(f"dataset.{key}=..." for key in unset)
        raise ConfigError(f"dataset={option} needs more: add {wanted}")
    for key in ("provider", "inputs"):
        if key not in dataset:
            raise ConfigError(
                f"dataset/{option}.yaml needs the key `{key}`; see docs/extending.md."
            )
    if dataset.get("name"):
        return str(dataset["name"])
    if dataset.get("path"):
        return Path(str(dataset["path"])).absolute().stem
    return f"{option}_{dataset['id']}" if "id" in dataset else option


def _variant(spec: RunSpec, usual: RunSpec) -> str:
    own, defaults = settings(spec), settings(usual)
    changed = {key: own.get(key) for key in own | defaults if own.get(key) != defaults.get(key)}
    changed.pop("dataset.name", None)  # it names the cell
    path = spec.dataset.get("path")
    if path != usual.dataset.get("path"):
        changed["dataset.path"] = os.path.normpath(str(path))
    return ";".join(f"{key}={_spell(value)}" for key, value in sorted(changed.items()))


def _spell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
