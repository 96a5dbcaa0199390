"""The array that a view asks for: resized pixels, or an extractor's features."""

import re
from dataclasses import dataclass
from typing import Any

from simloss.data.dataset import View
from simloss.errors import ConfigError


@dataclass(frozen=True)
class Pixels:
    channels: int
    height: int
    width: int

    @property
    def name(self) -> str:
        return f"{self.channels}x{self.height}x{self.width}px"


@dataclass(frozen=True)
class Features:
    extractor: str
    size: int = 224

    @property
    def pixels(self) -> Pixels:
        return Pixels(3, self.size, self.size)

    @property
    def name(self) -> str:
        return f"{self.extractor}-{self.size}px"


Form = Pixels | Features


def form_of(config: dict[str, Any], view: View, extractor_size: int | None = None) -> Form:
    """`extractor_size` is the resolution of a reduced copy, which the config may override."""
    channels = config["channels"]
    if channels not in (1, 3):
        raise ConfigError(f"dataset.channels must be 1 (grey) or 3 (colour), not {channels!r}.")
    if view.kind == "image":
        size = _side(view.image_size, "model.image_size")
        return Pixels(channels, size, size)
    if config.get("extractor"):
        extractor = str(config["extractor"]).removeprefix("timm/")
        if not re.fullmatch(r"\w[\w.-]*", extractor):
            raise ConfigError(
                f"dataset.extractor='{extractor}' is no model's name. Give vgg16, vgg19, moco_v3 "
                "or a timm name such as resnet18.a1_in1k."
            )
        wanted = config.get("extractor_size") or extractor_size or Features.size
        return Features(extractor, _side(wanted, "dataset.extractor_size"))
    sides = config["table_size"]
    if not isinstance(sides, list) or len(sides) != 2:
        sides = [sides, sides]
    return Pixels(channels, *(_side(side, "dataset.table_size") for side in sides))


def _side(value: object, setting: str) -> int:
    if not isinstance(value, int) or value < 1:
        raise ConfigError(f"{setting} must be a number of pixels, not {value!r}.")
    return value
