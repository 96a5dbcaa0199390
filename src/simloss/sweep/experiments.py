"""What the built-in experiments would ask for, read from their files without planning."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from omegaconf import OmegaConf

from simloss.config.resolvers import flattened, register_resolvers
from simloss.config.settings import flatten, spell
from simloss.locations import CONF
from simloss.store.run import parse_variant
from simloss.sweep import ledger

_NOT_IN_VARIANT = {
    *("dataset", "model", "loss", "protocol", "condition"),
    *("defaults", "grids", "extra", "baseline", "summariser", "device", "keep_model"),
}


class Request(NamedTuple):
    """A run at the full budget, by the names and settings that ask for it."""

    names: tuple[str, ...]  # see `ledger.asked_for`
    protocol: str
    settings: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, entry: ledger.Entry) -> "Request":
        settings = parse_variant(entry.cell.variant)
        settings.pop("condition", None)
        return cls(tuple(entry.asked), entry.cell.protocol, frozenset(settings.items()))


def built_in_experiments() -> dict[str, list[Request]]:
    register_resolvers()
    suites = OmegaConf.to_object(OmegaConf.load(CONF / "suites.yaml"))
    experiments = {}
    for file in (CONF / "experiment").glob("*.yaml"):
        config: Any = OmegaConf.to_container(OmegaConf.load(file))
        grids = OmegaConf.to_object(OmegaConf.merge(suites, {"grids": config["grids"]}).grids)
        experiments[file.stem] = list(_requests(config | {"grids": grids}))
    return experiments


def _requests(experiment: dict[str, Any]) -> Iterator[Request]:
    usual = experiment.get("defaults", [{"override /protocol": "fair"}])[-1]  # overrides come last
    shared = flatten(experiment)
    for grid in experiment["grids"]:
        for values in itertools.product(*map(flattened, grid.values())):
            chosen: dict[str, Any] = shared | dict(zip(grid, values, strict=True))
            yield Request(
                tuple(ledger.asked_for(chosen)),
                chosen.get("protocol", usual["override /protocol"]),
                frozenset((k, spell(v)) for k, v in chosen.items() if k not in _NOT_IN_VARIANT),
            )
