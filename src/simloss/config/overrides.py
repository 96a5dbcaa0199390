"""Giving each cell of a sweep the settings that it has, and refusing those that no cell has."""

from typing import Any

from omegaconf import OmegaConf

from simloss.config.composing import Composed, Composer
from simloss.config.settings import flatten, settings, spell
from simloss.config.spec import RunSpec
from simloss.config.validation import unknown_key
from simloss.errors import ConfigError

# Their keys are a constructor's or a feed's own, so `+` may add to them.
_OPEN_SECTIONS = ("model.", "loss.", "trainer.augment.")
_NOT_ALWAYS_READ = (
    *("loss.gamma", "loss.weight", "loss.coupling"),
    *("trainer.epochs", "trainer.lr", "trainer.weight_decay"),
)


def combinations(composer: Composer, arguments: list[str]) -> list[list[str]]:
    """The overrides of each point of a sweep. The command line replaces a grid's key."""
    naming = [text for text in arguments if composer.parse(text).key_or_group == "experiment"]
    rest = [text for text in arguments if text not in naming]
    return [
        combination
        for experiment in composer.expand([text.lstrip("+") for text in naming])
        for grid in _grids(composer.compose(experiment, resolve=False))
        for combination in composer.expand([*experiment, *grid, *rest])
    ]


def fit_settings(composer: Composer, cells: list[list[str]]) -> list[list[str]]:
    """In `loss=ce,ce_psed loss.kernel=rbf`, for one, the kernel is left out for `ce`."""
    fitted = [[text for text in cell if _applies(composer, text, cell)] for cell in cells]
    applied = {text for cell in fitted for text in cell}
    for cell in cells:
        for text in cell:
            if text not in applied:
                known = sorted(_keys(composer, cell) | {"experiment"})
                raise unknown_key(composer.parse(text).key_or_group, known)
    return fitted


def without_effect(overrides: set[str], specs: list[RunSpec]) -> list[str]:
    """Settings that exist but that no run reads, such as a weight for `loss=ce`."""
    given = {text.partition("=")[0] for text in overrides}
    read = {key for spec in specs for key, value in settings(spec).items() if value is not None}
    with_gamma = [spec.loss for spec in specs if "gamma" in spec.loss.arguments]
    if all(loss.arguments.get("kernel") in ("cosine", "linear") for loss in with_gamma):
        read.discard("loss.gamma")
    return [key for key in _NOT_ALWAYS_READ if key in given - read]


def _grids(experiment: Composed) -> list[list[str]]:
    """An experiment's grids in Hydra's sweep syntax; without an experiment, one empty grid."""
    config = OmegaConf.create({key: experiment.config[key] for key in ("suites", "grids")})
    grids: Any = OmegaConf.to_container(config.grids, resolve=True)
    return [
        [
            f"{k}={','.join(map(spell, v)) if isinstance(v, list) else spell(v)}"
            for k, v in grid.items()
        ]
        for grid in grids
    ]


def _applies(composer: Composer, override: str, cell: list[str]) -> bool:
    key = composer.parse(override).key_or_group
    adds = override.startswith("+") and key.startswith(_OPEN_SECTIONS)
    if composer.is_group(override) or adds:
        return True
    known = _keys(composer, cell)
    parsed = composer.parse(override)
    removes_own = parsed.is_delete() and not key.startswith(_OPEN_SECTIONS)
    if removes_own or (
        key in ("trainer", "model.training") and not isinstance(parsed.value(), dict)
    ):
        raise ConfigError(
            f"'{override}' would take away settings that a run needs. "
            "Set one key, as in trainer.epochs=10."
        )
    # `trainer` mirrors the model's `training`.
    return key in known or key.replace("trainer.", "model.training.", 1) in known


def _keys(composer: Composer, cell: list[str]) -> set[str]:
    flat = flatten(composer.compose(cell, resolve=False).config)
    return {key.rsplit(".", cut)[0] for key in flat for cut in range(key.count(".") + 1)}
