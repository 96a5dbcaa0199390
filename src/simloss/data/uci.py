"""The provider of any data set that `ucimlrepo` can import, read as a user's table."""

import json
import socket
from pathlib import Path

from pydantic import Field, PositiveInt

from simloss.data import table
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.fetch import ATTEMPTS, STALL_SECONDS, Address, File, fetch, find
from simloss.data.settings import OpenSettings, Word, Words
from simloss.errors import ConfigError, DataError, DataUnavailableError
from simloss.files import atomic_write
from simloss.locations import Locations

_TASKS = {"Categorical": "classification", "Binary": "classification", "Continuous": "regression"}


class _Settings(OpenSettings):
    id: PositiveInt
    files: dict[str, str]
    target: Word | None = None
    drop: Words = Field(default=[])
    categorical: Words = Field(default=[])


class _Variable(OpenSettings):
    name: str
    role: str
    type: str = ""


class _Description(OpenSettings):
    name: str
    data_url: str = Field(pattern="^https?://")
    tasks: list[str] = Field(default=[])
    variables: list[_Variable]


def locate(config: Config, view: View, locations: Locations) -> Source:
    return table.locate(_as_table(config, locations), view, locations)


def load(config: Config, view: View, locations: Locations) -> Dataset:
    return table.load(_as_table(config, locations), view, locations)


def _as_table(config: Config, locations: Locations) -> Config:
    """The config of dataset=table that the repository's description amounts to."""
    settings = _Settings.of(config, "dataset.")
    about = _describe(settings, locations)
    # ucimlrepo's own frame has lost the labels that pandas takes for gaps, such as None.
    file = File(path=f"uci/{settings.id}/data.csv", sources=[Address(url=about.data_url)])
    path = _checked_table(fetch(file, locations), about, locations)
    target = _target(settings.target, about)
    others = [variable for variable in about.variables if variable is not target]
    unused = [v.name for v in others if v.role != "Feature"]
    categorical = [v.name for v in others if (v.role, v.type) == ("Feature", "Categorical")]
    tasks = [task.lower() for task in about.tasks if task.lower() in _TASKS.values()]
    task = _TASKS.get(target.type, tasks[0] if len(tasks) == 1 else None)
    return {
        **config,
        "path": str(path),
        "target": target.name,
        "task": config.get("task") or task,
        "drop": [*settings.drop, *unused],
        "categorical": [*settings.categorical, *categorical],
        "separator": "comma",
        "decimal": "point",
        "header_row": 1,
    }


def _describe(settings: _Settings, locations: Locations) -> _Description:
    file = File(path=f"uci/{settings.id}/description.json")
    if found := find(file, locations):
        return _Description.of(json.loads(found.read_bytes())["data"], f"{found}: ")
    if locations.offline:
        raise DataUnavailableError(f"Cannot get UCI's set {settings.id}: SIMLOSS_OFFLINE is set.")
    about = _ask_repository(settings)
    with atomic_write(locations.data / file.path) as scratch:
        scratch.write_text(json.dumps({"status": 200, "data": about.model_dump()}))
    return about


def _ask_repository(settings: _Settings) -> _Description:
    from ucimlrepo import fetch as client

    # ucimlrepo takes neither an address nor a time-out, and calls a failed download "not found".
    usual = client.API_BASE_URL, socket.getdefaulttimeout()
    client.API_BASE_URL = settings.files["api"]
    socket.setdefaulttimeout(STALL_SECONDS)
    try:
        for _ in range(ATTEMPTS):
            try:
                reply = client.fetch_ucirepo(id=settings.id)
                variables = json.loads(reply.variables.to_json(orient="records"))
                return _Description.of({**reply.metadata, "variables": variables})
            except Exception as error:  # it passes on those of urllib, json and pandas
                cause = error.__context__ or error
            if isinstance(cause, client.DatasetNotFoundError) or getattr(cause, "code", 0) == 404:
                raise ConfigError(
                    f"UCI offers no table with dataset.id={settings.id} ({cause}). Use the number "
                    "in its page's address, or download it from there and use dataset=table."
                )
            if "timed out" in str(cause):
                break
    finally:
        client.API_BASE_URL = usual[0]
        socket.setdefaulttimeout(usual[1])
    raise DataUnavailableError(
        f"Cannot get UCI's set {settings.id}: {cause}. The site may be down; try again later."
    )


def _checked_table(path: Path, about: _Description, locations: Locations) -> Path:
    with path.open(encoding="utf-8", errors="replace") as stream:
        header = stream.readline()
    if header.lstrip().startswith("<") or not any(v.name in header for v in about.variables):
        (locations.data / "uci" / path.parent.name / path.name).unlink(missing_ok=True)
        raise DataError(f"{about.data_url} sent something other than the table. Try again later.")
    return path


def _target(chosen: str | None, about: _Description) -> _Variable:
    if chosen is None:
        found = [v for v in about.variables if v.role == "Target"]
    else:
        found = [v for v in about.variables if v.name.casefold() == chosen.casefold()]
    if len(found) != 1:
        problem = f"{len(found)} targets" if chosen is None else f"no column '{chosen}'"
        choices = ", ".join(variable.name for variable in (found or about.variables)[-30:])
        raise ConfigError(f"{about.name} has {problem}. Set dataset.target to one of: {choices}.")
    return found[0]
