"""`simloss run`: the Hydra app."""

import argparse
import itertools
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from simloss.config.composing import GROUPS, OWN_SWEEPER
from simloss.errors import ConfigError, require, suggest
from simloss.locations import CONF, Locations
from simloss.sweep.launching import run_planned

_SHOWING_FLAGS = {"--cfg", "-c", "--info", "-i", "--help", "-h", "--hydra-help"}


def main(arguments: list[str]) -> int:
    flags, overrides = _separate(arguments)
    if any(re.match(r"hydra/launcher=(slurm|submitit)", text) for text in overrides):
        require("submitit", extra="slurm")
    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors are reported below, briefly
    os.environ["SIMLOSS_RESULTS"] = str(Locations.from_environment().results)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shows = _SHOWING_FLAGS & {flag.partition("=")[0] for flag in flags}
    if not shows:
        for text in overrides:
            if re.match(r"[+~]*hydra(/sweeper(?!=resuming$)|\.sweeper\._target_|\.mode=RUN)", text):
                raise ConfigError(f"'{text}': {OWN_SWEEPER}")
        # The sweeper applies settings cell by cell. Hydra would try them on the default cell first,
        # and so refuse `loss=ce,ce_psed loss.kernel=rbf`.
        settings = [text for text in overrides if not _for_hydra(text)]
        ConfigStore.instance().store(
            "command_line",
            {"arguments": [text.replace("${", "\\${") for text in settings]},
            "hydra/arguments",
            "hydra.sweeper",
        )
        shared = [text for text in settings if text.startswith(("experiment=", "results_dir="))]
        overrides = [*filter(_for_hydra, overrides), *shared, "+hydra/arguments=command_line"]
    own_arguments, sys.argv = sys.argv, ["simloss run", *overrides, *flags]
    try:
        with _with_own_options(flags) if shows else nullcontext(CONF) as folder:
            hydra.main(str(folder), "config", version_base="1.3")(run_planned)()
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise ConfigError(_explain(error)) from error
    finally:
        sys.argv = own_arguments
    return 0


@contextmanager
def _with_own_options(flags: list[str]) -> Iterator[Path]:
    """A config folder in which Hydra, too, finds a user's option before the built-in one."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("-c", "--cfg")  # or -c would be taken for the start of -cd
    own = parser.parse_known_args(flags)[0].config_dir
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(CONF, Path(scratch, "conf"), copy_function=shutil.copyfile))
        for option in (file.relative_to(CONF) for file in CONF.glob("*/**/*.yaml")):
            if own and (own / option).exists():
                shutil.copyfile(own / option, folder / option)
        yield folder


def _separate(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The flags and the overrides, since Hydra cannot parse a flag between two overrides."""
    flags: list[str] = []
    overrides: list[str] = []
    for previous, word in itertools.pairwise(["", *arguments]):
        if word in ("--dry-run", "--force", "--fail-fast", "--strict"):
            raise ConfigError(f"Write {word[2:].replace('-', '_')}=true in place of {word}.")
        is_override = re.match(r"~|[^-].*=", word) and previous not in ("--config-dir", "-cd")
        (overrides if is_override else flags).append(word)
    return flags, overrides


def _for_hydra(override: str) -> bool:
    return override.lstrip("+~").startswith(("hydra.", "hydra/"))


def _explain(error: Exception) -> str:
    if re.search(r"hydra[./](sweeper|arguments)|Sweeper", str(error)):
        return f"A config changes hydra/sweeper: {OWN_SWEEPER}"
    missing = re.search(r"Could not find '([^'/]+)/([^']+)'", str(error))
    if missing and missing[1] in GROUPS:
        options = getattr(error, "options", None) or []
        return f"There is no {missing[1]} '{missing[2]}'. {suggest(missing[2], options)}"
    text = str(error) or str(error.__cause__)
    text = text.partition("Config search path:")[0].partition("    full_key:")[0].strip()
    if type(error).__name__ == "OverrideParseException":
        return (
            f"Cannot read '{getattr(error, 'override', '')}': {text.splitlines()[0]}. "
            "Write key=value, and quote a value with special characters: "
            "'dataset.path=\"my file (1).csv\"'."
        )
    return text
