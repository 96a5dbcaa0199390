"""Hydra's composition of one cell's config, quick enough for thousands of cells.

`hydra.compose` reads each file anew, and composes the nodes that configure Hydra itself. This is
the only module that reaches into Hydra, whose minor version is pinned.
"""

import math
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository, ConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_store import ConfigStore
from hydra.core.default_element import ResultDefault
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf

from simloss.config.interpolation import Interpolations, lookup, with_value
from simloss.config.own_metrics import metric_files
from simloss.config.resolvers import register_resolvers
from simloss.errors import ConfigError, suggest
from simloss.locations import CONF

GROUPS = ("dataset", "model", "loss", "protocol", "condition", "budget", "experiment")
_CELL_FILES = ("config", "dataset/", "model/", "loss/", "protocol", "condition/", "budget")
_SWEEP_KEYS = ("hydra", "suites", "grids")  # no part of a cell
_LOOKED_UP = ("tuned", "knobs")  # only read through interpolation
_MANY_OPTIONS = ("dataset", "loss", "condition")
OWN_SWEEPER = (
    "simloss is its own Hydra sweeper, which is how it resumes, so it cannot use another. Sweep "
    "with commas or range(), search with a list such as trainer.lr=[0.001,0.01], and choose where "
    "jobs run with hydra/launcher."
)

register_resolvers()


@dataclass(frozen=True)
class Composed:
    config: dict[str, Any]
    choices: dict[str, str]  # each group's option; "" for none
    files: list[str]
    plain: bool  # whether nothing but the choice of the cell sets any of its values
    loss_keys: frozenset[str]  # those that the loss's own file sets


class _Repository(CachingConfigRepository):
    """Without Hydra's own nodes, and with a user's options ahead of the built-in ones."""

    def __init__(self, files: CachingConfigRepository) -> None:
        super().__init__(files)
        self.own = [s for s in self.get_sources() if s.scheme() == "file" and s.provider != "main"]
        self._loaded: dict[str, ConfigResult | None] = {}
        self.group_exists = cache(self.group_exists)  # type: ignore[method-assign]
        self.config_exists = cache(self.config_exists)  # type: ignore[method-assign]

    def load_config(self, config_path: str) -> ConfigResult | None:
        if config_path not in self._loaded:
            files: Any = self.delegate
            holders = [s for s in self.own if "/" in config_path and s.is_config(config_path)]
            if holders:
                files = ConfigRepository(ConfigSearchPathImpl())
                files.sources = holders
            loaded = self._loaded[config_path] = files.load_config(config_path)
            if loaded is not None and loaded.defaults_list:
                loaded.defaults_list = [d for d in loaded.defaults_list if not _for_hydra(d)]
        return self._loaded[config_path]


