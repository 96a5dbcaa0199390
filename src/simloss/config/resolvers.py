"""The functions that the built-in configs call, as `${simloss.NAME:...}`.

They return no plain list, which `--cfg job --resolve` cannot print.
"""

from collections.abc import Iterable, Mapping

from omegaconf import ListConfig, OmegaConf


def times(value: float, factors: Iterable[float]) -> ListConfig:
    return ListConfig([float(f"{value * factor:.12g}") for factor in factors])


def decays(usual: float) -> ListConfig:
    """Three weight decays, one of them the model's usual one, which the other losses get."""
    return times(usual, [0.1, 1, 10]) if usual else ListConfig([0.0, 1e-4, 1e-3])


def log_steps(first: float, last: float, count: int) -> ListConfig:
    ratio = (last / first) ** (1 / (count - 1))
    return ListConfig([float(f"{first * ratio**step:.4g}") for step in range(count)])


def tuned(table: Mapping[str, Mapping[str, float]], dataset: str, name: str, usual: float) -> float:
    return table[dataset][name] if str(dataset) in table else usual


def register_resolvers() -> None:
    for function in (times, decays, log_steps, tuned):
        OmegaConf.register_new_resolver(f"simloss.{function.__name__}", function, replace=True)
