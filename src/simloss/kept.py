"""A run's kept model, with its preprocessing, applied to new data."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from simloss.config.spec import RunSpec, spec_from_dict
from simloss.data.dataset import Schema
from simloss.data.preprocessing import Preprocessing
from simloss.errors import ConfigError
from simloss.locations import Locations
from simloss.store.run import read_run
from simloss.store.store import Store
from simloss.training.states import section

if TYPE_CHECKING:
    from simloss.models.network import Network


class Model:
    def __init__(
        self,
        spec: RunSpec,
        arrays: dict[str, np.ndarray],
        classes: list[str],
        schema: Schema | None,
    ) -> None:
        self.spec, self.classes, self._arrays, self._schema = spec, classes, arrays, schema

    def predict(self, data: Any, **options: Any) -> np.ndarray:
        """Class names or values for a file, a data frame or an array; `options` say how to read."""
        from simloss.data.table import encode

        if self._schema is None:
            raise ConfigError("Only a model of a table reads files. In Python, use its `network`.")
        predictions = self._predict(self.preprocess(encode(data, self._schema, **options)))
        return np.array(self.classes)[predictions.astype(int)] if self.classes else predictions

    def preprocess(self, table: np.ndarray) -> np.ndarray:
        return Preprocessing(**section(self._arrays, "preprocessing"))(table)

    @cached_property
    def network(self) -> "Network":
        """On the CPU, in evaluation mode."""
        import torch

        from simloss.models.cosine_head import CosineHead
        from simloss.models.network import Network
        from simloss.training.building import build_encoder, probe

        weights = {k: torch.tensor(v) for k, v in section(self._arrays, "weights").items()}
        shape = tuple(self._arrays["input_shape"].tolist())
        encoder = build_encoder(self.spec.model, shape)
        outputs, embedding_size = weights["head.weight"].shape
        network = Network(encoder, embedding_size, outputs)
        if "head.scale" in weights:
            network.head = CosineHead(network.head, float(weights["head.scale"]))
        edited = ConfigError(
            f"{self.spec.model.target} no longer computes what it did when this model was kept. "
            "Restore its code, or repeat the run with keep_model=true."
        )
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise edited from error
        if (then := self._arrays.get("probe")) is not None:
            rounding = 1e-2 * np.abs(then).max()  # enough for another device's
            if not np.allclose(probe(network, shape[0]), then, atol=rounding):
                raise edited
        return network.eval()

    def _predict(self, table: np.ndarray) -> np.ndarray:
        if self.spec.model.trainer == "estimator":
            from simloss.training.estimators import predict_kept

            return predict_kept(self._arrays, table)
        import torch

        with torch.no_grad():
            outputs = self.network(torch.tensor(table, dtype=torch.float32)).double().numpy()
        centre, scale = self._arrays["target_scaling"]
        return outputs.argmax(1) if self.classes else outputs[:, 0] * scale + centre


def load_model(
    run: str | Path | None = None, *, results: str | Path | None = None, **cell: str
) -> Model:
    """The model that a run kept with `keep_model=true`.

    `run` is a result file or a run's key. Or name enough of its cell to tell it from the other kept
    models, as in `load_model(loss="ce_psed")`.
    """
    path = Path(run) if run and Path(run).is_file() else _find(str(run or ""), results, cell)
    stored = read_run(path)
    if not stored.config["keep_model"]:
        raise ConfigError(f"{stored.cell} kept no model. Repeat its command with keep_model=true.")
    spec, arrays = spec_from_dict(stored.config), section(stored.arrays, "model")
    return Model(spec, arrays, stored.data["classes"], stored.data["schema"])


def _find(key: str, results: str | Path | None, cell: dict[str, str]) -> Path:
    store = Store(results or Locations.from_environment().results)
    kept = [run for run in store.runs(arrays=False) if run.config["keep_model"]]
    found = [r for r in kept if r.key.startswith(key) and cell.items() <= vars(r.cell).items()]
    if len(found) != 1:
        listed = "".join(f"\n  {run.key}  {run.cell}" for run in found or kept)
        raise ConfigError(
            f"{len(found)} runs in {store.root} match and have keep_model=true. Train one, or name "
            f"one by its data set, model or loss, or by its key with --run.{listed}"
        )
    return store.path(found[0].cell)
