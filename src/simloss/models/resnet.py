"""Residual networks for small images."""

from collections.abc import Sequence

from torch import Tensor, nn

from simloss.errors import ConfigError
from simloss.models.cnn import ConvolutionalEncoder


class ResNet(ConvolutionalEncoder):
    """He et al. (2016), with basic blocks. Each stage halves the side and doubles the width.

    Where the shape changes, a shortcut is a 1 x 1 convolution (`project`), or it subsamples and
    adds channels of zeros (`pad`).
    """

    def __init__(
        self,
        input_shape: tuple[int, int, int],
        *,
        blocks: Sequence[int] = (2, 2, 2, 2),
        width: int = 64,
        shortcut: str = "project",
    ) -> None:
        if shortcut not in ("project", "pad"):
            raise ConfigError(f"model.shortcut must be project or pad, not {shortcut!r}.")
        layers: list[nn.Module] = [*_normalised(input_shape[0], width), nn.ReLU()]
        before = width
        for stage, count in enumerate(blocks):
            for _ in range(count):
                layers.append(_BasicBlock(before, width * 2**stage, shortcut))
                before = width * 2**stage
        super().__init__(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())


class ResNet9(ConvolutionalEncoder):
    """Page's (2018) network for short training, with average pooling at its end."""

    def __init__(self, input_shape: tuple[int, int, int], *, width: int = 64) -> None:
        if min(input_shape[1:]) < 8:
            raise ConfigError("This network needs a model.image_size of 8 or more.")
        super().__init__(
            _layer(input_shape[0], width),
            _layer(width, 2 * width, pool=True),
            _Residual(_layer(2 * width, 2 * width), _layer(2 * width, 2 * width)),
            _layer(2 * width, 4 * width, pool=True),
            _layer(4 * width, 8 * width, pool=True),
            _Residual(_layer(8 * width, 8 * width), _layer(8 * width, 8 * width)),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
        )


class _BasicBlock(nn.Module):
    def __init__(self, before: int, after: int, shortcut: str) -> None:
        super().__init__()
        stride = 1 if before == after else 2
        self.body = nn.Sequential(
            *_normalised(before, after, stride=stride), nn.ReLU(), *_normalised(after, after)
        )
        self.shortcut: nn.Module = nn.Identity()
        if stride > 1 and shortcut == "project":
            self.shortcut = nn.Sequential(*_normalised(before, after, size=1, stride=stride))
        elif stride > 1:
            channels = (0, 0, 0, 0, before // 2, after - before - before // 2)
            self.shortcut = nn.Sequential(nn.AvgPool2d(1, stride), nn.ZeroPad3d(channels))

    def forward(self, images: Tensor) -> Tensor:
        return (self.body(images) + self.shortcut(images)).relu()


class _Residual(nn.Sequential):
    def forward(self, images: Tensor) -> Tensor:
        return images + super().forward(images)


def _normalised(before: int, after: int, size: int = 3, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(before, after, size, stride, size // 2, bias=False), nn.BatchNorm2d(after)]


def _layer(before: int, after: int, *, pool: bool = False) -> nn.Module:
    convolution, norm = _normalised(before, after)
    return nn.Sequential(convolution, *([nn.MaxPool2d(2)] if pool else []), norm, nn.ReLU())
