"""How and where a sweep runs; conf/config.yaml explains each setting. None is in a run's key."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import NonNegativeInt, PositiveInt

from simloss.config.spec import Positive
from simloss.config.validation import must_be, validated
from simloss.errors import ConfigError
from simloss.locations import Locations

Device = Annotated[
    str, must_be("auto, cpu, cuda or cuda:N", re.compile(r"auto|cpu|cuda|(cuda:)?\d+").fullmatch)
]
Tag = Annotated[str, must_be("a name without a comma", re.compile(r"[^,\n]+").fullmatch)] | int
Time = Annotated[str, must_be("a time such as 2030-01-31T07:30", datetime.fromisoformat)]


@dataclass(frozen=True)
class Options:
    results_dir: str | int | None
    data_dir: str | int | None
    mirror: str | int | None
    offline: bool | None
    device: Device
    devices: Annotated[list[NonNegativeInt], must_be("a list of GPUs, such as [0,1]", len)] | None
    jobs_per_device: PositiveInt
    workers: PositiveInt | None
    isolation: Literal["process", "thread"]
    memory_mb: Positive | None
    checkpoint_seconds: float
    time_limit: Positive | None
    deadline: Time | None
    force: bool
    fail_fast: bool
    strict: bool
    dry_run: bool
    summary: bool
    tag: Tag | list[Tag] | None
    tensorboard: bool

    @property
    def tags(self) -> list[str]:
        given = self.tag if isinstance(self.tag, list) else [self.tag]
        return [str(name) for name in given if name is not None]

    def past_deadline(self) -> bool:
        end = self.deadline and datetime.fromisoformat(self.deadline).timestamp()
        return bool(end and time.time() > end)

    def locations(self) -> Locations:
        """Those that are not set come from the environment."""
        paths = {"results": self.results_dir, "data": self.data_dir, "mirror": self.mirror}
        given = {name: Path(str(p)).expanduser().absolute() for name, p in paths.items() if p}
        usual = Locations.from_environment()
        offline = usual.offline if self.offline is None else self.offline
        return replace(usual, offline=offline, **given)


# These change no score, so a sweep over one of them has the same runs again.
NOT_IN_KEY = {*(field.name for field in fields(Options)), "keep_model"}


def options_of(config: Mapping[str, Any]) -> Options:
    options = validated(Options, {field.name: config[field.name] for field in fields(Options)})
    if options.isolation == "thread" and options.time_limit:
        raise ConfigError("time_limit needs a process to stop. Leave out isolation=thread.")
    return options
