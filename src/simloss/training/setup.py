"""What every network trained on one split shares, whichever trainer fits it."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import Candidate, RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.losses import Objective
from simloss.models.network import Network
from simloss.protocols.split import Split
from simloss.protocols.streams import Stream
from simloss.training.building import build_network, build_objective, probe, seeded
from simloss.training.contract import Outcome
from simloss.training.feed import make_feed

_EVALUATION_ROWS = {"table": 4096, "graph": 512, "image": 128}
_SCALE_SAMPLE = 500  # rows from which a relative knob's scale is estimated


def cut(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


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
        self.target_centre, self.target_scale = 0.0, 1.0
        if not self.classifies and spec.protocol.standardise_targets:
            seen = dataset.targets[split.train]
            self.target_centre, self.target_scale = float(seen.mean()), float(seen.std()) or 1.0
        scaled = (dataset.targets - self.target_centre) / self.target_scale
        dtype = torch.long if self.classifies else torch.float32
        self.targets = torch.as_tensor(scaled).to(device, dtype)
        self._knob_scale: float | None = None

    def initial(self, repeat: int) -> tuple[Network, Objective]:
        """A new network and objective; the network's weights do not depend on the loss."""
        with seeded(Stream.WEIGHTS.seed(self.spec.seed, self.split.index, repeat)):
            shape = self.feed.input_shape
            network = build_network(self.spec.model, shape, self._sample, self.outputs)
            objective = build_objective(
                self.spec.loss, num_classes=self.outputs, embedding_size=network.head.in_features
            )
        return network.to(self.device), objective.to(self.device)

    def order(self, repeat: int, epoch: int) -> np.ndarray:
        """The training rows in the order in which this epoch shows them."""
        rows = np.tile(self.split.train, self.trainer.passes)
        if self.batch_size == len(rows):
            return rows
        generator = Stream.ORDER.generator(self.spec.seed, self.split.index, repeat, epoch)
        return generator.permutation(rows)

    def knob(self, objective: Objective, candidate: Candidate) -> float:
        if self._knob_scale is None:
            needed = objective.needs_features
            self._knob_scale = objective.knob_scale(self._features(_SCALE_SAMPLE)) if needed else 1
        return candidate.get(self.spec.loss.knob, 1.0) * self._knob_scale

    def decode(self, outputs: Tensor) -> np.ndarray:
        """(..., n, outputs) to predictions, (..., n); NaN where an output is not finite."""
        values = outputs.float().cpu().numpy()
        if self.classifies:
            return np.where(np.isfinite(values.sum(-1)), values.argmax(-1), np.nan)
        return values[..., 0].astype(np.float64) * self.target_scale + self.target_centre

    def autocast(self) -> torch.autocast:
        enabled = self.trainer.precision == "bfloat16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    @torch.no_grad()
    def evaluate(self, network: Network, rows: np.ndarray) -> tuple[np.ndarray, Tensor]:
        """The predictions and the embeddings of some rows."""
        network.eval()
        batches = self.feed.batches(cut(rows, _EVALUATION_ROWS[self.spec.model.inputs]))
        with self.autocast():
            embeddings = torch.cat([network.encoder(inputs) for inputs, _ in batches])
            return self.decode(network.head(embeddings)), embeddings.float()

    def outcome(
        self,
        network: Network,
        objective: Objective,
        candidate: Candidate,
        epoch: int,
        curves: dict[str, np.ndarray],
    ) -> Outcome:
        predictions, embeddings = self.evaluate(network, self.split.test)
        measures = {}
        if objective.needs_features:
            knob = self.knob(objective, candidate)
            measures = objective.measures(self._features(self.batch_size), knob)
        model = self._kept(network) if self.spec.keep_model else {}
        return Outcome(predictions, embeddings.cpu().numpy(), epoch, curves, measures, model)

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