class Composer:
    def __init__(
        self, loader: ConfigLoader | None = None, overrides: list[str] | None = None
    ) -> None:
        """`overrides` are Hydra's own, of which `hydra.searchpath` matters here."""
        if loader is None:
            Plugins.instance()  # registers the readers of config folders
            search_path = ConfigSearchPathImpl()
            search_path.append("hydra", "pkg://hydra.conf")
            search_path.append("main", f"file://{CONF}")
            search_path.append("schema", "structured://")
            loader = ConfigLoaderImpl(search_path)
        assert isinstance(loader, ConfigLoaderImpl)
        self._loader = loader
        _, files = loader._parse_overrides_and_create_caching_repo("config", overrides or [])
        self._repository = _Repository(files)
        self._merged: dict[tuple[str, ...], Composed] = {}
        self._parser = OverridesParser.create(config_loader=loader)
        self._parsed: dict[str, Override] = {}
        self._listed: dict[tuple[str, ...], tuple[list[ResultDefault], dict[str, str]]] = {}
        self._entries: dict[tuple[str, str], ResultDefault] = {}
        self._alone: dict[str, bool] = {}
        self._interpolations = Interpolations()
        self._contents: dict[tuple[str, str], tuple[dict[str, Any], str]] = {}
        self.user_folders = [Path(source.path).absolute() for source in self._repository.own]

    def parse(self, override: str) -> Override:
        if override not in self._parsed:
            (self._parsed[override],) = self._parser.parse_overrides([override])
        return self._parsed[override]

    def expand(self, overrides: list[str]) -> list[list[str]]:
        """Every combination that Hydra's sweep syntax spells; a later key replaces an earlier."""
        return BasicSweeper.split_arguments([self.parse(text) for text in overrides], None)[0]

    def count(self, overrides: list[str]) -> int:
        """How many combinations `expand` would give."""
        last = {override.get_key_element(): override for override in map(self.parse, overrides)}
        return math.prod(map(_length, last.values()))

    def replaced(self) -> list[str]:
        """The user's files that were read in place of built-in ones."""
        paths = {file: CONF / f"{path}.yaml" for (path, _), (_, file) in self._contents.items()}
        return [own for own, ours in paths.items() if ours.exists() and _differs(own, ours)]

    def is_group(self, override: str) -> bool:
        key = self.parse(override).key_or_group
        return key in GROUPS or ("." not in key and self._repository.group_exists(key))

    def compose(self, overrides: list[str], *, resolve: bool = True) -> Composed:
        groups = tuple(text for text in overrides if self.is_group(text))
        if groups not in self._merged:
            self._merged[groups] = self._merge_files(groups)
        merged = self._merged[groups]
        if not resolve:
            return merged
        config = {key: node for key, node in merged.config.items() if key not in _SWEEP_KEYS}
        values = [self.parse(text) for text in overrides if text not in groups]
        config = reduce(self._apply, values, config)
        resolved = {
            key: self._interpolations.resolve(config, node, (key,))
            for key, node in config.items()
            if key not in _LOOKED_UP
        }
        return replace(merged, config=resolved, plain=merged.plain and not values)

    def _apply(self, config: dict[str, Any], override: Override) -> dict[str, Any]:
        """A key inside an interpolated mapping is set beside the others, where Hydra drops them."""
        keys = tuple(override.key_or_group.split("."))
        found, node = lookup(config, keys)
        if found != keys and isinstance(node, str):
            config = with_value(config, found, self._interpolations.resolve(config, node, found))
        return _overridden(config, override)

    def _merge_files(self, groups: tuple[str, ...]) -> Composed:
        for text in groups:
            self._check_option(self.parse(text))
        defaults, choices = self._defaults(groups)
        contents, files = zip(*map(self._content, defaults), strict=True)
        by_path = list(zip([d.config_path or "" for d in defaults], contents, strict=True))
        plain = all(p.startswith(_CELL_FILES) or set(c) <= set(_SWEEP_KEYS) for p, c in by_path)
        loss_keys = frozenset(
            key for path, own in by_path if path.startswith("loss/") for key in own.get("loss", {})
        )
        own = metric_files(self.user_folders)
        metrics = {"metrics": {Path(file).stem: content for file, content in own.items()}}
        config = reduce(_merge, contents, metrics)
        return Composed(config, choices, [*files, *own], plain, loss_keys)

    def _defaults(self, groups: tuple[str, ...]) -> tuple[list[ResultDefault], dict[str, str]]:
        """The files to merge, and each group's option.

        Hydra takes 30 ms to list them, so one list serves the cells that differ only in options
        which bring in no other file.
        """
        parsed = [self.parse(text) for text in groups]
        for text in set(groups).difference(self._alone):
            self._alone[text] = self._stands_alone(self.parse(text))
        free = dict(text.split("=", 1) for text in groups if self._alone[text])
        shape = tuple(t.partition("=")[0] if t.partition("=")[0] in free else t for t in groups)
        if shape not in self._listed or not self._entries.keys() >= set(free.items()):
            listed = create_defaults_list(
                self._repository, "config", parsed, prepend_hydra=False, skip_missing=False
            )
            choices = {group: name or "" for group, name in listed.overrides.known_choices.items()}
            self._listed[shape] = listed.defaults, choices
            self._entries |= {
                (entry.override_key, free[entry.override_key]): entry
                for entry in listed.defaults
                if entry.override_key in free
            }
        defaults, choices = self._listed[shape]
        own = {group: self._entries[group, option] for group, option in free.items()}
        return [own.get(entry.override_key or "", entry) for entry in defaults], choices | free

    def _stands_alone(self, override: Override) -> bool:
        """Whether the option has no defaults, and no `${group}` can lead from it to a file."""
        group, option = override.key_or_group, override.value()
        if group not in _MANY_OPTIONS or override.input_line != f"{group}={option}":
            return False
        loaded = self._repository.load_config(f"{group}/{option}")
        return bool(loaded and not loaded.defaults_list and str(option) not in self._other_files)

    @cached_property
    def _other_files(self) -> str:
        """The names of all options and subgroups outside GROUPS, such as `gl_paper/zinc`."""
        options = self._repository.get_group_options
        waiting = [name for name in options("", ObjectType.GROUP) if name not in (*GROUPS, "hydra")]
        names = []
        while waiting:
            group = waiting.pop()
            subgroups = options(group, ObjectType.GROUP)
            names += [*options(group), *subgroups]
            waiting += [f"{group}/{name}" for name in subgroups]
        return " ".join(names)

    def _content(self, default: Any) -> tuple[dict[str, Any], str]:
        name = (default.config_path, default.package)
        if name not in self._contents:
            loaded = self._loader._load_single_config(default, self._repository)
            file = f"{loaded.path.removeprefix('file://')}/{default.config_path}.yaml"
            content: Any = OmegaConf.to_container(loaded.config)
            self._contents[name] = (content, file)
        return self._contents[name]

    def _check_option(self, override: Override) -> None:
        group, option = override.key_or_group, override.value()
        if group in GROUPS and group != "experiment" and not isinstance(option, str):
            raise ConfigError(f"'{override.input_line}' names no {group}. Write {group}=NAME.")
        if (
            group in GROUPS
            and isinstance(option, str)
            and not self._repository.config_exists(f"{group}/{option}")
        ):
            known = self._repository.get_group_options(group)
            own = f"Your own is {group}/{option}.yaml in a folder named by --config-dir."
            if group == "dataset" and Path(option).exists():
                kind = "image_folder" if Path(option).is_dir() else "table"
                raise ConfigError(f"For your own data write dataset={kind} dataset.path={option}.")
            raise ConfigError(f"There is no {group} '{option}'. {suggest(option, known)} {own}")


