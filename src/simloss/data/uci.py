"""The provider of any data set that the UCI repository's API offers, read as a user's table."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from simloss.data import table
from simloss.data.dataset import Dataset, Source, View
from simloss.data.download import DownloadError, download
from simloss.data.fetch import find
from simloss.errors import ConfigError, DataError, DataUnavailableError
from simloss.files import atomic_write
from simloss.locations import Locations

_TASK_OF_TYPE = {
    "Categorical": "classification",
    "Binary": "classification",
    "Continuous": "regression",
}


def locate(config: dict[str, Any], view: View, locations: Locations) -> Source:
    return table.locate(_as_table(config, locations), view, locations)


def load(config: dict[str, Any], view: View, locations: Locations) -> Dataset:
    return table.load(_as_table(config, locations), view, locations)


def _as_table(config: dict[str, Any], locations: Locations) -> dict[str, Any]:
    """The config of dataset=table that the repository's description amounts to."""
    number = str(config["id"])
    if not number.isdecimal():
        raise ConfigError(f"dataset.id={number} must be the number in a UCI data set's address.")
    about = _description(
        _get(
            f"uci/{number}/description.json",
            f"{config['files']['api']}?id={number}",
            lambda reply: _description(reply, number),
            locations,
        ),
        number,
    )
    variables = {str(variable["name"]): variable for variable in about["variables"]}
    target = _target(config, variables, about["name"])
    path = _get(
        f"uci/{number}/data.csv",
        about["data_url"],
        lambda reply: _check_table(reply, about["data_url"], variables),
        locations,
    )
    features = [name for name, variable in variables.items() if variable["role"] == "Feature"]
    unused = [name for name in variables if name not in features]
    categorical = [name for name in features if variables[name]["type"] == "Categorical"]
    tasks = [task.lower() for task in about.get("tasks") or []]
    tasks = [task for task in tasks if task in _TASK_OF_TYPE.values()]
    task = _TASK_OF_TYPE.get(variables[target]["type"], tasks[0] if len(tasks) == 1 else None)
    return config | {
        "path": str(path),
        "target": target,
        "task": config.get("task") or task,
        "drop": _joined(config.get("drop"), unused, target),
        "categorical": _joined(config.get("categorical"), categorical, target),
        "separator": "comma",
        "decimal": "point",
        "header_row": 1,
    }


def _get(name: str, url: str, check: Callable[[Path], object], locations: Locations) -> Path:
    """The cached file; a reply enters the cache only if it passes the check."""
    if found := find({"path": name}, locations):
        return found
    cached = locations.data / name
    try:
        with atomic_write(cached) as scratch:
            download(url, scratch, locations)
            check(scratch)
    except DownloadError as error:
        if error.status == 404 and cached.suffix == ".json":
            raise _unknown(cached.parent.name) from error
        raise DataUnavailableError(
            f"Cannot get {url}: {error}. Try again later, or put the file at {cached}."
        ) from error
    return cached


def _description(reply: Path, number: str) -> dict[str, Any]:
    try:
        answer = json.loads(reply.read_bytes())
        if answer["status"] == 404:
            raise _unknown(number)
        if answer["status"] != 200:
            raise DataUnavailableError(
                f"UCI answered with status {answer['status']} for data set {number}: "
                f"{answer.get('message')}"
            )
        about = answer["data"]
        if not about["data_url"]:
            raise ConfigError(
                f"UCI has data set {number} ({about['name']}) but offers no table of it. "
                "Download it from its page and use dataset=table."
            )
        complete = all({"name", "role", "type"} <= set(each) for each in about["variables"])
        if complete and about["name"] and about["data_url"].startswith(("http://", "https://")):
            return about
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, AttributeError):
        pass
    raise DataUnavailableError(
        f"UCI's reply for data set {number} is not a description; the site may be down. "
        "Try again later."
    )


def _check_table(reply: Path, url: str, variables: dict[str, Any]) -> None:
    with reply.open(encoding="utf-8", errors="replace") as stream:
        header = stream.readline()
    if header.lstrip().startswith("<") or not any(name in header for name in variables):
        raise DataError(f"{url} sent something other than the table. Try again later.")


def _target(config: dict[str, Any], variables: dict[str, Any], title: str) -> str:
    chosen = config.get("target")
    if chosen is None:
        found = [name for name, variable in variables.items() if variable["role"] == "Target"]
    else:
        found = [name for name in variables if name.casefold() == str(chosen).casefold()]
    if len(found) != 1:
        problem = f"{len(found)} targets" if chosen is None else f"no column '{chosen}'"
        choices = ", ".join((found or list(variables))[-30:])
        raise ConfigError(f"{title} has {problem}. Set dataset.target to one of: {choices}.")
    return found[0]


def _joined(given: Any, described: list[str], target: str) -> list[str]:
    own = [] if given is None else given if isinstance(given, list) else [given]
    return [*own, *(name for name in described if name != target)]


def _unknown(number: str) -> ConfigError:
    return ConfigError(f"UCI has no data set {number}. Use the number in its page's address.")
