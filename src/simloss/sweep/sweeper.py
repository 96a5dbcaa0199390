"""simloss as Hydra's sweeper."""

from functools import partial

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from simloss.config.composing import Composer
from simloss.errors import ConfigError
from simloss.locations import CONF
from simloss.sweep.launching import launch
from simloss.sweep.planning import Planner
from simloss.sweep.sweep import sweep


def run_sweep(
    arguments: list[str], context: HydraContext, task: TaskFunction, config: DictConfig
) -> None:
    composer = Composer(context.config_loader, list(config.hydra.overrides.hydra))
    _refuse_clashes(composer)
    points = Planner(composer).plan(arguments)
    make_launcher = partial(Plugins.instance().instantiate_launcher, context, task, config)
    launching = partial(launch, config=config, make_launcher=make_launcher)
    sweep(points, launching, composer.user_folders)


def _refuse_clashes(composer: Composer) -> None:
    """Hydra would silently prefer the built-in file."""
    for folder in composer.user_folders:
        for built_in in CONF.glob("*/*.yaml"):
            own = folder / built_in.relative_to(CONF)
            if own.exists() and not own.samefile(built_in):
                raise ConfigError(
                    f"{own} has the name of the built-in {own.parent.name} '{own.stem}', "
                    f"which would hide it. Rename it, to my_{own.name} for example."
                )
