"""A stack of independent MLPs in one flat buffer."""

import itertools

import torch
from torch import Tensor, nn

from simloss.models.network import Network


def linear_layers(network: Network) -> list[nn.Linear]:
    return [part for part in network.modules() if isinstance(part, nn.Linear)]


def flatten(network: Network) -> list[Tensor]:
    """Each layer's (inputs, outputs) weights and (1, outputs) bias, as views of the network's."""
    pairs = [(layer.weight.T, layer.bias[None]) for layer in linear_layers(network)]
    return [part.detach() for pair in pairs for part in pair]


class StackedMLP:
    """The encoder's passes are written out, which saves autograd's cost on every small product.

    The head and the loss stay on autograd, so each loss has one definition.
    """

    def __init__(self, members: list[Network], dropout: float) -> None:
        parts = [torch.stack(part) for part in zip(*map(flatten, members), strict=True)]
        self.members = len(members)
        self.shapes = [part.shape for part in parts]
        self.sizes = [part.numel() for part in parts]
        self.parameters = torch.cat([part.flatten() for part in parts])
        self.gradients = torch.zeros_like(self.parameters)
        self.dropout_scale = 1 / (1 - dropout)
        *encoder, head_weight, head_bias = self.views(self.parameters)
        *encoder_gradients, self._head_weight_gradient, self._head_bias_gradient = self.views(
            self.gradients
        )
        self._layers = list(zip(encoder[::2], encoder[1::2], strict=True))
        self._layer_gradients = list(
            zip(encoder_gradients[::2], encoder_gradients[1::2], strict=True)
        )
        self._transposed = [weight.mT for weight, _ in self._layers]
        self._head = (head_weight.detach().requires_grad_(), head_bias.detach().requires_grad_())
        self.widths = [bias.shape[-1] for _, bias in self._layers]

    def views(self, flat: Tensor) -> list[Tensor]:
        """A buffer laid out like the parameters, as (members, rows, columns) for each part."""
        pieces = zip(flat.split(self.sizes), self.shapes, strict=True)
        return [piece.view(shape) for piece, shape in pieces]

    def encode(self, inputs: Tensor, masks: tuple[Tensor, ...] = ()) -> list[Tensor]:
        """Every layer's (members, n, width) output, after the inputs themselves.

        A mask is (units, n, width), and is shared by the candidates of its unit.
        """
        outputs = [inputs]
        for (weight, bias), mask in itertools.zip_longest(self._layers, masks):
            hidden = torch.baddbmm(bias, outputs[-1], weight).relu_()
            if mask is not None:
                hidden.view(-1, *mask.shape).mul_(mask)
            outputs.append(hidden)
        return outputs

    def head(self, embeddings: Tensor) -> Tensor:
        weight, bias = self._head
        if embeddings.ndim == 3:
            return torch.baddbmm(bias, embeddings, weight)
        return self.head(embeddings.flatten(0, -3)).unflatten(0, embeddings.shape[:-2])

    def backward(self, loss: Tensor, embeddings: Tensor, outputs: list[Tensor]) -> int:
        """Fill in the gradients, and return the first part that has any."""
        upstream, *head = torch.autograd.grad(
            loss, (embeddings, *self._head), torch.ones_like(loss), allow_unused=True
        )
        self._head_weight_gradient.copy_(head[0])
        self._head_bias_gradient.copy_(head[1])
        if upstream is None:
            return 2 * len(self._layers)
        upstream = upstream.reshape(outputs[-1].shape)
        for layer in reversed(range(len(self._layers))):
            # An output is positive just where both ReLU and dropout let it through.
            local = torch.ops.aten.threshold_backward.default(upstream, outputs[layer + 1], 0)
            if self.dropout_scale != 1:
                local.mul_(self.dropout_scale)
            weight_gradient, bias_gradient = self._layer_gradients[layer]
            torch.bmm(outputs[layer].mT, local, out=weight_gradient)
            torch.sum(local, 1, keepdim=True, out=bias_gradient)
            if layer:
                upstream = torch.bmm(local, self._transposed[layer])
        return 0
