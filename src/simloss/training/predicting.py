"""What a trained network makes of the rows that it did not train on."""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from simloss.config.spec import Candidate
from simloss.losses import Objective
from simloss.models.network import Network
from simloss.training.building import probe
from simloss.training.contract import Outcome
from simloss.training.history import History
from simloss.training.plan import cut
from simloss.training.setup import SplitSetup

_ROWS_AT_ONCE = {"table": 4096, "graph": 512, "image": 128}
_PIXELS_AT_ONCE_ON_GPU = 2048 * 32**2  # small batches would leave it waiting for the host


@torch.no_grad()
def forward(setup: SplitSetup, network: Network, part: str) -> tuple[Tensor, Tensor]:
    """The outputs and the embeddings of the split's `held_out` or `test` rows."""
    rows = _ROWS_AT_ONCE[setup.spec.model.inputs]
    if setup.device.type == "cuda" and setup.spec.model.inputs == "image":
        rows = max(rows, _PIXELS_AT_ONCE_ON_GPU // math.prod(setup.feed.input_shape[1:]))
    network.eval()
    pieces = []
    for inputs, _ in setup.feed.batches(cut(setup.parts[part], rows)):
        with setup.autocast():
            pieces.append(network.encoder(inputs).float())
    embeddings = torch.cat(pieces)
    return network.head(embeddings), embeddings


def predictions(outputs: Tensor, setups: list[SplitSetup]) -> np.ndarray:
    """(members, n, outputs) to (members, n); NaN where an output is not finite."""
    values = outputs.cpu().numpy()
    if setups[0].classifies:
        return np.where(np.isfinite(values.sum(-1)), values.argmax(-1), np.nan)
    centres, scales = np.array([setup.target_scaling for setup in setups]).T[..., None]
    return values[..., 0].astype(np.float64) * scales + centres


def probabilities(outputs: Tensor) -> np.ndarray:
    return outputs.cpu().double().softmax(-1).numpy()


def test_predictions(setup: SplitSetup, network: Network) -> np.ndarray:
    return predictions(forward(setup, network, "test")[0][None], [setup])[0]


def outcome_of(
    setup: SplitSetup,
    network: Network,
    objective: Objective,
    candidate: Candidate,
    history: History,
    last_predictions: np.ndarray | None,
) -> Outcome:
    """Of a network at its kept epoch. `last_predictions` is None where that is the last."""
    outputs, embeddings = forward(setup, network, "test")
    predicted, measures = predictions(outputs[None], [setup])[0], {}
    if objective.needs_features:
        knob = setup.knob(objective, candidate)
        measures = objective.measures(setup.features(setup.batch_size), knob)
    outcome = Outcome(
        predicted,
        embeddings.cpu().numpy(),
        int(history.kept[0]) + 1,
        history.curves(0),
        measures,
        _kept_model(setup, network) if setup.spec.keep_model else {},
        last_predictions=predicted if last_predictions is None else last_predictions,
    )
    if setup.classifies:
        outcome = replace(outcome, probabilities=probabilities(outputs))
    if setup.classifies and len(setup.parts["held_out"]):
        held_out, _ = forward(setup, network, "held_out")
        outcome = replace(outcome, held_out_probabilities=probabilities(held_out))
    return outcome


def _kept_model(setup: SplitSetup, network: Network) -> dict[str, np.ndarray]:
    is_table, shape = setup.spec.model.inputs == "table", setup.feed.input_shape
    return {
        **({"probe": probe(network, shape[0])} if is_table else {}),
        **{f"weights.{name}": w.cpu().numpy() for name, w in network.state_dict().items()},
        **{f"preprocessing.{name}": part for name, part in setup.feed.state().items()},
        "input_shape": np.array(shape),
        "target_scaling": setup.target_scaling,
    }
