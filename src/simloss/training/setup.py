"""What every network trained on one split shares, whichever stepper trains it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from simloss.config.spec import Candidate, RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.losses import Batch, Coupled, Objective
from simloss.models.cosine_head import CosineHead
from simloss.models.network import Network
from simloss.protocols.split import Split
from simloss.protocols.streams import Stream
from simloss.training.building import build_network, build_objective, searched_arguments
from simloss.training.devices import real_precision
from simloss.training.feed import make_feed
from simloss.training.plan import Mixing, Plan, cut
from simloss.training.randomness import seeded
from simloss.training.trial import fails_on

_SCALE_SAMPLE = 500  # rows from which a relative knob's scale is estimated


class _Start(NamedTuple):
    """What the rest of training needs to know of a repeat's new network."""

    embedding_size: int
    normalises_batches: bool
    generator_state: Tensor  # an objective's weights are drawn after the network's


class SplitSetup:
    def __init__(self, spec: RunSpec, dataset: Dataset, split: Split, device: torch.device) -> None:
        if len(split.folds) != 1:
            raise ConfigError("Networks choose on one validation part: set protocol.inner_folds=0.")
        assert spec.trainer is not None
        self.spec, self.trainer, self.device, self.split = spec, spec.trainer, device, split
        self.parts = {"held_out": split.folds[0].held_out, "test": split.test}
        self.feed = make_feed(spec, dataset, split.train, device)
        self.precision = real_precision(
            self.trainer.precision, device, convolves=spec.model.inputs == "image"
        )
        self.batch_size = min(self.trainer.batch_size or len(split.train), len(split.train))
        self.step_rows = self.batch_size * spec.loss.views
        self.classifies = dataset.task == "classification"
        self.outputs = len(dataset.classes) if self.classifies else 1
        self.seen_targets = split.seen_targets(dataset)
        self.target_scaling = np.array([0.0, 1.0])  # the centre and the scale
        if not self.classifies and spec.protocol.standardise_targets:
            seen = self.seen_targets[split.train]
            self.target_scaling = np.array([seen.mean(), seen.std() or 1.0])
        scaled = (self.seen_targets - self.target_scaling[0]) / self.target_scaling[1]
        dtype = torch.long if self.classifies else torch.float32
        self.targets = torch.as_tensor(scaled).to(device, dtype)
        index = np.full(len(scaled), -1)
        index[split.train] = np.arange(len(split.train))
        self.index = torch.as_tensor(index, device=device)
        self._knob_scale: float | None = None
        self._starts: dict[int, _Start] = {}
        self._unused: dict[int, Network] = {}  # drawn for an objective, before anyone asked

    def initial(self, repeat: int, candidate: Candidate | None = None) -> tuple[Network, Objective]:
        """A new network and objective, with the kind of head that the objective asks for."""
        network, objective = self.network(repeat), self.objective(repeat, candidate)
        if objective.cosine_scale is not None:
            network.head = CosineHead(network.head, float(objective.cosine_scale))
        return network, objective

    def network(self, repeat: int) -> Network:
        """A new network with a linear head; its weights depend on neither loss nor candidate."""
        if repeat in self._unused:
            return self._unused.pop(repeat)
        with seeded(Stream.WEIGHTS.seed(self.spec.seed, self.split.index, repeat)):
            shape = self.feed.input_shape
            network = build_network(self.spec.model, shape, self._sample, self.outputs)
            norms = any(isinstance(m, nn.modules.batchnorm._BatchNorm) for m in network.modules())
            self._starts[repeat] = _Start(network.head.in_features, norms, torch.get_rng_state())
        return network.to(self.device)

    def objective(self, repeat: int, candidate: Candidate | None = None) -> Objective:
        """A new objective with the candidate's settings, by default the first candidate's."""
        start, candidate = self._start(repeat), candidate or self.spec.candidates[0]
        facts: dict[str, object] = {
            "num_classes": self.outputs,
            "embedding_size": start.embedding_size,
            "num_samples": len(self.split.train),
            "epochs": self.trainer.epochs,
        }
        if self.classifies:
            counts = np.bincount(self.seen_targets[self.split.train], minlength=self.outputs)
            facts["class_counts"] = torch.tensor(counts, dtype=torch.float32)
        with seeded(0):
            torch.set_rng_state(start.generator_state)
            return build_objective(self.spec.loss, candidate, **facts).to(self.device)

    def order(self, repeat: int, epoch: int) -> np.ndarray:
        """The training rows in the order in which this epoch shows them."""
        rows = np.tile(self.split.train, self.trainer.passes)
        if self.batch_size == len(rows):
            return rows
        generator = Stream.ORDER.generator(self.spec.seed, self.split.index, repeat, epoch)
        return generator.permutation(rows)

    def plan(self, repeat: int, epoch: int, mixup: float = 0.0) -> Plan:
        """The rows and their first view are the same for every loss and candidate."""
        place, views = (self.spec.seed, self.split.index, repeat, epoch), self.spec.loss.views
        plan = Plan(self.order(repeat, epoch), self.batch_size)
        if self.last_batch_size == 1 and self._start(repeat).normalises_batches:
            plan = replace(plan, rows=plan.rows[:-1])  # one row has no variance to normalise by
        if self.trainer.augment:
            generator, sizes = Stream.AUGMENT.generator(*place), list(map(len, plan.batches))
            drawn = [self.feed.draw_changes(sizes, generator) for _ in range(views)]
            if changes := [each for each in drawn if each is not None]:
                plan = replace(plan, changes=np.concatenate(changes))
        if mixup:
            plan = plan.mixed(mixup, Stream.MIXUP.generator(*place))
        return plan.with_views(views) if views > 1 else plan

    @property
    def last_batch_size(self) -> int:
        """Of an epoch's short last batch; 0 where there is none."""
        return len(self.split.train) * self.trainer.passes % self.batch_size

    def loss(self, objective: Objective, batch: Batch, mixing: Mixing | None) -> Tensor:
        """What one step minimises."""
        evaluate: Callable[[Batch], Tensor] = objective
        if self.skips_last_batch and batch.targets.shape[-1] < self.step_rows:
            evaluate = objective.without_own_term
        own = evaluate(batch)
        if mixing is None:
            return own
        other = evaluate(mixing.with_partners_labels(batch))
        return mixing.share * own + (1 - mixing.share) * other

    @cached_property
    def skips_last_batch(self) -> bool:
        """Whether an epoch ends on one row, for which the loss has no finite value or gradient."""
        if self.last_batch_size != 1:
            return False
        with seeded(0, self.device):
            return fails_on(self.objective(0), self.trial_batch(self.spec.loss.views))

    def knob(self, objective: Objective, candidate: Candidate) -> float:
        """The candidate's `batch.knob`. A knob that went to a coupled module is not its weight."""
        loss = self.spec.loss
        if loss.knob is None:
            return 1.0
        if isinstance(objective, Coupled) and loss.knob in searched_arguments(loss):
            return 1.0
        if self._knob_scale is None:
            needed = objective.needs_features
            self._knob_scale = objective.knob_scale(self.features(_SCALE_SAMPLE)) if needed else 1
        return candidate.get(loss.knob, 1.0) * self._knob_scale

    def features(self, rows: int) -> Tensor:
        """Those of the first rows of the first epoch."""
        _, features = next(self.feed.batches([self.order(repeat=0, epoch=0)[:rows]]))
        assert features is not None
        return features

    def trial_batch(self, rows: int, members: int | None = None, epoch: int = 0) -> Batch:
        """Real targets and features with random embeddings and head, to try a loss on."""
        chosen = cut(self.plan(repeat=0, epoch=0).rows, rows)[0]
        stack, size = (members,) if members else (), self._start(repeat=0).embedding_size
        embeddings = torch.randn(*stack, len(chosen), size, device=self.device)
        _, features = next(self.feed.batches([chosen]))
        name = self.spec.loss.knob if self.spec.loss.kind == "objective" else None
        knob = float(self.spec.candidates[-1].get(name or "", 1.0))
        return Batch(
            embeddings.requires_grad_(),
            nn.Linear(size, self.outputs, device=self.device),
            self.targets[chosen].repeat(*stack, 1),
            None if features is None else features.repeat(*stack, 1, 1),
            embeddings.new_full(stack, knob) if members else knob,
            index=self.index[chosen].repeat(*stack, 1),
            epoch=torch.tensor(epoch, device=self.device),
        )

    def autocast(self) -> torch.autocast:
        # A CUDA graph cannot hold autocast's cache of cast weights.
        enabled = self.precision == "bfloat16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled, cache_enabled=False)

    def _start(self, repeat: int) -> _Start:
        if repeat not in self._starts:
            self._unused[repeat] = self.network(repeat)
        return self._starts[repeat]

    @cached_property
    def _sample(self) -> object:
        inputs, _ = next(self.feed.batches([self.split.train[:2]]))
        return inputs.to("cpu")


def similarity_bytes(rows: int) -> int:
    """Building one float32 S takes four matrices of its size at the peak."""
    return 4 * 4 * rows**2
