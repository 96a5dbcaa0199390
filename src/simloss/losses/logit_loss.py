"""The base of the built-in losses on logits."""

from torch import Tensor, arange, nn

from simloss.losses.kernels import full_precision
from simloss.losses.settings import setting


class LogitLoss(nn.Module):
    """The batch's mean loss: (..., n, K) logits and (..., n) labels to (...).

    A subclass sees the classes before the rows, since torch reduces a short last dimension slowly.
    """

    stackable = True

    def __init__(self, **settings: float) -> None:
        super().__init__()
        for name, value in settings.items():
            self.register_buffer(name, setting(value))

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        z = full_precision(logits).mT.contiguous()
        return self.of_rows(z, one_hot(labels, z.shape[-2]).to(z.dtype)).mean(-1)

    def of_rows(self, z: Tensor, y: Tensor) -> Tensor:
        """Logits and one-hot labels, each (..., K, n), to each row's loss, (..., n)."""
        raise NotImplementedError


def one_hot(labels: Tensor, classes: int) -> Tensor:
    """(..., n) to (..., classes, n)."""
    return labels.unsqueeze(-2) == arange(classes, device=labels.device).unsqueeze(-1)


def at_label(values: Tensor, y: Tensor) -> Tensor:
    """Each row's value for its own class: (..., K, n) to (..., n)."""
    return (values * y).sum(-2)


def log_likelihoods(z: Tensor, y: Tensor) -> Tensor:
    """ln p_y, which is minus the cross-entropy: (..., K, n) to (..., n)."""
    return at_label(z.log_softmax(-2), y)
