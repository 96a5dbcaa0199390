"""`simloss data list | fetch`: what can be had of the built-in data sets, and getting it."""

import argparse
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import yaml

from simloss.config.spec import InputKind
from simloss.data.dataset import Config, View, locate
from simloss.data.fetch import SILENT_HOSTS
from simloss.errors import ConfigError, DataUnavailableError, SimlossError, suggest
from simloss.locations import CONF, Locations


def main(arguments: list[str]) -> int:
    locations = Locations.from_environment()
    parser = argparse.ArgumentParser("simloss data", description="List or fetch the data sets.")
    parser.add_argument(
        "action",
        choices=["list", "fetch"],
        help="list shows what is here and downloads nothing; fetch downloads what is not",
    )
    parser.add_argument("names", nargs="*", help="data sets; by default all")
    parser.add_argument("--data", type=Path, default=locations.data, help="the cache folder")
    parser.add_argument("--strict", action="store_true", help="fail unless all are the originals")
    options = parser.parse_intermixed_args(arguments)
    fetching = options.action == "fetch"
    locations = replace(
        locations, data=options.data.absolute(), offline=locations.offline or not fetching
    )
    configs = _configs([name for names in options.names for name in names.split(",")])
    if fetching:
        shutil.rmtree(locations.data / SILENT_HOSTS, ignore_errors=True)  # try every host again
    width = max(map(len, configs))
    states = set()
    for name, config in configs.items():
        state, detail = _state(config, locations)
        if fetching and options.names and state == "yours":
            raise ConfigError(f"'{name}' stands for data of your own, which `simloss run` gets.")
        if state == "missing" and not fetching:
            detail = ""
        states.add(state)
        print(f"{name:<{width}}  {state:<8}  {config['title']}", flush=True)
        if detail:
            print(f"{'':<{width + 12}}{detail}")
    if "missing" in states and not fetching:
        print("\n`simloss data fetch NAME` gets a missing one, or says how to.", file=sys.stderr)
    refused = {"failed"}
    if fetching and options.names:
        refused |= {"missing"}
    if options.strict:
        refused |= {"missing", "stand-in"}
    return int(bool(states & refused))


def _configs(names: list[str]) -> dict[str, Config]:
    files = {file.stem: file for file in sorted((CONF / "dataset").glob("*.yaml"))}
    for name in names:
        if name not in files:
            raise ConfigError(f"There is no data set '{name}'. {suggest(name, files)}")
    return {name: yaml.safe_load(files[name].read_text("utf-8")) for name in names or files}


def _state(config: Config, locations: Locations) -> tuple[str, str]:
    if needed := [f"dataset.{option}" for option, value in config.items() if value == "???"]:
        return "yours", f"Needs {' and '.join(needed)}."
    # As images, a collection needs no pretrained weights; only its files are asked for.
    kind: InputKind = "image" if "image" in config["inputs"] else config["inputs"][0]
    try:
        source = locate(config, View(kind, 32 if kind == "image" else None), locations)
    except DataUnavailableError as error:
        return "missing", str(error)
    except SimlossError as error:
        return "failed", str(error)
    return source.origin, source.note
