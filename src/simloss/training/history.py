"""The curves of some fits, and the epoch that each of them keeps."""

import numpy as np

from simloss.config.spec import RunSpec
from simloss.metrics import METRICS, merit
from simloss.training.checkpoints import State

_SAVED = ("loss", "held_out", "kept", "diverged")


class History:
    def __init__(self, spec: RunSpec, members: int) -> None:
        assert spec.trainer is not None
        self._metric, self._keeps_last = spec.metric, spec.protocol.epoch == "last"
        self.epochs = spec.trainer.epochs
        self.done = 0
        self.loss = np.full((members, self.epochs), np.nan)
        self.held_out = np.full((members, self.epochs), np.nan)
        self.kept = np.zeros(members, dtype=np.int64)
        self.diverged = np.zeros(members, dtype=bool)

    @property
    def finished(self) -> bool:
        return self.done == self.epochs or bool(self.diverged.all())

    def record(self, loss: np.ndarray, targets: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """Add an epoch, and say for each member whether its weights are now the ones to keep."""
        epoch = self.done
        self.done += 1
        with np.errstate(all="ignore"):
            score = METRICS[self._metric](targets, predictions)
        finite = np.isfinite(predictions).reshape(len(loss), -1).all(-1)
        self.diverged |= ~(np.isfinite(loss) & finite)
        if self._keeps_last:
            keep = np.full_like(self.diverged, self.done == self.epochs)
        else:
            keep = merit(self._metric, score) > merit(self._metric, self.scores)
        self.loss[:, epoch], self.held_out[:, epoch] = loss, score
        self.kept[keep] = epoch
        return keep

    @property
    def scores(self) -> np.ndarray:
        """Each member's held-out score at its kept epoch; NaN if it has ever diverged."""
        return np.where(self.diverged, np.nan, self.held_out[np.arange(len(self.kept)), self.kept])

    def curves(self, member: int) -> dict[str, np.ndarray]:
        return {"loss": self.loss[member], "held_out": self.held_out[member]}

    def state(self) -> State:
        state = {f"history.{name}": getattr(self, name) for name in _SAVED}
        return state | {"history.done": np.full(len(self.kept), self.done)}

    def restore(self, state: State) -> None:
        for name in _SAVED:
            setattr(self, name, state[f"history.{name}"].copy())
        self.done = int(state["history.done"][0])
