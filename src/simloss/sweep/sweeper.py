"""simloss as Hydra's sweeper."""

import sys
from functools import partial
from pathlib import Path

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from simloss.config.composing import Composer
from simloss.config.overrides import explicit_keys
from simloss.sweep.launching import launch
from simloss.sweep.planning import Planner
from simloss.sweep.sweep import sweep


def run_sweep(
    arguments: list[str], context: HydraContext, task: TaskFunction, config: DictConfig
) -> None:
    composer = Composer(context.config_loader, list(config.hydra.overrides.hydra))
    points = Planner(composer).plan(arguments)
    for file in composer.replaced():
        built_in = f"{Path(file).parent.name} '{Path(file).stem}'"
        print(f"note: your {file} is used in place of the built-in {built_in}.", file=sys.stderr)
    make_launcher = partial(Plugins.instance().instantiate_launcher, context, task, config)
    launching = partial(launch, config=config, make_launcher=make_launcher)
    sweep(points, launching, composer.user_folders, explicit_keys(composer, arguments))
