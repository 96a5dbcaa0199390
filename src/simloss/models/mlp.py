"""The multi-layer perceptron of both papers."""

import itertools

from torch import nn


class MLP(nn.Sequential):
    """`depth` blocks of Linear, ReLU and Dropout; `width` is one number, or one for each block."""

    def __init__(
        self, input_shape: tuple[int], *, depth: int, width: int | list[int], dropout: float = 0.0
    ) -> None:
        if not isinstance(depth, int) or depth < 1:
            raise ValueError(f"depth must be a whole number above 0, not {depth!r}.")
        widths = width if isinstance(width, list) else [width] * depth
        if len(widths) != depth or not all(isinstance(w, int) and w > 0 for w in widths):
            raise ValueError(
                f"width must be a whole number above 0, or a list of {depth}, not {width!r}."
            )
        if not isinstance(dropout, int | float) or not 0 <= dropout < 1:
            raise ValueError(f"dropout must be at least 0 and below 1, not {dropout!r}.")
        super().__init__()
        self.dropout = dropout
        for inputs, outputs in itertools.pairwise([*input_shape, *widths]):
            self.extend([nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(dropout)])
