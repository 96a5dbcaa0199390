"""torchvision's Vision Transformer as an encoder."""

import torch
from torch import nn

from simloss.errors import ConfigError, require
from simloss.models.pretrained import load_pretrained


class ViT(nn.Module):
    """The defaults are ViT-B/16; the embedding is the class token."""

    def __init__(
        self,
        input_shape: tuple[int, int, int],
        *,
        patch_size: int = 16,
        depth: int = 12,
        heads: int = 12,
        width: int = 768,
        mlp_width: int = 3072,
        pretrained: bool = False,
    ) -> None:
        super().__init__()
        size = input_shape[-1]
        if size % patch_size:
            raise ConfigError(
                f"model.image_size={size} must be a multiple of model.patch_size={patch_size}."
            )
        if width % heads:
            raise ConfigError(f"model.width={width} must be a multiple of model.heads={heads}.")
        if pretrained and (size, patch_size, depth, heads, width) != (224, 16, 12, 12, 768):
            raise ConfigError(
                "model.pretrained=true needs the sizes of ViT-B/16 on 224-pixel images: "
                "use budget=full and the model's default sizes."
            )
        models = require("torchvision.models", extra="images")
        self.network = models.VisionTransformer(size, patch_size, depth, heads, width, mlp_width)
        self.network.heads = nn.Identity()
        if pretrained:
            load_pretrained(self.network, "vit_b_16")

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """(rows, 1 or 3, size, size) -> (rows, width)."""
        return self.network(images.expand(-1, 3, -1, -1))
