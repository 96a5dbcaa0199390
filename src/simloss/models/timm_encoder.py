"""Any network of timm's as an encoder."""

import difflib
from typing import Any

import torch
from torch import nn

from simloss.data.images import weights
from simloss.errors import ConfigError, require
from simloss.locations import Locations


class TimmEncoder(nn.Module):
    """The embedding is what the network's own classifier would get."""

    def __init__(
        self, input_shape: tuple[int, int, int], *, name: str, pretrained: bool = False
    ) -> None:
        super().__init__()
        options: dict[str, Any] = {}
        if default_config(name).fixed_input_size:
            options["img_size"] = input_shape[-1]
        if pretrained:
            file, *_ = weights.obtain(name, Locations.from_environment())
            options["pretrained_cfg_overlay"] = {"file": str(file), "custom_load": False}
        timm = require("timm", extra="images")
        self.network = timm.create_model(name, pretrained, num_classes=0, **options)
        self.to(memory_format=torch.channels_last)

    @staticmethod
    def channel_moments(name: str, **_: object) -> list[tuple[float, ...]]:
        config = default_config(name)
        return [config.mean, config.std]

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.network(images.contiguous(memory_format=torch.channels_last))


def default_config(name: str) -> Any:
    """timm's record of a network's input size and normalisation."""
    timm = require("timm", extra="images")
    known = [*timm.list_models(), *timm.list_pretrained()]
    if name not in known:
        close = difflib.get_close_matches(str(name), known, n=1)
        advice = f"Did you mean '{close[0]}'?" if close else "See timm.list_pretrained()."
        raise ConfigError(f"model.name='{name}' is no network of timm's. {advice}")
    return timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
