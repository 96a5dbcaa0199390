"""simloss as Hydra's sweeper."""

from functools import partial
from pathlib import Path

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from simloss.config.composing import Composer
from simloss.config.options import NOT_IN_KEY
from simloss.config.overrides import explicit_keys
from simloss.errors import ConfigError
from simloss.sweep.announcing import say
from simloss.sweep.launching import launch
from simloss.sweep.planning import Planner
from simloss.sweep.sweep import sweep


def run_sweep(
    arguments: list[str], context: HydraContext, task: TaskFunction, config: DictConfig
) -> None:
    if (name := config.hydra.job.config_name) not in ("config", "config.yaml"):
        raise ConfigError(
            f"simloss cannot start from --config-name {name}. Save its settings as "
            "experiment/NAME.yaml in your --config-dir folder, and add experiment=NAME."
        )
    composer = Composer(context.config_loader, list(config.hydra.overrides.hydra))
    points = Planner(composer).plan(arguments)
    for file in composer.replaced():
        built_in = f"{Path(file).parent.name} '{Path(file).stem}'"
        say([f"note: your {file} is used in place of the built-in {built_in}."])
    for text in arguments:
        key = composer.parse(text).key_or_group
        if key in NOT_IN_KEY - {"tag"} and composer.count([text]) > 1:
            say([f"warning: {key} makes no new run, so only the last value of {text} counts."])
    make_launcher = partial(Plugins.instance().instantiate_launcher, context, task, config)
    launching = partial(launch, config=config, make_launcher=make_launcher)
    sweep(points, launching, composer.user_folders, explicit_keys(composer, arguments))
