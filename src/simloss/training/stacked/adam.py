"""A stack's weights and Adam's state, with a learning rate and a weight decay for each member."""

from dataclasses import dataclass

import torch
from torch import Tensor

from simloss.config.spec import Candidate

EPSILON = 1e-8


@dataclass(frozen=True)
class AdamState:
    """The four flat buffers hold one part (a weight matrix or a bias) after another."""

    shapes: list[torch.Size]
    parameters: Tensor
    gradients: Tensor
    mean: Tensor
    variance: Tensor
    steps: Tensor
    rates: list[float]
    decays: list[float]
    betas: list[float]

    @classmethod
    def start(
        cls, parts: list[Tensor], candidates: list[Candidate], betas: list[float]
    ) -> "AdamState":
        parameters = torch.cat([part.flatten() for part in parts])
        gradients, mean, variance = (torch.zeros_like(parameters) for _ in range(3))
        steps = parameters.new_zeros(1, dtype=torch.int64)
        rates, decays = ([each[name] for each in candidates] for name in ("lr", "weight_decay"))
        shapes = [part.shape for part in parts]
        return cls(shapes, parameters, gradients, mean, variance, steps, rates, decays, betas)

    def views(self, flat: Tensor) -> list[Tensor]:
        """A buffer laid out like the parameters, as (members, rows, columns) for each part."""
        pieces = flat.split([shape.numel() for shape in self.shapes])
        return [piece.view(shape) for piece, shape in zip(pieces, self.shapes, strict=True)]

    def start_of(self, part: int) -> int:
        return sum(shape.numel() for shape in self.shapes[:part])
