"""Flattening what a checkpoint holds into named arrays, and back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from simloss.training.checkpoints import State
from simloss.training.contract import Outcome

if TYPE_CHECKING:
    from torch import Tensor


def section(state: State, prefix: str) -> State:
    start = f"{prefix}."
    return {
        name.removeprefix(start): part for name, part in state.items() if name.startswith(start)
    }


def tensors_state(prefix: str, tensors: Mapping[str, "Tensor | None"]) -> State:
    return {
        f"{prefix}.{name}": tensor.detach().cpu().numpy().copy()
        for name, tensor in tensors.items()
        if tensor is not None
    }


def load_into(tensor: "Tensor", saved: np.ndarray) -> None:
    tensor.data.copy_(tensor.new_tensor(saved))


def outcome_state(outcome: Outcome) -> State:
    state: State = {}
    for name, value in vars(outcome).items():
        if isinstance(value, dict):
            state |= {f"{name}.{key}": np.asarray(part) for key, part in value.items()}
        elif value is not None:
            state[name] = np.asarray(value)
    return state


def outcome_from_state(state: State) -> Outcome:
    return Outcome(
        predictions=state["predictions"],
        embeddings=state["embeddings"],
        epoch=int(state["epoch"]),
        curves=section(state, "curves"),
        measures={name: float(value) for name, value in section(state, "measures").items()},
        model=section(state, "model"),
        probabilities=state.get("probabilities"),
        held_out_probabilities=state.get("held_out_probabilities"),
        last_predictions=state["last_predictions"],
    )
