"""A head whose logits are scaled cosines, as margin losses need."""

from torch import Tensor, nn
from torch.nn.functional import normalize


def cosine_logits(embeddings: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
    """(..., n, d), (..., d, classes) and (...) to (..., n, classes)."""
    cosines = normalize(embeddings, dim=-1) @ normalize(weight, dim=-2)
    return scale[..., None, None] * cosines


class CosineHead(nn.Linear):
    """Takes over a linear head's parameters, so that every loss starts alike; the bias is idle."""

    scale: Tensor

    def __init__(self, linear: nn.Linear, scale: float) -> None:
        super().__init__(linear.in_features, linear.out_features, device="meta")
        self.weight, self.bias = linear.weight, linear.bias
        self.register_buffer("scale", linear.weight.new_tensor(scale))

    def forward(self, embeddings: Tensor) -> Tensor:
        return cosine_logits(embeddings, self.weight.T, self.scale)
