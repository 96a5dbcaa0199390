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

_LOCATION_KEYS = ("results_dir", "data_dir", "mirror", "offline")
_DEVICE = re.compile(r"auto|cpu|cuda|(cuda:)?\d+")
_TAG = "a name without a comma, or a list of them (quote a name such as 1.10)"
_DEADLINE = "a date and a time, such as 2030-01-31T07:30"


def _is_time(text: str) -> bool:
    try:
        return bool(datetime.fromisoformat(text))
    except ValueError:
        return False


def _is_tag(tag: object) -> bool:
    if isinstance(tag, list):
        return all(not isinstance(name, list) and _is_tag(name) for name in tag)
    return tag is None or (type(tag) in (str, int) and bool(re.fullmatch(r"[^,\n]+", str(tag))))


@dataclass(frozen=True)
class Options:
    device: Annotated[str, must_be("auto, cpu, cuda or cuda:N", _DEVICE.fullmatch)]
    devices: Annotated[list[NonNegativeInt], must_be("a list of GPUs, such as [0,1]", len)] | None
    jobs_per_device: PositiveInt
    workers: PositiveInt | None
    isolation: Literal["process", "thread"]
    memory_mb: Positive | None
    checkpoint_seconds: float
    time_limit: Positive | None
    force: bool
    fail_fast: bool
    strict: bool
    dry_run: bool
    summary: bool
    tag: Annotated[object, must_be(_TAG, _is_tag)] = None
    tensorboard: bool = False
    deadline: Annotated[str, must_be(_DEADLINE, _is_time)] | None = None

    @property
    def gpu_slots(self) -> list[tuple[int, int]]:
        """Each slot's number and GPU, with every GPU's first slot ahead of any second."""
        return [(slot, gpu) for slot in range(self.jobs_per_device) for gpu in self.devices or []]

    def past_deadline(self) -> bool:
        if self.deadline is None:
            return False
        return time.time() > datetime.fromisoformat(self.deadline).timestamp()

    @property
    def tags(self) -> list[str]:
        given = self.tag if isinstance(self.tag, list) else [self.tag]
        return [str(name) for name in given if name is not None]


# These change no score, so a sweep over one of them has the same runs again.
NOT_IN_KEY = {*(field.name for field in fields(Options)), *_LOCATION_KEYS, "keep_model"}


def options_of(config: Mapping[str, Any]) -> Options:
    options = validated(Options, {field.name: config[field.name] for field in fields(Options)})
    if options.isolation == "thread" and options.time_limit:
        raise ConfigError("time_limit needs a process to stop. Leave out isolation=thread.")
    return options


def locations_of(config: Mapping[str, Any]) -> Locations:
    usual = Locations.from_environment()
    paths = {"results": "results_dir", "data": "data_dir", "mirror": "mirror"}
    given = {
        name: Path(str(config[key])).expanduser().absolute()
        for name, key in paths.items()
        if config[key]
    }
    if config["offline"] not in (None, True, False):
        raise ConfigError(f"offline must be true or false, not {config['offline']!r}.")
    offline = usual.offline if config["offline"] is None else bool(config["offline"])
    return replace(usual, offline=offline, **given)