def define(group: str, content: Mapping[str, object]) -> str:
    """Give a group an option without a file, which later Composers see. Return its name."""
    name = uuid.uuid4().hex
    ConfigStore.instance().store(name, dict(content), f"{group}/python", package=group)
    return f"python/{name}"


def _for_hydra(default: object) -> bool:
    group = (getattr(default, "group", None) or "").lstrip("/")
    if group == "hydra/sweeper" and getattr(default, "value", None) != "resuming":
        raise ConfigError(f"A config changes hydra/sweeper: {OWN_SWEEPER}")
    return group.startswith("hydra/")


def _differs(own: str, built_in: Path) -> bool:
    return Path(own).exists() and not built_in.samefile(own)


def _merge(base: dict[str, Any], update: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in update.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both else value
    return merged


def _overridden(config: Mapping[str, Any], override: Override) -> Any:
    """Setting or adding one value is nearly every override; Hydra applies the others."""
    keys, value = tuple(override.key_or_group.split(".")), override.value()
    found, node = lookup(config, keys)
    merges = isinstance(node, dict) and isinstance(value, dict)
    changes = override.type == OverrideType.CHANGE and found == keys and not merges
    adds = override.is_add() and found == keys[:-1] and isinstance(node, dict)
    if (changes or adds) and override.package is None:
        return with_value(config, keys, value)
    whole = OmegaConf.create(dict(config))
    OmegaConf.set_struct(whole, True)
    ConfigLoaderImpl._apply_overrides_to_config([override], whole)
    return OmegaConf.to_container(whole)


def _length(override: Override) -> int:
    if not override.is_sweep_override():
        return 1
    if not override.is_discrete_sweep():
        raise ConfigError(f"'{override.input_line}' has no list of values. Write range() or a,b,c.")
    steps: Any = override.value()
    if override.is_range_sweep():
        if steps.step == 0 or not math.isfinite(steps.stop - steps.start):
            raise ConfigError(f"'{override.input_line}' never ends. Give it an end and a step.")
        return max(math.ceil((steps.stop - steps.start) / steps.step), 0)
    return sum(1 for _ in override.sweep_string_iterator())
