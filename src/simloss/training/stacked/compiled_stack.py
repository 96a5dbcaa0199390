"""A stack on the CPU: compiled passes, and autograd for a loss without a written gradient."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from simloss.losses import OnLogits
from simloss.losses.kernels import KERNELS
from simloss.training.stacked import steps
from simloss.training.stacked.layout import row_length
from simloss.training.stacked.passes import Members
from simloss.training.stacked.stack import Block, Stack
from simloss.training.stacked.vectors import LANES
from simloss.training.stacked.written import compiled_for_batches

_PREDICTED_TOGETHER = 3 * LANES


def _aligned(*shape: int) -> np.ndarray:
    return torch.zeros(shape).numpy()


def _unchanged(outputs: Tensor) -> Tensor:
    return outputs


class CompiledStack(Stack):
    def set_rates(self, rates: np.ndarray) -> None:
        self._members.rates[:] = rates

    def steps_on(self, block: Block) -> Callable[[], None]:
        if self.objective.calling.written:
            return self._whole_steps(block)
        return self._steps_around_autograd(block)

    def outputs(self, inputs: Tensor) -> Tensor:
        layers = self.layout.layers
        depth = len(layers) - (self.cosine_scales is not None)
        out = torch.empty(self.members, inputs.shape[1], layers[depth - 1]["outputs"])
        activations = _aligned(self.layout.units, _PREDICTED_TOGETHER)
        steps.predict_all(self._members, inputs.numpy(), depth, activations, out.numpy())
        return out if depth == len(layers) else self.head(out)

    def _whole_steps(self, block: Block) -> Callable[[], None]:
        written = self.objective.calling.written
        assert written is not None
        kernel = KERNELS.index(written.kernel) if written.of_gram else -1
        similarity = steps.Similarity(kernel, float(written.gamma), self.knobs, written.detached)
        gradients = [
            compiled_for_batches(g or written.of_outputs)
            for g in (written.of_outputs, written.of_gram)
        ]
        members, size, losses = self._members, self.setup.batch_size, self.loss_sum.numpy()

        def work() -> None:
            targets = block.targets.float().numpy()
            samples = steps.Samples(block.inputs.numpy(), targets, block.masks.numpy())
            steps.train_steps(
                members, samples, size, self.steps, *gradients, similarity, self._scratch, losses
            )

        return work

    def _steps_around_autograd(self, block: Block) -> Callable[[], None]:
        """A loss on logits gets them from the compiled head; any other gets torch's head."""
        layers, size = self.layout.layers, self.setup.batch_size
        on_logits = isinstance(self.objective.module, OnLogits) and self.cosine_scales is None
        depth, head = (len(layers), _unchanged) if on_logits else (len(layers) - 1, self.head)
        first_of_torch = self.layout.weights if on_logits else int(layers[-1]["start"])
        members, scratch, width = self._members, self._scratch, int(layers[depth - 1]["outputs"])
        gradients, views = self._gradients.numpy(), self.gradient_views(self._gradients)
        samples = steps.Samples(block.inputs.numpy(), _aligned(0, 0), block.masks.numpy())
        batches = list(zip(block.inputs.split(size, 1), block.targets.split(size, 1), strict=True))

        def work() -> None:
            for number, (inputs, targets) in enumerate(batches):
                step, encoded = (
                    self.steps + number + 1,
                    torch.empty(self.members, targets.shape[1], width),
                )
                steps.forward_all(members, depth, samples, number * size, scratch, encoded.numpy())
                upstream = self.differentiate(encoded, head, inputs, targets, views)
                if upstream is not None:
                    steps.learn_all(members, depth, step, scratch, upstream.contiguous().numpy())
                steps.update_all(members, step, gradients, first_of_torch)

        return work

    @cached_property
    def _members(self) -> Members:
        buffers = (self.weights.numpy(), self.mean.numpy(), self.variance.numpy())
        beta1, beta2 = map(float, self.setup.trainer.betas)
        scale = 1 / (1 - self.dropout_rate)
        return Members(
            self.layout.layers, *buffers, self.rates.copy(), self.decays, beta1, beta2, scale
        )

    @cached_property
    def _gradients(self) -> Tensor:
        return torch.zeros_like(self.weights)

    @cached_property
    def _scratch(self) -> steps.Scratch:
        units, batch = self.layout.units, row_length(self.setup.batch_size)
        written = self.objective.calling.written
        pairs = batch if written and written.of_gram else 0
        return steps.Scratch(
            activations=_aligned(1 if written else self.members, units, batch),
            gradients=_aligned(units, batch),
            by_sample=_aligned(batch, self.layout.layers["columns"].max()),
            pairs=_aligned(3, pairs, pairs),
            of_similarity=_aligned(units, pairs),
        )
