"""`simloss data list | fetch`: what can be had of the built-in data sets, and getting it."""

import argparse
from dataclasses import replace

import yaml

from simloss.data.dataset import Config, View, locate
from simloss.errors import DataUnavailableError, SimlossError, check_known
from simloss.locations import CONF, Locations


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("simloss data", description="List or fetch the data sets.")
    parser.add_argument("action", choices=["list", "fetch"], help="only fetch downloads")
    parser.add_argument("names", nargs="*", help="data sets; by default all")
    parser.add_argument("--strict", action="store_true", help="fail unless all are the originals")
    options = parser.parse_intermixed_args(arguments)
    locations, refused = Locations.from_environment(), {"failed"}
    if options.action == "list":
        locations = replace(locations, offline=True)
    elif options.names:
        refused |= {"missing", "yours"}
    if options.strict:
        refused |= {"missing", "stand-in"}
    files = {file.stem: file for file in sorted((CONF / "dataset").glob("*.yaml"))}
    names = [name for names in options.names for name in names.split(",")] or list(files)
    check_known(names, files, "data set")
    width, states = max(map(len, names)), set()
    for name in names:
        config = yaml.safe_load(files[name].read_text("utf-8"))
        state, detail = _state(config, locations)
        states.add(state)
        print(f"{name:<{width}}  {state:<8}  {config['title']}", flush=True)
        if detail and (state != "missing" or options.action == "fetch"):
            print(f"{'':<{width + 12}}{detail}")
    return int(bool(states & refused))


def _state(config: Config, locations: Locations) -> tuple[str, str]:
    if needed := [f"dataset.{option}" for option, value in config.items() if value == "???"]:
        return "yours", f"Needs {' and '.join(needed)}."
    # As images, a collection needs no pretrained weights; only its files are asked for.
    view = View("image", 32) if "image" in config["inputs"] else View(config["inputs"][0])
    try:
        source = locate(config, view, locations)
    except SimlossError as error:
        return "missing" if isinstance(error, DataUnavailableError) else "failed", str(error)
    return source.origin, source.note
