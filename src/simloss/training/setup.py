"""What every network trained on one split shares, whichever trainer fits it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import Candidate, RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.losses import Batch, Coupled, Objective
from simloss.metrics import METRICS
from simloss.models.cosine_head import CosineHead
from simloss.models.network import Network
from simloss.protocols.split import Split
from simloss.protocols.streams import Stream
from simloss.training.building import (
    build_network,
    build_objective,
    probe,
    searched_arguments,
    seeded,
)
from simloss.training.contract import Outcome
from simloss.training.feed import make_feed
from simloss.training.guards import is_built_in, own_module, skipping_single_rows

_EVALUATION_ROWS = {"table": 4096, "graph": 512, "image": 128}
_SCALE_SAMPLE = 500  # rows from which a relative knob's scale is estimated


def cut(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class _Start(NamedTuple):
    """What a repeat's objective needs of its network."""

    embedding_size: int
    generator_state: Tensor  # an objective's weights are drawn after the network's


class SplitSetup:
    def __init__(self, spec: RunSpec, dataset: Dataset, split: Split, device: torch.device) -> None:
        if len(split.folds) != 1:
            raise ConfigError("Networks choose on one validation part: set protocol.inner_folds=0.")
        assert spec.trainer is not None
        self.spec, self.trainer, self.dataset, self.device = spec, spec.trainer, dataset, device
        self.split, self.held_out = split, split.folds[0].held_out
        self.feed = make_feed(spec, dataset, split.train, device)
        self.batch_size = min(self.trainer.batch_size or len(split.train), len(split.train))
        self.classifies = dataset.task == "classification"
        self.outputs = len(dataset.classes) if self.classifies else 1
        self.seen_targets = split.seen_targets(dataset)
        self.target_centre, self.target_scale = 0.0, 1.0
        if not self.classifies and spec.protocol.standardise_targets:
            seen = self.seen_targets[split.train]
            self.target_centre, self.target_scale = float(seen.mean()), float(seen.std()) or 1.0
        scaled = (self.seen_targets - self.target_centre) / self.target_scale
        dtype = torch.long if self.classifies else torch.float32
        self.targets = torch.as_tensor(scaled).to(device, dtype)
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
            self._starts[repeat] = _Start(network.head.in_features, torch.get_rng_state())
        return network.to(self.device)

    def objective(self, repeat: int, candidate: Candidate | None = None) -> Objective:
        """A new objective with the candidate's settings, by default the first candidate's."""
        objective = self._build_objective(repeat, candidate or self.spec.candidates[0])
        return skipping_single_rows(objective) if self._fails_on_last_batch else objective

    def facts(self, repeat: int) -> dict[str, object]:
        """What a loss's constructor may ask for by name."""
        return {
            "num_classes": self.outputs,
            "embedding_size": self._start(repeat).embedding_size,
            **({"class_counts": self._class_counts()} if self.classifies else {}),
        }

    def trial_batch(self, rows: int, members: int | None = None) -> Batch:
        """Real targets and features with random embeddings and head, to try a loss on."""
        chosen, stack = self.order(repeat=0, epoch=0)[:rows], (members,) if members else ()
        embeddings = torch.randn(*stack, rows, self.embedding_size, device=self.device)
        head = torch.nn.Linear(self.embedding_size, self.outputs, device=self.device)
        _, features = next(self.feed.batches([chosen]))
        name = self.spec.loss.knob if self.spec.loss.kind == "objective" else None
        knob = float(self.spec.grid[name][-1]) if name in self.spec.grid else 1.0
        return Batch(
            embeddings.requires_grad_(),
            head,
            self.targets[chosen].repeat(*stack, 1),
            None if features is None else features.repeat(*stack, 1, 1),
            embeddings.new_full(stack, knob) if members else knob,
        )

    @property
    def embedding_size(self) -> int:
        return self._start(repeat=0).embedding_size

    def order(self, repeat: int, epoch: int) -> np.ndarray:
        """The training rows in the order in which this epoch shows them."""
        rows = np.tile(self.split.train, self.trainer.passes)
        if self.batch_size == len(rows):
            return rows
        generator = Stream.ORDER.generator(self.spec.seed, self.split.index, repeat, epoch)
        return generator.permutation(rows)

    def knob(self, objective: Objective, candidate: Candidate) -> float:
        """The candidate's `batch.knob`. A knob that went to a coupled module is not its weight."""
        loss = self.spec.loss
        if loss.knob is None or loss.knob == "weight_decay":
            return 1.0
        if isinstance(objective, Coupled) and loss.knob in searched_arguments(loss):
            return 1.0
        if self._knob_scale is None:
            needed = objective.needs_features
            self._knob_scale = objective.knob_scale(self._features(_SCALE_SAMPLE)) if needed else 1
        return candidate.get(loss.knob, 1.0) * self._knob_scale

    def decode(self, outputs: Tensor) -> np.ndarray:
        """(..., n, outputs) to predictions, (..., n); NaN where an output is not finite."""
        values = outputs.float().cpu().numpy()
        if self.classifies:
            return np.where(np.isfinite(values.sum(-1)), values.argmax(-1), np.nan)
        return values[..., 0].astype(np.float64) * self.target_scale + self.target_centre

    def probabilities(self, outputs: Tensor) -> np.ndarray:
        """(..., n, classes) logits to their softmax."""
        return outputs.cpu().double().softmax(-1).numpy()

    def for_metric(self, outputs: Tensor) -> np.ndarray:
        """(..., n, outputs) to what the choosing metric reads: predictions or probabilities."""
        needs_probabilities = METRICS[self.spec.metric].needs_probabilities
        return self.probabilities(outputs) if needs_probabilities else self.decode(outputs)

    def autocast(self) -> torch.autocast:
        enabled = self.trainer.precision == "bfloat16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    @torch.no_grad()
    def forward(self, network: Network, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """The outputs and the embeddings of some rows, in evaluation mode."""
        network.eval()
        batches = self.feed.batches(cut(rows, _EVALUATION_ROWS[self.spec.model.inputs]))
        with self.autocast():
            embeddings = torch.cat([network.encoder(inputs) for inputs, _ in batches])
            return network.head(embeddings), embeddings.float()

    def evaluate(self, network: Network, rows: np.ndarray) -> tuple[np.ndarray, Tensor]:
        """What the choosing metric reads of some rows, and their embeddings."""
        outputs, embeddings = self.forward(network, rows)
        return self.for_metric(outputs), embeddings

    def outcome(
        self,
        network: Network,
        objective: Objective,
        candidate: Candidate,
        epoch: int,
        curves: dict[str, np.ndarray],
    ) -> Outcome:
        outputs, embeddings = self.forward(network, self.split.test)
        measures = {}
        if objective.needs_features:
            knob = self.knob(objective, candidate)
            measures = objective.measures(self._features(self.batch_size), knob)
        model = self._kept(network) if self.spec.keep_model else {}
        outcome = Outcome(
            self.decode(outputs), embeddings.cpu().numpy(), epoch, curves, measures, model
        )
        if not self.classifies:
            return outcome
        held_out, _ = self.forward(network, self.held_out)
        return replace(
            outcome,
            probabilities=self.probabilities(outputs),
            held_out_probabilities=self.probabilities(held_out),
        )

    def _build_objective(self, repeat: int, candidate: Candidate) -> Objective:
        facts = self.facts(repeat)
        with seeded(0):
            torch.set_rng_state(self._start(repeat).generator_state)
            return build_objective(self.spec.loss, candidate, **facts).to(self.device)

    @cached_property
    def _fails_on_last_batch(self) -> bool:
        """Whether an epoch ends on one row, for which the loss has no finite value or gradient."""
        if len(self.split.train) * self.trainer.passes % self.batch_size != 1:
            return False
        objective = self._build_objective(0, self.spec.candidates[0])
        if is_built_in(own_module(objective)):
            return False
        with seeded(0, self.device), suppress(Exception), torch.enable_grad():
            batch = self.trial_batch(rows=1)
            value = objective(batch)
            (gradient,) = torch.autograd.grad(value, batch.embeddings, materialize_grads=True)
            return not (value.isfinite() and gradient.isfinite().all())
        return True

    def _start(self, repeat: int) -> _Start:
        if repeat not in self._starts:
            self._unused[repeat] = self.network(repeat)
        return self._starts[repeat]

    def _class_counts(self) -> Tensor:
        labels = self.seen_targets[self.split.train]
        return torch.tensor(np.bincount(labels, minlength=self.outputs), dtype=torch.float32)

    @cached_property
    def _sample(self) -> object:
        inputs, _ = next(self.feed.batches([self.split.train[:2]]))
        return inputs.to("cpu")

    def _features(self, rows: int) -> Tensor:
        _, features = next(self.feed.batches([self.order(repeat=0, epoch=0)[:rows]]))
        assert features is not None
        return features

    def _kept(self, network: Network) -> dict[str, np.ndarray]:
        is_table = self.spec.model.inputs == "table"
        return {
            **({"probe": probe(network, self.feed.input_shape[0])} if is_table else {}),
            **{f"weights.{name}": w.cpu().numpy() for name, w in network.state_dict().items()},
            **{f"preprocessing.{name}": part for name, part in self.feed.state().items()},
            "input_shape": np.array(self.feed.input_shape),
            "target_scaling": np.array([self.target_centre, self.target_scale]),
        }
