"""Giving each cell of a sweep the settings that it has, and refusing those that no cell has."""

from collections.abc import Mapping
from typing import Any

from omegaconf import OmegaConf

from simloss.config.composing import GROUPS, Composed, Composer
from simloss.config.interpolation import lookup
from simloss.config.settings import flatten, spell
from simloss.config.validation import unknown_key
from simloss.errors import ConfigError

# Their keys are a constructor's or a feed's own, so `+` may add to them.
_OPEN_SECTIONS = ("model.", "loss.", "trainer.augment.")


def combinations(composer: Composer, arguments: list[str]) -> list[list[str]]:
    """The overrides of each point of a sweep. The command line replaces a grid's key."""
    naming = [text for text in arguments if composer.parse(text).key_or_group == "experiment"]
    rest = [text for text in arguments if text not in naming]
    last = {composer.parse(text).key_or_group: text for text in arguments}
    if lost := [t for t in arguments if t not in last.values() and composer.is_group(t)]:
        raise ConfigError(f"{lost[0]} is replaced by a later one. To run both, use a comma.")
    keys = {text: composer.parse(text).key_or_group for text in rest}
    for_any_loss = [text for text in rest if keys[text].partition(".")[0] != "loss"]
    sweeps = []
    for experiment in composer.expand([text.lstrip("+") for text in naming]):
        composed = composer.compose(experiment, resolve=False)
        endings = [rest]
        if (baseline := composed.config["baseline"]) and "loss" in keys.values():
            endings.append([*for_any_loss, f"loss={baseline}"])
        grids = _grids(composed, extras="loss" not in keys.values())
        sweeps += [[*experiment, *grid, *ending] for ending in endings for grid in grids]
    return [combination for sweep in sweeps for combination in composer.expand(sweep)]


def explicit_keys(composer: Composer, arguments: list[str]) -> frozenset[str]:
    """The keys that the command line sets. Each setting has one spelling there."""
    keys = frozenset(composer.parse(text).key_or_group for text in arguments)
    for key in keys:
        usual = key.replace("model.training.", "trainer.").replace("loss.search.", "loss.")
        if usual != key:
            raise ConfigError(f"Write {usual} in place of {key}.")
    return keys


def fit_settings(composer: Composer, cells: list[list[str]]) -> list[list[str]]:
    """In `loss=ce,ce_psed loss.kernel=rbf`, for one, the kernel is left out for `ce`."""
    configs = [composer.compose(cell, resolve=False).config for cell in cells]
    fitted = [
        {text: own for text in cell if (own := _fitted(composer, text, config))}
        for cell, config in zip(cells, configs, strict=True)
    ]
    applied = {text for cell in fitted for text in cell}
    for cell, config in zip(cells, configs, strict=True):
        for text in cell:
            if text not in applied:
                raise unknown_key(composer.parse(text).key_or_group, [*flatten(config), *GROUPS])
    return [list(cell.values()) for cell in fitted]


def _grids(experiment: Composed, *, extras: bool) -> list[list[str]]:
    """An experiment's grids in Hydra's sweep syntax; without an experiment, one empty grid."""
    config = OmegaConf.create({key: experiment.config[key] for key in ("suites", "grids")})
    grids: Any = OmegaConf.to_container(config.grids, resolve=True)
    return [
        [
            f"{k}={','.join(map(spell, v)) if isinstance(v, list) else spell(v)}"
            for k, v in grid.items()
            if k != "extra"
        ]
        for grid in grids
        if extras or not grid.get("extra")
    ]


def _fitted(composer: Composer, override: str, config: Mapping[str, Any]) -> str | None:
    """The override as this cell takes it, if it does."""
    parsed = composer.parse(override)
    key = parsed.key_or_group
    if composer.is_group(override):
        return override
    removes_own = parsed.is_delete() and not key.startswith(_OPEN_SECTIONS)
    is_section = key in ("trainer", "model.training", "knobs")
    if removes_own or (is_section and not isinstance(parsed.value(), dict)):
        raise ConfigError(
            f"'{override}' would take away settings that a run needs. "
            "Set one key, as in trainer.epochs=10."
        )

    def has(dotted: str) -> bool:
        keys = tuple(dotted.split("."))
        return lookup(config, keys)[0] == keys

    if has(key):
        return override
    if key.startswith("trainer.augment."):  # whether or not the model has this one
        return override if parsed.is_delete() else f"++{override.lstrip('+')}"
    for section in ("loss.search.", "loss.args."):
        if has(key.replace("loss.", section, 1)):
            return override.lstrip("+").replace("loss.", section, 1)
    return override if override.startswith("+") and key.startswith(_OPEN_SECTIONS) else None
