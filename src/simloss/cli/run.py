"""`simloss run`, which takes the command line of a Hydra app."""

import os
import re
import signal
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra._internal.utils import _run_hydra, get_args_parser
from hydra.errors import HydraException, OverrideParseException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simloss.config.composing import Composer
from simloss.config.overrides import combinations, fit_settings
from simloss.errors import ConfigError, require
from simloss.locations import CONF, Locations
from simloss.sweep.sweep import sweep

_OWN_FLAGS = ("overrides", "config_dir", "multirun", "cfg", "resolve")


def main(arguments: list[str]) -> int:
    hydra.version.setbase("1.3")
    parser = get_args_parser()
    flags, unknown = parser.parse_known_intermixed_args(arguments)
    os.environ["SIMLOSS_RESULTS"] = str(Locations.from_environment().results)
    if flags.help or flags.hydra_help or flags.info or flags.cfg not in (None, "job"):
        _run_hydra(flags, parser, main, str(CONF), "config")
        return 0
    others = [name for name, value in vars(flags).items() if value and name not in _OWN_FLAGS]
    if unknown := unknown or [f"--{name.replace('_', '-')}" for name in others]:
        raise ConfigError(
            f"simloss run does not take {unknown[0]}. Write settings as key=value, such as "
            "dry_run=true, or save them as experiment/NAME.yaml in your --config-dir folder."
        )
    folder = flags.config_dir and Path(flags.config_dir)
    if folder and not folder.is_dir():
        raise ConfigError(f"--config-dir {folder} is no folder.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run(folder, flags.overrides, only_show=flags.cfg or flags.resolve)
    except OverrideParseException as error:
        raise ConfigError(
            f"Cannot read '{error.override}'. Write key=value, and quote a value with special "
            "characters: 'dataset.path=\"my file (1).csv\"'."
        ) from error
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        text = str(error) or str(error.__cause__)
        raise ConfigError(re.split("Config search path:|    full_key:", text)[0].strip()) from error
    return 0


def _run(folder: Path | None, overrides: list[str], *, only_show: bool) -> None:
    for_hydra = [text for text in overrides if re.match(r"[+~]*hydra[./]", text)]
    settings = [text for text in overrides if text not in for_hydra]
    if any(re.match("hydra/launcher=(slurm|submitit)", text) for text in for_hydra):
        require("submitit", extra="slurm")
    composer, slurm = Composer(folder, for_hydra), None
    if node := composer.hydra_node(settings):
        if not node.sweeper.get("_target_", "BasicSweeper").endswith("BasicSweeper"):
            raise ConfigError("simloss takes no other sweeper. For a search, set protocol.trials.")
        settings = [*(f"{k}={v}" for k, v in (node.sweeper.params or {}).items()), *settings]
        launcher: Any = OmegaConf.to_container(node.launcher, resolve=True)
        kind = launcher["_target_"].rpartition(".")[2]
        if kind == "SlurmLauncher":
            slurm = launcher
        elif kind in ("JoblibLauncher", "LocalLauncher"):
            if own := [text for text in for_hydra if re.search(r"launcher\.(?!n_jobs=)", text)]:
                raise ConfigError(
                    f"Local jobs run on simloss's own workers, which do not take {own[0]}. "
                    "Use workers, time_limit or devices."
                )
            if launcher.get("n_jobs", -1) > 0:
                settings.insert(0, f"workers={launcher['n_jobs']}")
        elif kind != "BasicLauncher":
            raise ConfigError("simloss runs jobs here, or with hydra/launcher=slurm on a cluster.")
    if not only_show:
        sweep(composer, settings, slurm)
        return
    for run in fit_settings(composer, combinations(composer, settings)):
        print(f"--- # {' '.join(run)}\n{OmegaConf.to_yaml(composer.compose(run).config)}", end="")
