"""The curves of some fits, and the epoch that each of them keeps."""

import numpy as np

from simloss.config.spec import RunSpec
from simloss.metrics import merit, metric_of
from simloss.training.checkpoints import State

_SAVED = ("loss", "held_out", "test", "kept", "diverged")


class History:
    def __init__(self, spec: RunSpec, members: int) -> None:
        assert spec.trainer is not None
        self._metric, self._protocol = metric_of(spec), spec.protocol
        self.epochs = spec.trainer.epochs
        self.done = 0
        self.loss, self.held_out, self.test = np.full((3, members, self.epochs), np.nan)
        self.kept = np.zeros(members, dtype=np.int64)
        self.diverged = np.zeros(members, dtype=bool)

    @classmethod
    def of(cls, spec: RunSpec, state: State) -> "History":
        history = cls(spec, len(state["history.done"]))
        history.restore(slice(None), state)
        return history

    @property
    def finished(self) -> bool:
        return self.done == self.epochs or bool(self.diverged.all())

    @property
    def kept_last(self) -> np.ndarray:
        return self.kept == self.epochs - 1

    def record(self, loss: np.ndarray, score: np.ndarray, finite: np.ndarray) -> np.ndarray:
        """Add an epoch, and say for each member whether its weights are now the ones to keep.

        `score` is of the held-out rows, and `finite` says whether all their predictions were.
        """
        epoch = self.done
        self.done += 1
        self.diverged |= ~(np.isfinite(loss) & finite)
        if self._protocol.epoch == "last":
            keep = np.full_like(self.diverged, self.done == self.epochs)
        else:
            keep = merit(self._metric, score) > merit(self._metric, self.scores)
        self.loss[:, epoch], self.held_out[:, epoch] = loss, score
        self.kept[keep] = epoch
        return keep

    @property
    def scores(self) -> np.ndarray:
        """The held-out score at the kept epoch: 0 without such rows, and NaN after divergence."""
        scores = self.held_out[np.arange(len(self.kept)), self.kept]
        return np.where(self.diverged, np.nan, scores if self._protocol.holds_out else 0.0)

    def curves(self, member: int) -> dict[str, np.ndarray]:
        names = ["loss", "held_out", *(["test"] if self._protocol.test_curve else [])]
        return {name: getattr(self, name)[member] for name in names}

    def state(self, rows: slice) -> State:
        state = {f"history.{name}": getattr(self, name)[rows] for name in _SAVED}
        return state | {"history.done": np.full(len(self.kept[rows]), self.done)}

    def restore(self, rows: slice, state: State) -> None:
        for name in _SAVED:
            getattr(self, name)[rows] = state[f"history.{name}"]
        self.done = int(state["history.done"][0])
