"""Hydra only takes sweepers from here, and imports this in every app, so the work is elsewhere."""

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class ResumingSweeper(Sweeper):
    def __init__(self, params: dict[str, str] | None, arguments: list[str]) -> None:
        self.arguments = [*(f"{key}={value}" for key, value in (params or {}).items()), *arguments]

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.app = (hydra_context, task_function, config)

    def sweep(self, arguments: list[str]) -> None:
        from simloss.sweep.sweep import sweep

        sweep(self.arguments, *self.app)
