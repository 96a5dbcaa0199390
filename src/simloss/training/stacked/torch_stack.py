"""A stack in torch's own operations: for a GPU, and for clipping, which needs all gradients first.

The encoder's two passes are written out, which saves autograd's cost on each small product.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from simloss.training.checkpoints import State
from simloss.training.stacked.passes import EPSILON
from simloss.training.stacked.replay import Replay
from simloss.training.stacked.stack import BLOCK_ROWS, Block, Stack


class _Adam(NamedTuple):
    """On the device, so that a recorded step can be replayed."""

    gradients: Tensor
    rates: Tensor
    decays: Tensor
    betas: Tensor
    steps: Tensor


class TorchStack(Stack):
    def set_rates(self, rates: np.ndarray) -> None:
        self._adam.rates.copy_(torch.tensor(rates[:, None]))

    def steps_on(self, block: Block) -> Callable[[], None]:
        size, samples = self.setup.batch_size, block.targets.shape[1]
        masks = [
            block.masks[:, first : first + width, :samples].mT.split(size, 1)
            for first, width in self.layout.layers[["first_output", "outputs"]][:-1].tolist()
            if self.dropout_rate
        ]
        batches = list(
            zip(block.inputs.split(size, 1), block.targets.split(size, 1), *masks, strict=True)
        )

        def work() -> None:
            for batch in batches:
                self._step(*batch)

        return Replay(work) if self.weights.is_cuda and self.objective.calling.replayable else work

    def outputs(self, inputs: Tensor) -> Tensor:
        pieces = inputs.split(BLOCK_ROWS * (1 if inputs.is_cpu else 16), 1)
        return torch.cat([self.head(self._encode(piece)[-1]) for piece in pieces], 1)

    def restore(self, state: State) -> None:
        super().restore(state)
        self._adam.steps.fill_(self.steps)

    def _encode(self, inputs: Tensor, masks: Sequence[Tensor] = ()) -> list[Tensor]:
        """The inputs, and then every layer's output."""
        outputs = [self.for_all_members(inputs)]
        for number, (weight, bias) in enumerate(self._layers):
            outputs.append(torch.bmm(outputs[-1], weight).add_(bias).relu_())
            if masks:
                outputs[-1].view(-1, *masks[number].shape).mul_(masks[number])
        return outputs

    def _step(self, inputs: Tensor, targets: Tensor, *masks: Tensor) -> None:
        outputs, (of_layers, of_rest) = self._encode(inputs, masks), self._gradient_views
        upstream = self.differentiate(outputs[-1].detach(), self.head, inputs, targets, of_rest)
        if upstream is None:
            self._update(start=int(self.layout.layers[-1]["start"]))
            return
        for number in reversed(range(len(self._layers))):
            # An output is positive just where both ReLU and dropout let it through.
            local = torch.ops.aten.threshold_backward.default(upstream, outputs[number + 1], 0)
            local.mul_(1 / (1 - self.dropout_rate))
            of_weight, of_bias = of_layers[number]
            of_weight.copy_(torch.bmm(outputs[number].mT, local))
            of_bias.copy_(local.sum(1, keepdim=True))
            if number:
                upstream = torch.bmm(local, self._layers[number][0].mT)
        self._update(start=0)

    def _update(self, start: int) -> None:
        """Clipping and Adam, on the weights from `start` on."""
        adam, trainer = self._adam, self.setup.trainer
        buffers = (self.weights, self.mean, self.variance, adam.gradients)
        weights, mean, variance, gradients = (buffer[:, start:] for buffer in buffers)
        if trainer.clip_norm:
            norms = torch.linalg.vector_norm(gradients, dim=1, keepdim=True)
            gradients.mul_((trainer.clip_norm / (norms + 1e-6)).clamp_(max=1))
        if self.decays.any():
            gradients = gradients.addcmul(weights, adam.decays)
        beta1, beta2 = trainer.betas
        mean.lerp_(gradients, 1 - beta1)
        variance.mul_(beta2).addcmul_(gradients, gradients, value=1 - beta2)
        first, second = (1 - adam.betas ** adam.steps.add_(1)).float()
        denominator = (variance / second).sqrt_().add_(EPSILON).mul_(first)
        weights.addcmul_(torch.div(mean, denominator, out=denominator), adam.rates, value=-1)

    @cached_property
    def _layers(self) -> list[tuple[Tensor, Tensor]]:
        return self.layout.views(self.weights)[:-1]

    @cached_property
    def _gradient_views(self) -> tuple[list[tuple[Tensor, Tensor]], list[Tensor]]:
        return self.layout.views(self._adam.gradients), self.gradient_views(self._adam.gradients)

    @cached_property
    def _adam(self) -> _Adam:
        new = self.weights.new_tensor
        return _Adam(
            gradients=torch.zeros_like(self.weights),
            rates=new(self.rates[:, None]),
            decays=new(self.decays[:, None]),
            betas=new(self.setup.trainer.betas, dtype=torch.float64),
            steps=new([0], dtype=torch.int64),
        )
