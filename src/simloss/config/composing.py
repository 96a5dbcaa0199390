"""Hydra's composition of one cell's config, without the nodes that configure Hydra itself.

Those nodes, and reading each file anew, are most of what `hydra.compose` costs, and a sweep has
hundreds of cells. This is the only module that reaches into Hydra, whose minor version is pinned.
"""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf

from simloss.config.resolvers import register_resolvers
from simloss.errors import ConfigError, suggest
from simloss.locations import CONF

GROUPS = ("dataset", "model", "loss", "protocol", "budget", "experiment")
_CELL_FILES = ("config", "dataset/", "model/", "loss/", "protocol", "budget")
_SWEEP_KEYS = ("hydra", "suites", "grids")  # no part of a cell
_LOOKED_UP = ("tuned", "knobs")  # only read through interpolation

register_resolvers()


@dataclass(frozen=True)
class Composed:
    config: dict[str, Any]
    choices: dict[str, str]  # each group's option; "" for none
    files: list[str]
    plain: bool  # whether nothing but the choice of the cell sets any of its values


class _WithoutHydra(CachingConfigRepository):
    def load_config(self, config_path: str) -> ConfigResult | None:
        loaded = super().load_config(config_path)
        if loaded is not None and loaded.defaults_list:
            loaded.defaults_list = [
                default
                for default in loaded.defaults_list
                if not (getattr(default, "group", None) or "").lstrip("/").startswith("hydra/")
            ]
        return loaded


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
        self._repository = _WithoutHydra(files)
        self._merged: dict[tuple[str, ...], Composed] = {}
        self._parser = OverridesParser.create(config_loader=loader)
        self._parsed: dict[str, Override] = {}
        self._contents: dict[tuple[str, str], tuple[dict[str, Any], str]] = {}
        sources = self._repository.get_sources()
        self.user_folders = [
            Path(s.path).absolute()
            for s in sources
            if s.scheme() == "file" and s.provider != "main"
        ]

    def parse(self, override: str) -> Override:
        if override not in self._parsed:
            (self._parsed[override],) = self._parser.parse_overrides([override])
        return self._parsed[override]

    def expand(self, overrides: list[str]) -> list[list[str]]:
        """Every combination that Hydra's sweep syntax spells; a later key replaces an earlier."""
        return BasicSweeper.split_arguments([self.parse(text) for text in overrides], None)[0]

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
        config = OmegaConf.create({k: v for k, v in merged.config.items() if k not in _SWEEP_KEYS})
        OmegaConf.set_struct(config, True)
        values = [self.parse(text) for text in overrides if text not in groups]
        ConfigLoaderImpl._apply_overrides_to_config(values, config)
        kept = [str(key) for key in config if key not in _LOOKED_UP]
        return Composed(
            {key: _plain(config[key]) for key in kept},
            merged.choices,
            merged.files,
            merged.plain and not values,
        )

    def _merge_files(self, groups: tuple[str, ...]) -> Composed:
        parsed = [self.parse(text) for text in groups]
        for override in parsed:
            self._check_option(override)
        defaults = create_defaults_list(
            self._repository, "config", parsed, prepend_hydra=False, skip_missing=False
        )
        contents, files = zip(*map(self._content, defaults.defaults), strict=True)
        plain = all(
            (default.config_path or "").startswith(_CELL_FILES) or set(content) <= set(_SWEEP_KEYS)
            for default, content in zip(defaults.defaults, contents, strict=True)
        )
        choices = {group: name or "" for group, name in defaults.overrides.known_choices.items()}
        return Composed(reduce(_merge, contents), choices, list(files), plain)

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


def _merge(base: dict[str, Any], update: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in update.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both else value
    return merged


def _plain(node: Any) -> Any:
    return OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node
