from dataclasses import replace

import pytest

from simloss.config.spec import LossSpec

QUICK = "model.width=8 protocol.splits=2 trainer.epochs=2 trainer.lr=0.01 trainer.weight_decay=0"


@pytest.fixture(scope="session")
def spec_with(make_spec):
    """A quick RunSpec whose loss is a class, or a dotted name, with fields of its LossSpec."""

    def make(loss, overrides="", task="classification", grid=None, **fields):
        standard = "loss=mse" if task == "regression" else ""
        given = dict(word.split("=", 1) for word in f"{QUICK} {standard} {overrides}".split())
        spec = make_spec(" ".join(map("=".join, given.items())), task)
        if loss is None:
            return spec
        target = loss if isinstance(loss, str) else f"{loss.__module__}:{loss.__qualname__}"
        fields = {"kind": "similarity", "knob": None, **fields}
        own = LossSpec(name="mine", target=target, tasks=[task], **fields)
        return replace(spec, loss=own, grid=spec.grid | (grid or {}))

    return make
