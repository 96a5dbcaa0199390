"""What is checked of a loss before anything trains with it."""

import torch

from simloss.errors import ConfigError
from simloss.losses import Coupled
from simloss.losses.coupling import one_number
from simloss.training.building import seeded
from simloss.training.setup import SplitSetup


def check_objective(setup: SplitSetup, *, stacks: bool = False) -> list[str]:
    """A constant term would train like cross-entropy alone, and be reported as its equal."""
    objective = setup.objective(repeat=0)
    if not isinstance(objective, Coupled) or objective.stackable:
        return []
    targets = setup.targets[setup.order(repeat=0, epoch=0)[: setup.batch_size]]
    with seeded(0, setup.device):
        embeddings = torch.randn(len(targets), setup.embedding_size, device=setup.device)
        value = one_number(objective.loss, embeddings.requires_grad_(), targets)
    if not value.requires_grad and value.isfinite() and value != 0:  # 0 may mean "no pairs here"
        raise ConfigError(
            f"loss={setup.spec.loss.name} gives the embeddings no gradient. Compute it with torch "
            "operations, without .item(), .detach() or NumPy."
        )
    return []
