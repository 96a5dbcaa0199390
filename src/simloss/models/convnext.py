"""torchvision's ConvNeXt as an encoder."""

from collections.abc import Sequence

import torch
from torch import nn

from simloss.errors import ConfigError, require
from simloss.models.pretrained import load_pretrained

_TINY_CHANNELS, _TINY_DEPTHS = (96, 192, 384, 768), (3, 3, 9, 3)


class ConvNeXt(nn.Module):
    """The defaults are ConvNeXt-T; the embedding is the pooled and normalised last stage."""

    def __init__(
        self,
        input_shape: tuple[int, int, int],
        *,
        channels: Sequence[int] = _TINY_CHANNELS,
        depths: Sequence[int] = _TINY_DEPTHS,
        stochastic_depth: float = 0.1,
        layer_scale: float = 1e-6,
        pretrained: bool = False,
    ) -> None:
        super().__init__()
        if len(channels) != len(depths) or sum(depths) < 2:
            raise ConfigError(
                f"model.channels={list(channels)} and model.depths={list(depths)} need one "
                "number for each stage, and two blocks or more in all."
            )
        stride = 2 ** (len(depths) + 1)
        if min(input_shape[1:]) < stride:
            raise ConfigError(f"{len(depths)} stages need model.image_size={stride} or more.")
        if pretrained and (tuple(channels), tuple(depths)) != (_TINY_CHANNELS, _TINY_DEPTHS):
            raise ConfigError(
                "model.pretrained=true needs the sizes of ConvNeXt-T: "
                "use budget=full and the model's default sizes."
            )
        convnext = require("torchvision.models.convnext", extra="images")
        stages = list(map(convnext.CNBlockConfig, channels, [*channels[1:], None], depths))
        self.network = convnext.ConvNeXt(stages, stochastic_depth, layer_scale)
        self.network.classifier[-1] = nn.Identity()
        if pretrained:
            load_pretrained(self.network, "convnext_tiny")

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """(rows, 1 or 3, height, width) -> (rows, channels[-1])."""
        colour = images.expand(-1, 3, -1, -1)
        return self.network(colour.contiguous(memory_format=torch.channels_last))
