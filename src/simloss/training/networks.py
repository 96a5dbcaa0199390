"""Which trainer a network gets."""

import torch

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.models.mlp import MLP
from simloss.protocols.split import Split
from simloss.training.contract import Resources, Trainer
from simloss.training.loop import LoopTrainer
from simloss.training.loss_checks import check_objective
from simloss.training.memory import similarity_bytes, usable_bytes
from simloss.training.setup import SplitSetup
from simloss.training.stacked.trainer import StackedTrainer


def network_trainer(
    spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
) -> Trainer:
    """A stack where that gives the same training as the loop would, and otherwise the loop."""
    device = torch.device(resources.device)
    setup = SplitSetup(spec, dataset, splits[0], device)
    network, objective = setup.initial(repeat=0)
    needed, usable = similarity_bytes(setup.batch_size), usable_bytes(device, resources.memory_mb)
    if objective.needs_features and needed > usable:
        raise ConfigError(
            f"S for a batch of {setup.batch_size:,} rows needs {needed / 2**20:,.0f} MB, and "
            f"{usable / 2**20:,.0f} MB can be used. Lower trainer.batch_size, or raise memory_mb."
        )
    could_stack = (
        spec.model.trainer == "stacked"
        and type(network.encoder) is MLP
        and (setup.trainer.optimizer, setup.trainer.precision) == ("adam", "float32")
    )
    warnings = check_objective(setup, stacks=could_stack)
    if could_stack:
        setups = [setup, *(SplitSetup(spec, dataset, split, device) for split in splits[1:])]
        if (stacked := StackedTrainer(setups, resources, warnings)).can_train:
            return stacked
    return LoopTrainer(spec, dataset, splits, resources, warnings)
