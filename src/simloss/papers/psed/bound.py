"""Theorem 5.2 of Wang et al. (2025) for a trained MLP, read as docs/reference.md explains."""

import math

import numpy as np
import torch
from scipy.spatial.distance import pdist

from simloss.config.spec import RunSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.kept import Model
from simloss.losses import PSEDLoss
from simloss.protocols.split import Split
from simloss.training.contract import Outcome

_DELTA = 0.025  # the bound then holds with probability 0.95


def measure(spec: RunSpec, dataset: Dataset, split: Split, outcome: Outcome) -> dict[str, float]:
    if not outcome.model or spec.loss.arguments.get("kernel") != "rbf":
        raise ConfigError("The bound needs keep_model=true and loss.kernel=rbf.")
    model = Model(spec, outcome.model, dataset.classes, schema=None)
    inputs, gamma = model.preprocess(dataset.inputs), spec.loss.arguments["gamma"]
    encoder, loss = model.network.encoder, PSEDLoss("rbf", gamma=gamma)
    with torch.no_grad():
        embeddings, labels = encoder(torch.tensor(inputs).float()), torch.tensor(dataset.targets)
    weights = [p.detach().numpy() for p in encoder.parameters() if p.ndim == 2]
    return {
        "psed_train": float(loss(embeddings[split.train], labels[split.train])),
        "psed_test": float(loss(embeddings[split.test], labels[split.test])),
        "psed_bound": bound(inputs[split.train], dataset.targets[split.train], weights, gamma),
    }


def bound(inputs: np.ndarray, labels: np.ndarray, weights: list[np.ndarray], gamma: float) -> float:
    """On the gap in PSED / n²; `weights` are the encoder's, each (outputs, inputs)."""
    (n, features), sizes = inputs.shape, np.bincount(labels)
    chance = (sizes * (sizes - 1)).sum() / (n * (n - 1))
    orlicz = math.log(2) ** (-1 / (len(weights) + 1))  # the psi_L norm of the constant 1
    layers = math.prod(math.sqrt(len(w)) * float(np.linalg.norm(w, 2)) * orlicz for w in weights)
    reach, diameter = 2 * np.linalg.norm(inputs, axis=1).max(), pdist(inputs).max() * orlicz
    counts = 2 + 4 * chance * (n - 1) + 4 * sizes.max()
    b = counts * 2 * gamma * reach * math.sqrt(features) * diameter * layers
    tail = math.log(1 / _DELTA) / n
    return float(b * math.e * (2 * math.sqrt(tail) + tail) / n)
