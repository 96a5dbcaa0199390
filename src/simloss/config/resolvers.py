"""The functions that the built-in configs call, as `${simloss.NAME:...}`.

They return no plain list, which `--cfg job --resolve` cannot print.
"""

import pkgutil
from collections.abc import Iterable, Mapping

import yaml
from omegaconf import DictConfig, ListConfig, OmegaConf

from simloss.locations import PAPERS


def times(value: float, factors: Iterable[float]) -> ListConfig:
    return ListConfig([float(f"{value * factor:.12g}") for factor in factors])


def rates(usual: float, trials: int | None, otherwise: object) -> object:
    """Trials span a wide range, since the best rate follows the scale of the loss."""
    low, high = times(usual, [0.03, 10])
    return DictConfig({"low": low, "high": high, "log": True}) if trials else otherwise


def timm_size(name: str) -> int:
    """By name, since only `model=timm` should wait for torch."""
    return pkgutil.resolve_name("simloss.models.timm_encoder:default_config")(name).input_size[-1]


def decays(usual: float) -> ListConfig:
    """Three weight decays, one of them the model's usual one, which the other losses get."""
    return times(usual, [0.1, 1, 10]) if usual else ListConfig([0.0, 1e-4, 1e-3])


def if_searching(knob: str | None, search: object, then: object, otherwise: object) -> object:
    """By whether a loss has a setting of its own to search."""
    has_search = OmegaConf.is_dict(search) and search
    return then if has_search or knob not in (None, "weight_decay") else otherwise


def log_steps(first: float, last: float, count: int) -> ListConfig:
    ratio = (last / first) ** (1 / (count - 1))
    return ListConfig([float(f"{first * ratio**step:.4g}") for step in range(count)])


def tuned(table: Mapping[str, Mapping[str, float]], dataset: str, name: str, usual: float) -> float:
    return table[dataset][name] if str(dataset) in table else usual


def suite(paper: str, name: str) -> ListConfig:
    """One of the lists under `suites` in a built-in paper's paper.yaml."""
    # The safe loader in C, since every `status` and every sweep waits for this.
    keys = yaml.load((PAPERS / paper / "paper.yaml").read_bytes(), yaml.CSafeLoader)
    return ListConfig(flattened(keys["suites"][name]))


def flattened(items: object) -> list[object]:
    """YAML can nest a shared list, but cannot splice it in. One item is a list of one."""
    return [leaf for each in items for leaf in flattened(each)] if type(items) is list else [items]


def register_resolvers() -> None:
    for function in (times, rates, timm_size, decays, if_searching, log_steps, tuned, suite):
        OmegaConf.register_new_resolver(f"simloss.{function.__name__}", function, replace=True)
