"""What a stack does between its matrix products, in torch's own operations."""

import torch
from torch import Tensor

from simloss.training.stacked.adam import EPSILON, AdamState


class GpuKernels:
    def __init__(self, adam: AdamState) -> None:
        self._adam = adam
        self._parts, self._gradients = adam.views(adam.parameters), adam.views(adam.gradients)
        self._each_rate, self._each_decay = self._spread(adam.rates), self._spread(adam.decays)
        self._betas = torch.tensor(adam.betas, dtype=torch.float64, device=adam.steps.device)

    def activate(self, products: Tensor, bias: int, mask: Tensor | None) -> None:
        """Add the part numbered `bias`, and apply ReLU and dropout, in place."""
        products.add_(self._parts[bias]).relu_()
        if mask is not None:
            products.view(-1, *mask.shape).mul_(mask)

    def gate(self, upstream: Tensor, outputs: Tensor, scale: float, bias: int) -> Tensor:
        """Back through `activate`, filling in the bias's gradient."""
        # An output is positive just where both ReLU and dropout let it through.
        local = torch.ops.aten.threshold_backward.default(upstream, outputs, 0).mul_(scale)
        torch.sum(local, 1, keepdim=True, out=self._gradients[bias])
        return local

    def step(self, first_part: int) -> None:
        """Adam, on the parts from `first_part` on."""
        adam, start = self._adam, self._adam.start_of(first_part)
        weights, gradients = adam.parameters[start:], adam.gradients[start:]
        if any(adam.decays):
            gradients.addcmul_(weights, self._each_decay[start:])
        (beta1, beta2), mean, variance = adam.betas, adam.mean[start:], adam.variance[start:]
        mean.lerp_(gradients, 1 - beta1)
        variance.mul_(beta2).addcmul_(gradients, gradients, value=1 - beta2)
        # The step count stays on the device, so that a recorded step can be replayed.
        first, second = (1 - self._betas ** adam.steps.add_(1)).float()
        denominator = (variance / second).sqrt_().add_(EPSILON).mul_(first)
        weights.addcmul_(
            torch.div(mean, denominator, out=denominator), self._each_rate[start:], value=-1
        )

    def _spread(self, values: list[float]) -> Tensor:
        spread = torch.empty_like(self._adam.parameters)
        for part in self._adam.views(spread):
            part.copy_(torch.tensor(values).view(-1, 1, 1))
        return spread
