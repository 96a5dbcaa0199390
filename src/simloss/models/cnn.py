"""Convolutional encoders: a small general one, Ma et al.'s (2020) and Portera's (2026)."""

import itertools
from collections.abc import Sequence

import torch
from torch import nn

from simloss.errors import ConfigError


class ConvolutionalEncoder(nn.Sequential):
    """Layers kept channels-last, the layout in which convolution and pooling are quickest."""

    def __init__(self, *layers: nn.Module) -> None:
        super().__init__(*layers)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """(rows, channels, height, width) -> (rows, d)."""
        return super().forward(images.contiguous(memory_format=torch.channels_last))


class SmallCNN(ConvolutionalEncoder):
    """Blocks of convolution, batch norm and pooling, then one dense layer."""

    def __init__(
        self,
        input_shape: tuple[int, int, int],
        *,
        channels: Sequence[int] = (32, 64, 128),
        width: int = 128,
        dropout: float = 0.1,
    ) -> None:
        rows, columns = _pooled_size(input_shape, poolings=len(channels))
        layers: list[nn.Module] = []
        for before, after in itertools.pairwise([input_shape[0], *channels]):
            convolution = nn.Conv2d(before, after, 3, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.MaxPool2d(2), nn.ReLU()]
        dense = _dense([channels[-1] * rows * columns, width])
        super().__init__(*layers, nn.Flatten(), nn.Dropout(dropout), *dense)


class PlainCNN(ConvolutionalEncoder):
    """Ma et al. (2020): stages of convolutions, each pooled, and then one dense layer."""

    def __init__(
        self, input_shape: tuple[int, int, int], *, stages: Sequence[Sequence[int]], width: int
    ) -> None:
        rows, columns = _pooled_size(input_shape, poolings=len(stages))
        layers: list[nn.Module] = []
        before = input_shape[0]
        for stage in stages:
            for after in stage:
                convolution = nn.Conv2d(before, after, 3, padding=1)
                nn.init.kaiming_uniform_(convolution.weight, nonlinearity="relu")
                layers += [convolution, nn.BatchNorm2d(after), nn.ReLU()]
                before = after
            layers.insert(-1, nn.MaxPool2d(2))  # before the ReLU, with which it commutes
        dense = nn.Linear(before * rows * columns, width)
        nn.init.xavier_uniform_(dense.weight)
        super().__init__(*layers, nn.Flatten(), dense, nn.BatchNorm1d(width), nn.ReLU())


class MasksCNN(ConvolutionalEncoder):
    """Our inference of the Masks classifier, of which the paper says only '20 hidden layers'."""

    def __init__(
        self,
        input_shape: tuple[int, int, int],
        *,
        channels: Sequence[int] = (32, 64, 128, 128),
        widths: Sequence[int] = (512, 256, 10),
    ) -> None:
        rows, columns = _pooled_size(input_shape, poolings=len(channels))
        layers: list[nn.Module] = []
        for before, after in itertools.pairwise([input_shape[0], *channels]):
            layers += _convolution(before, after)
            layers += [nn.BatchNorm2d(after), nn.MaxPool2d(2), nn.Dropout(0.25)]
        dense = _dense([channels[-1] * rows * columns, *widths], dropout=0.5)
        super().__init__(*layers, nn.Flatten(), *dense)


class CifarCNN(ConvolutionalEncoder):
    """Five convolutions and three dense layers; the head is the paper's fourth."""

    def __init__(
        self,
        input_shape: tuple[int, int, int],
        *,
        channels: Sequence[int] = (8, 32, 64, 128, 256),
        widths: Sequence[int] = (256, 128, 64),
    ) -> None:
        if len(channels) != 5:
            raise ConfigError(f"model.channels needs five numbers, not {list(channels)}.")
        rows, columns = _pooled_size(input_shape, poolings=2, at_least=3)
        first, second, third, fourth, fifth = channels
        super().__init__(
            *_convolution(input_shape[0], first),
            *_pooled_convolution(first, second),
            *_convolution(second, third),
            nn.Dropout2d(0.5),
            *_pooled_convolution(third, fourth),
            *_convolution(fourth, fifth, padding=0),
            nn.Dropout2d(0.5),
            nn.Flatten(),
            *_dense([fifth * (rows - 2) * (columns - 2), *widths]),
        )


def _convolution(before: int, after: int, padding: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(before, after, 3, padding=padding), nn.ReLU(inplace=True)]


def _pooled_convolution(before: int, after: int) -> list[nn.Module]:
    # ReLU commutes with max-pooling, and after it has a quarter of the work.
    return [nn.Conv2d(before, after, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()]


def _dense(widths: Sequence[int], dropout: float = 0.0) -> list[nn.Module]:
    """Linear and ReLU layers with dropout between them, but none on the embedding."""
    layers: list[nn.Module] = []
    for before, after in itertools.pairwise(widths):
        if layers and dropout:
            layers.append(nn.Dropout(dropout))
        layers += [nn.Linear(before, after), nn.ReLU()]
    return layers


def _pooled_size(
    input_shape: tuple[int, int, int], poolings: int, at_least: int = 1
) -> tuple[int, int]:
    _, height, width = input_shape
    stride = 2**poolings
    if min(height, width) < at_least * stride:
        raise ConfigError(
            f"Images of {height} x {width} are too small for this network: "
            f"set model.image_size to {at_least * stride} or more."
        )
    return height // stride, width // stride
