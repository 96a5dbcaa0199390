"""An encoder with a linear head."""

from typing import Any

from torch import Tensor, nn


class Network(nn.Module):
    def __init__(self, encoder: nn.Module, embedding_size: int, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(embedding_size, outputs)

    def forward(self, inputs: Any) -> Tensor:
        return self.head(self.encoder(inputs))
