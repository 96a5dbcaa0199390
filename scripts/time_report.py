"""CPU seconds of `simloss export` and `simloss report` on stores of 500 and 5,000 runs.

Each store has 10 losses under 2 conditions on many data sets. Its runs are copies of one real run
of ten splits, with noise added to the scores.
"""

import contextlib
import io
import itertools
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from simloss.cli.main import main
from simloss.store.run import Run, Score
from simloss.store.store import Store

LOSSES = ["ce", *(f"loss{number}" for number in range(9))]
CONDITIONS = ["clean", "noise40"]
TABLE = Path(__file__).parents[1] / "examples/tables/patients.csv"


def command(*arguments: str) -> float:
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        if main(list(arguments)):
            raise SystemExit(f"simloss {' '.join(arguments)} failed")
    return time.process_time() - start


def real_run(folder: Path) -> Run:
    data = ["dataset=table", f"dataset.path={TABLE}", "dataset.target=outcome"]
    command("run", *data, "loss=ce", "workers=1", "summary=false", f"results_dir={folder}")
    return next(Store(folder).runs())


def fill(store: Store, run: Run, count: int) -> None:
    generator = np.random.default_rng(0)
    for key, (dataset, loss, condition) in zip(
        range(count), itertools.product(range(count), LOSSES, CONDITIONS), strict=False
    ):
        variant = "" if condition == "clean" else f"condition={condition}"
        cell = replace(run.cell, dataset=f"set{dataset}", loss=loss, variant=variant)
        config = run.config | {"dataset": {}, "condition": {"name": condition}}
        config["loss"] = config["loss"] | {"label": loss}
        scores = [
            Score(**{**score, "value": score["value"] + generator.normal(0, 0.01)})
            for score in run.scores
        ]
        data = run.data | {"checksum": str(dataset)}
        store.put(
            replace(run, cell=cell, key=f"{key:016x}", config=config, scores=scores, data=data)
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        example = real_run(Path(scratch, "real"))
        for count in map(int, sys.argv[1:] or ("500", "5000")):
            results = Path(scratch, str(count))
            fill(Store(results), example, count)
            for name in ("export", "report"):
                seconds = command(name, "--results", str(results))
                print(f"{name} of {count:,} runs: {seconds:.1f} CPU seconds", flush=True)
