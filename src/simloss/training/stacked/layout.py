"""Where an MLP's weights and activations lie in a stack's buffers.

A layer is one matrix with a row for each input and a last row of biases. Activations have a row
for each unit, and after each layer's a row of ones, for the biases. Both are padded to whole tiles.
"""

import numpy as np
from torch import Tensor, nn

from simloss.models.network import Network
from simloss.training.stacked.vectors import LANES, rounded_up

_ROWS = 8  # the tallest tile of any processor, so that a checkpoint can go on at another
_FIELDS = ("inputs", "outputs", "start", "rows", "columns", "first_input", "first_output")


def linear_layers(network: Network) -> list[nn.Linear]:
    return [part for part in network.modules() if isinstance(part, nn.Linear)]


def row_length(values: int) -> int:
    """Whole vectors, but no large power of two: such rows would crowd into a few cache sets."""
    length = rounded_up(values, LANES)
    return length if length % 128 else length + LANES


class Layout:
    def __init__(self, network: Network) -> None:
        records, self.weights, self.units = [], 0, 0
        for layer in linear_layers(network):
            inputs, outputs = layer.in_features, layer.out_features
            rows, columns = rounded_up(inputs + 1, _ROWS), row_length(outputs)
            records.append(
                (inputs, outputs, self.weights, rows, columns, self.units, self.units + rows)
            )
            self.weights += rows * columns
            self.units += rows
        self.units += rounded_up(outputs + 1, _ROWS)
        self.layers = np.array(records, [(name, np.int64) for name in _FIELDS])
        self._records = records

    def views(self, flat: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Each layer's (..., inputs, outputs) weights and (..., 1, outputs) bias in a buffer."""
        views = []
        for inputs, outputs, start, rows, columns, *_ in self._records:
            matrix = flat[..., start : start + rows * columns].unflatten(-1, (rows, columns))
            views.append((matrix[..., :inputs, :outputs], matrix[..., inputs, None, :outputs]))
        return views

    def pairs(self, flat: Tensor, network: Network) -> list[tuple[Tensor, Tensor]]:
        """Each view of one member's weights, with the same part of a network, to copy between."""
        return [
            pair
            for (weight, bias), layer in zip(self.views(flat), linear_layers(network), strict=True)
            for pair in ((weight, layer.weight.detach().T), (bias[..., 0, :], layer.bias.detach()))
        ]
