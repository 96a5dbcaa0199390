"""An epoch's rows, augmentation and mixing, drawn on the host before its first step."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from torch import Tensor

from simloss.losses import Batch


@dataclass(frozen=True)
class Plan:
    """Each array has an entry for every sample that the epoch shows, batch after batch."""

    rows: np.ndarray
    batch_size: int  # with all views; the last batch may be shorter
    changes: np.ndarray | None = None  # what the feed does to each sample
    partners: np.ndarray | None = None  # under mixup: the other sample's place in the batch
    shares: np.ndarray | None = None  # under mixup: the sample's own share, one for a whole batch

    @property
    def batches(self) -> list[np.ndarray]:
        return cut(self.rows, self.batch_size)

    def mixed(self, concentration: float, generator: np.random.Generator) -> "Plan":
        """Zhang et al. (2018): each batch is mixed with a shuffle of itself."""
        batch = np.arange(len(self.rows)) // self.batch_size
        partners = np.argsort(batch + generator.random(len(batch))) - batch * self.batch_size
        shares = generator.beta(concentration, concentration, batch[-1] + 1)[batch]
        return replace(self, partners=partners, shares=shares.astype(np.float32))

    def with_views(self, views: int) -> "Plan":
        """Each batch followed by its copies. `changes` holds one view's draws after another's."""
        places = np.tile(np.arange(len(self.rows)), views)
        batch = places // self.batch_size
        order = np.argsort(batch, kind="stable")
        plan = Plan(self.rows[places][order], self.batch_size * views)
        if self.changes is not None:
            plan = replace(plan, changes=self.changes[order])
        if self.partners is not None and self.shares is not None:
            view = np.arange(len(places)) // len(self.rows)
            partners = self.partners[places] + view * np.bincount(batch)[batch] // views
            plan = replace(plan, partners=partners[order], shares=self.shares[places][order])
        return plan


class Mixing(NamedTuple):
    """One step's part of a plan's mixup."""

    partners: Tensor  # (..., n)
    share: Tensor  # (...)

    def inputs(self, inputs: Tensor) -> Tensor:
        """(..., n, *sample) to the same."""
        own = inputs.flatten(self.partners.ndim)
        other = own.gather(-2, self.partners[..., None].expand_as(own))
        return other.lerp(own, self.share[..., None, None]).view(inputs.shape)

    def with_partners_labels(self, batch: Batch) -> Batch:
        assert batch.index is not None
        targets, index = (part.gather(-1, self.partners) for part in (batch.targets, batch.index))
        return replace(batch, targets=targets, index=index)


def cut(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
