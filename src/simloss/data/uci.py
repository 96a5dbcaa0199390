"""The provider of any data set that `ucimlrepo` can import, read as a user's table."""

import socket

from pydantic import Field, PositiveInt

from simloss.data import table
from simloss.data.cache import Entry, cached
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.fetch import STALL_SECONDS, Address, File, fetch
from simloss.data.settings import OpenSettings, Word, Words
from simloss.data.words import find_column
from simloss.errors import ConfigError, DataUnavailableError
from simloss.locations import Locations
from simloss.text import listing

_TASKS = {"Categorical": "classification", "Binary": "classification", "Continuous": "regression"}


class _Settings(OpenSettings):
    id: PositiveInt
    files: dict[str, str]
    target: Word | None = None
    drop: Words = Field(default=[])
    categorical: Words = Field(default=[])


def locate(config: Config, view: View, locations: Locations) -> Source:
    return table.locate(_as_table(config, locations), view, locations)


def load(config: Config, view: View, locations: Locations) -> Dataset:
    return table.load(_as_table(config, locations), view, locations)


def _as_table(config: Config, locations: Locations) -> Config:
    """The config of dataset=table that the repository's description amounts to."""
    settings = _Settings.of(config, "dataset.")
    about = cached(locations.data / "uci", settings.id, lambda: _describe(settings, locations))
    roles, types = about["roles"], about["types"]
    targets = [name for name in roles if roles[name] == "Target"]
    if settings.target is None and len(targets) != 1:
        raise ConfigError(f"Set dataset.target to one of: {listing(targets or roles, 30)}.")
    target = find_column(settings.target or targets[0], roles)
    features = [name for name in roles if roles[name] == "Feature" and name != target]
    tasks = [task.lower() for task in about["tasks"] if task.lower() in _TASKS.values()]
    task = _TASKS.get(types[target], tasks[0] if len(tasks) == 1 else None)
    # ucimlrepo's own frame has lost the labels that pandas takes for gaps, such as None.
    file = File(path=f"uci/{settings.id}/data.csv", sources=[Address(url=about["url"])])
    return {
        **config,
        "path": str(fetch(file, locations)),
        "target": target,
        "task": config.get("task") or task,
        "drop": [*settings.drop, *(name for name in roles if name not in [*features, target])],
        "categorical": [*settings.categorical, *(n for n in features if types[n] == "Categorical")],
        "separator": "comma",
        "decimal": "point",
        "header_row": 1,
    }


def _describe(settings: _Settings, locations: Locations) -> Entry:
    from ucimlrepo import fetch as client

    if locations.offline:
        raise DataUnavailableError(f"Cannot get UCI's set {settings.id}: SIMLOSS_OFFLINE is set.")
    # ucimlrepo takes neither an address nor a time-out.
    client.API_BASE_URL, usual = settings.files["api"], socket.getdefaulttimeout()
    socket.setdefaulttimeout(STALL_SECONDS)
    try:
        reply = client.fetch_ucirepo(id=settings.id)
    except Exception as error:  # it passes on those of urllib, json and pandas
        raise DataUnavailableError(
            f"Cannot get UCI's set {settings.id} ({error.__context__ or error}). Check the number "
            "in its page's address, or download it from there and use dataset=table."
        ) from error
    finally:
        socket.setdefaulttimeout(usual)
    about, variables = reply.metadata, reply.variables.set_index("name")
    columns = {"roles": variables["role"].to_dict(), "types": variables["type"].to_dict()}
    return {"url": about["data_url"], "tasks": about.get("tasks") or [], **columns}
