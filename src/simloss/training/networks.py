"""Checking a run's loss, and choosing the stepper for its network."""

from functools import partial

import torch

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.losses import Coupled
from simloss.losses.coupling import ModuleObjective
from simloss.models.mlp import MLP
from simloss.protocols.split import Split
from simloss.training.building import searched_arguments
from simloss.training.constructing import resolve, takes
from simloss.training.contract import Resources, Trainer
from simloss.training.devices import usable_bytes
from simloss.training.guards import is_built_in, own_module
from simloss.training.image_feed import with_resident_images
from simloss.training.modules.trainer import ModuleTrainer
from simloss.training.randomness import seeded
from simloss.training.setup import SplitSetup, similarity_bytes
from simloss.training.stacked.trainer import StackedTrainer
from simloss.training.trial import check_kind, reads_knob, remembers, try_loss


def network_trainer(
    spec: RunSpec, dataset: Dataset, splits: list[Split], resources: Resources
) -> Trainer:
    """The choice never depends on the loss, so that all losses get the same dropout masks."""
    device = torch.device(resources.device)
    usable = usable_bytes(device, resources.memory_mb)
    if spec.model.inputs == "image" and dataset.inputs.nbytes <= usable // 2:
        dataset = with_resident_images(dataset, device)
    first = SplitSetup(spec, dataset, splits[0], device)
    if first.objective(0).needs_features and (needed := similarity_bytes(first.step_rows)) > usable:
        raise ConfigError(
            f"S for a batch of {first.step_rows:,} rows needs {needed / 2**20:,.0f} MB, and "
            f"{usable / 2**20:,.0f} MB can be used. Lower trainer.batch_size, or raise memory_mb."
        )
    with seeded(0, device):
        warnings = _check_loss(first)
    if not _stacks(first):
        return ModuleTrainer(first, dataset, splits, resources, warnings)
    setups = [first, *(SplitSetup(spec, dataset, split, device) for split in splits[1:])]
    return StackedTrainer(setups, resources, warnings)


def _stacks(setup: SplitSetup) -> bool:
    model, trainer = setup.spec.model, setup.trainer
    return (
        model.trainer == "stacked"
        and resolve(model.target) is MLP
        and (setup.device.type, setup.precision, trainer.optimizer) == ("cpu", "float32", "adam")
        and not (trainer.clip_norm or trainer.compile)
    )


def _check_loss(setup: SplitSetup) -> list[str]:
    """Try a user's loss with each of its settings, and return any doubts."""
    loss, objective = setup.spec.loss, setup.objective(0)
    name = f"loss={loss.name}"
    if isinstance(objective, Coupled) and not loss.kind_stated:
        check_kind(name, objective.loss)
    batch = setup.trial_batch(setup.step_rows)
    if "mixup" in setup.spec.grid and remembers(objective, batch):
        raise ConfigError(f"{name} keeps a state, and mixup would update it twice. Leave one out.")
    if is_built_in(own_module(objective)):
        return []
    searched = searched_arguments(loss)
    distinct = {tuple(each[key] for key in searched): each for each in setup.spec.candidates}
    values = set()
    for candidate in distinct.values():
        with seeded(0, setup.device):
            values.add(try_loss(name, partial(setup.objective, 0, candidate), batch))
    is_objective = not isinstance(objective, ModuleObjective)
    if is_objective and loss.knob is None and reads_knob(objective, batch):
        raise ConfigError(f"{name} reads batch.knob, and names none. Add `knob: weight` to it.")
    unnamed = [key for key in searched if not takes(loss.target, key)]
    if unnamed and len(distinct) > len(values) == 1:
        return [
            f"{name} searched {unnamed[0]}, which its constructor does not name, and which changed "
            "nothing on a trial batch. Check its spelling."
        ]
    return []
