"""A loss that knows nothing of stacks, called for one member at a time."""

import copy

import torch
from torch import Tensor, nn

from simloss.losses.coupling import one_number


class PerMember(nn.Module):
    """Each member has its own copy and random stream, so no split learns of another's rows."""

    stackable = True

    def __init__(self, loss: nn.Module, members: int) -> None:
        super().__init__()
        self._losses = [copy.deepcopy(loss) for _ in range(members)]
        self.seeds = [0] * members  # the stack sets these at the start of each epoch

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        device = embeddings.device
        generator = torch.cuda.default_generators[device.index] if embeddings.is_cuda else None
        members = zip(embeddings.flatten(0, -3), labels.flatten(0, -2), strict=True)
        values = []
        for loss, seed, member in zip(self._losses, self.seeds, members, strict=True):
            (generator or torch.default_generator).manual_seed(seed)
            values.append(one_number(loss, *member))
        self.seeds = [seed + 1 for seed in self.seeds]
        return torch.stack(values).view(labels.shape[:-1])
