"""A stack of independent MLPs in one flat buffer."""

import torch
from torch import Tensor, nn

from simloss.config.spec import Candidate
from simloss.models.network import Network
from simloss.training.stacked.adam import AdamState
from simloss.training.stacked.cpu_kernels import CpuKernels
from simloss.training.stacked.gpu_kernels import GpuKernels

KERNELS: dict[str, type[CpuKernels | GpuKernels]] = {"cpu": CpuKernels, "cuda": GpuKernels}


def linear_layers(network: Network) -> list[nn.Linear]:
    return [part for part in network.modules() if isinstance(part, nn.Linear)]


def flatten(network: Network) -> list[Tensor]:
    """Each layer's (inputs, outputs) weights and (1, outputs) bias, as views of the network's."""
    pairs = [(layer.weight.T, layer.bias[None]) for layer in linear_layers(network)]
    return [part.detach() for pair in pairs for part in pair]


def padded(values: Tensor, dimensions: int = 1) -> Tensor:
    """Zeros up to a multiple of 8 in the last dimensions: products of odd sizes take three times
    as long. A padding unit's output and gradients are zero, so it stays as it is."""
    sizes = values.shape[::-1][:dimensions]
    return nn.functional.pad(values, [n for size in sizes for n in (0, -size % 8)])


class StackedMLP:
    """The encoder's two passes are written out, which saves autograd's cost on each small product.

    The head and the loss stay on autograd, so each loss has one definition. Members are ordered
    (candidate, unit), and whatever comes as (units, n, ...) is shared by a unit's candidates.
    """

    def __init__(
        self,
        members: list[Network],
        candidates: list[Candidate],
        dropout: float,
        betas: list[float],
    ) -> None:
        """There is one candidate for each member."""
        parts = [torch.stack(part) for part in zip(*map(flatten, members), strict=True)]
        self.embedding_size = parts[-2].shape[1]
        parts[:-2] = [
            padded(part, 1 if number % 2 else 2) for number, part in enumerate(parts[:-2])
        ]
        self.members, self._dropout_scale = len(members), 1 / (1 - dropout)
        self.widths = [bias.shape[-1] for bias in parts[1:-2:2]]
        self.adam = AdamState.start(parts, candidates, betas)
        self._kernels = KERNELS[parts[0].device.type](self.adam)
        *self._encoder, head_weight, head_bias = self.adam.views(self.adam.parameters)
        self._head = [part.detach().requires_grad_() for part in (head_weight, head_bias)]
        self._transposed = [weight.mT for weight in self._encoder[::2]]
        self._gradients = self.adam.views(self.adam.gradients)

    def for_all_members(self, of_units: Tensor) -> Tensor:
        copies = self.members // len(of_units)
        return torch.cat([of_units] * copies) if copies > 1 else of_units

    def encode(self, inputs: Tensor, masks: tuple[Tensor, ...] = ()) -> list[Tensor]:
        """The inputs, and then every layer's output, each (members, n, padded width)."""
        outputs = [self.for_all_members(inputs)]
        for layer, weight in enumerate(self._encoder[::2]):
            outputs.append(torch.bmm(outputs[-1], weight))
            self._kernels.activate(outputs[-1], 2 * layer + 1, masks[layer] if masks else None)
        return outputs

    def embeddings(self, last_output: Tensor) -> Tensor:
        is_padded = self.embedding_size < self.widths[-1]
        return last_output[..., : self.embedding_size] if is_padded else last_output

    def head(self, embeddings: Tensor) -> Tensor:
        weight, bias = self._head
        if embeddings.ndim > 3:
            return self.head(embeddings.flatten(0, -3)).unflatten(0, embeddings.shape[:-2])
        if weight.shape[-1] == 1:  # as a product, it would round differently in a stack of one
            return (embeddings * weight.mT).sum(-1, keepdim=True) + bias
        return torch.baddbmm(bias, embeddings, weight)

    def learn(self, loss: Tensor, outputs: list[Tensor]) -> None:
        """One step of Adam down each member's loss, which was computed from the last output."""
        upstream, *head = torch.autograd.grad(
            loss, (outputs[-1], *self._head), torch.ones_like(loss), allow_unused=True
        )
        outputs[-1] = outputs[-1].detach()
        torch._foreach_copy_(self._gradients[-2:], head)
        if upstream is None:
            self._kernels.step(first_part=len(self._encoder))
            return
        upstream = upstream.contiguous()
        for layer in reversed(range(len(self.widths))):
            local = self._kernels.gate(
                upstream, outputs[layer + 1], self._dropout_scale, 2 * layer + 1
            )
            torch.bmm(outputs[layer].mT, local, out=self._gradients[2 * layer])
            if layer:
                upstream = torch.bmm(local, self._transposed[layer])
        self._kernels.step(first_part=0)
