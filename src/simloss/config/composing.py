"""Hydra's composition of one cell's config, quick enough for thousands of cells.

`hydra.compose` reads each file anew, and composes the nodes that configure Hydra itself. This
reaches into Hydra, whose minor version is pinned.
"""

import math
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from itertools import islice
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository, ConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.default_element import ResultDefault
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType
from hydra.core.utils import setup_globals
from hydra.plugins.config_source import ConfigResult
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from simloss.config.interpolation import Interpolations, lookup, with_value
from simloss.config.own_metrics import metric_files
from simloss.config.resolvers import register_resolvers
from simloss.errors import ConfigError, suggest
from simloss.locations import CONF

GROUPS = ("dataset", "model", "loss", "protocol", "condition", "budget", "experiment")
MAX_POINTS = 10_000  # of one grid
_SWEEP_KEYS = ("hydra", "suites", "grids")  # no part of a cell
_LOOKED_UP = ("tuned", "knobs")  # only read through interpolation
_MANY_OPTIONS = ("dataset", "loss", "condition")

setup_globals()
register_resolvers()


@dataclass(frozen=True)
class Composed:
    config: dict[str, Any]
    choices: dict[str, str]  # each group's option; "" for none
    files: list[str]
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
    def __init__(self, config_dir: Path | None = None, overrides: list[str] | None = None) -> None:
        """`overrides` are Hydra's own, such as `hydra/launcher` and `hydra.searchpath`."""
        search_path = create_config_search_path(f"file://{CONF}")
        if config_dir:
            last = SearchPathQuery(provider="schema")
            search_path.prepend("command-line", f"file://{config_dir.resolve()}", last)
        self._loader, self._for_hydra = ConfigLoaderImpl(search_path), overrides or []
        _, files = self._loader._parse_overrides_and_create_caching_repo("config", self._for_hydra)
        self._repository = _Repository(files)
        self._merged: dict[tuple[str, ...], Composed] = {}
        parser = OverridesParser.create(config_loader=self._loader)
        self.parse = cache(lambda override: parser.parse_overrides([override])[0])
        self._shape = cache(self._shape_of)
        self._listed: dict[tuple[str, ...], tuple[list[ResultDefault], dict[str, str]]] = {}
        self._interpolations = Interpolations()
        self._contents: dict[tuple[str, str], tuple[dict[str, Any], str]] = {}
        self.user_folders = [Path(source.path).absolute() for source in self._repository.own]

    def expand(self, overrides: list[str]) -> list[list[str]]:
        """Every combination that Hydra's sweep syntax spells; a later key replaces an earlier."""
        parsed = [self.parse(text) for text in overrides]
        last = {override.get_key_element(): override for override in parsed}
        for override in last.values():
            if getattr(override.value(), "step", None) == 0:
                raise ConfigError(f"'{override.input_line}' never ends. Give it another step.")
        sweeps = [o.sweep_string_iterator() for o in last.values() if o.is_sweep_override()]
        if math.prod(len([*islice(values, MAX_POINTS + 1)]) for values in sweeps) > MAX_POINTS:
            raise ConfigError(
                f"This sweep has over {MAX_POINTS:,} points. Narrow its ranges, or run it in "
                "parts. For more seeds, raise protocol.splits or protocol.repeats."
            )
        return BasicSweeper.split_arguments(parsed, None)[0]

    def hydra_node(self, overrides: list[str]) -> DictConfig | None:
        """Hydra's own settings, which are slow to compose. None if nothing can have set them."""
        plain = [text.lstrip("+") for text in overrides]
        experiment = [text for text in plain if text.startswith("experiment=")]
        if not (self._for_hydra or (experiment and self.user_folders)):
            return None
        folder = [text for text in plain if text.startswith("results_dir=")]
        own = [*self._for_hydra, *experiment, *folder]
        return self._loader.load_configuration("config", own, RunMode.MULTIRUN).hydra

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
        return replace(merged, config=resolved)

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
        loss_keys = frozenset(
            key
            for default, content in zip(defaults, contents, strict=True)
            if str(default.config_path).startswith("loss/")
            for key in content.get("loss", {})
        )
        own = metric_files(self.user_folders)
        metrics = {"metrics": {Path(file).stem: content for file, content in own.items()}}
        config = reduce(_merge, contents, metrics)
        return Composed(config, choices, [*files, *own], loss_keys)

    def _defaults(self, groups: tuple[str, ...]) -> tuple[list[ResultDefault], dict[str, str]]:
        """The files to merge, and each group's option.

        Hydra takes 30 ms to list them, so one list serves the cells that differ only in options
        which bring in no other file.
        """
        if (shape := tuple(map(self._shape, groups))) not in self._listed:
            parsed = [self.parse(text) for text in groups]
            listed = create_defaults_list(
                self._repository, "config", parsed, prepend_hydra=False, skip_missing=False
            )
            choices = {group: name or "" for group, name in listed.overrides.known_choices.items()}
            self._listed[shape] = listed.defaults, choices
        defaults, choices = self._listed[shape]
        own = dict(text.split("=", 1) for text in groups if text not in shape)
        paths = {group: f"{group}/{option}" for group, option in own.items()}
        return [
            replace(entry, config_path=paths.get(entry.override_key or "", entry.config_path))
            for entry in defaults
        ], choices | own

    def _shape_of(self, override: str) -> str:
        """Options are alike if they have no defaults, and no `${group}` leads on from them."""
        group, _, option = override.partition("=")
        loaded = group in _MANY_OPTIONS and self._repository.load_config(f"{group}/{option}")
        if not loaded or loaded.defaults_list or option in self._other_files:
            return override
        return f"{group} in {loaded.header['package']}"

    @cached_property
    def _other_files(self) -> str:
        """The names of all options and subgroups outside GROUPS, such as `gl_paper/zinc`."""
        options = self._repository.get_group_options
        groups = [name for name in options("", ObjectType.GROUP) if name not in (*GROUPS, "hydra")]
        for group in groups:  # which grows as subgroups are found
            groups += [f"{group}/{name}" for name in options(group, ObjectType.GROUP)]
        subgroups = [group.partition("/")[2] for group in groups]
        return " ".join([*subgroups, *(name for group in groups for name in options(group))])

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
        if group not in GROUPS or (group, option) == ("experiment", None):
            return
        if not self._repository.config_exists(f"{group}/{option}"):
            advice = suggest(str(option), self._repository.get_group_options(group))
            if group == "dataset" and Path(str(option)).exists():
                advice = "For your own, write dataset=table or image_folder, and dataset.path."
            raise ConfigError(f"There is no {group} '{option}'. {advice}")


def define(group: str, content: Mapping[str, object]) -> str:
    """Give a group an option without a file, which later Composers see. Return its name."""
    name = uuid.uuid4().hex
    ConfigStore.instance().store(name, dict(content), f"{group}/python", package=group)
    return f"python/{name}"


def _for_hydra(default: object) -> bool:
    return (getattr(default, "group", None) or "").lstrip("/").startswith("hydra/")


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
